#include "live/split.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/status.h"

int ct_split_check(const struct ct_split *split, struct ct_error *error)
{
    struct ct_output_options trial = {split->options.path, split->options.format, .force = true};
    struct ct_output_file output;
    struct stat status;

    if (trial.path && (strcmp(trial.path, "-") == 0 ||
                       (stat(trial.path, &status) == 0 && !S_ISREG(status.st_mode))))
        return CT_FAIL_USAGE(error,
                             "--split makes its files' names from one such as all.pftrace, "
                             "not from '%s'",
                             trial.path);

    int code = ct_output_file_open(&output, &trial, NULL, error);

    ct_output_file_close(&output);
    return code;
}

static void make_path(char path[PATH_MAX], const char *base_path,
                      const struct ct_connection *connection, unsigned number)
{
    const char *slash = strrchr(base_path, '/');
    const char *extension = strrchr(slash ? slash : base_path, '.');
    struct ct_process process = connection->reply.process;
    char suffix[16] = "";

    for (char *at = process.name; *at; at++)
        if (!isalnum((unsigned char)*at) && *at != '-')
            *at = '_';
    if (number)
        snprintf(suffix, sizeof suffix, ".%u", number);
    if (!extension)
        extension = base_path + strlen(base_path);
    snprintf(path, PATH_MAX, "%.*s.%s-%d%s%s", (int)(extension - base_path), base_path,
             process.name, connection->pid, suffix, extension);
}

int ct_split_open(struct ct_split *split, const struct ct_connection *connection,
                  struct ct_capture_file **file, struct ct_error *error)
{
    struct ct_output_options options = split->options;
    char path[PATH_MAX];
    int code = -EEXIST;

    options.path = path;
    for (unsigned number = 0; code == -EEXIST && number < UINT16_MAX; number++) {
        make_path(path, split->options.path, connection, number);

        uint64_t hash = ct_hash_bytes(0, path, strlen(path));

        if (ct_hash_table_find(&split->used_paths, hash, 0))
            ct_error_set(error, 0, "%s has been written already", path);
        else if (!ct_hash_table_add(&split->used_paths, hash, 0, 0))
            code = CT_FAIL_MEMORY(error);
        else
            code = ct_capture_file_open(file, &options, split->max_size, &connection->reply.process,
                                        error);
    }
    return code;
}
