#include "base/trace_directory.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/filesystem.h"

#define OPEN_DIRECTORY (O_RDONLY | O_DIRECTORY | O_CLOEXEC)

static bool is_stream_file(const char *name)
{
    return strncmp(name, CT_STREAM_FILE_PREFIX, strlen(CT_STREAM_FILE_PREFIX)) == 0;
}

enum ct_directory_content ct_trace_directory_content(const char *path)
{
    struct ct_directory_reader reader = {.fd = open(path, OPEN_DIRECTORY)};
    bool has_streams = false, has_others = false;

    if (reader.fd < 0)
        return CT_NO_DIRECTORY;
    for (const char *name; (name = ct_directory_next(&reader));) {
        if (is_stream_file(name))
            has_streams = true;
        else if (name[0] != '.' && strcmp(name, CT_METADATA_FILE) != 0)
            has_others = true;
    }

    /* Looked for last, since a process that is starting a trace here creates it first. */
    const bool is_trace = faccessat(reader.fd, CT_METADATA_FILE, F_OK, 0) == 0;

    close(reader.fd);
    if (is_trace)
        return has_others ? CT_TRACE_AND_OTHER_FILES : CT_ONLY_A_TRACE;
    return has_streams || has_others ? CT_OTHER_FILES : CT_EMPTY_DIRECTORY;
}

int ct_trace_directory_resolve(char path[PATH_MAX], struct ct_error *error)
{
    for (size_t length = strlen(path); length > 1 && path[length - 1] == '/';)
        path[--length] = '\0';

    const char *slash = strrchr(path, '/');
    const char *last = slash ? slash + 1 : path;
    char real[PATH_MAX];

    if (strcmp(last, ".") == 0 || strcmp(last, "..") == 0) {
        if (!realpath(path, real))
            return CT_FAIL_ERRNO(error, "cannot write %s", path);
        memcpy(path, real, strlen(real) + 1);
    }

    const enum ct_directory_content content = ct_trace_directory_content(path);

    if (content == CT_NO_DIRECTORY && errno != ENOENT)
        return CT_FAIL_ERRNO(error, "cannot write %s", path);
    if (content != CT_OTHER_FILES)
        return 0;
    if (strlen(path) + sizeof "/" CT_INNER_TRACE > PATH_MAX)
        return CT_FAIL(error, ENAMETOOLONG, "the directory name %.64s... is too long", path);
    memcpy(path + strlen(path), "/" CT_INNER_TRACE, sizeof "/" CT_INNER_TRACE);
    return 0;
}

int ct_trace_directory_create(const char *path)
{
    if (mkdir(path, 0777) != 0) {
        if (errno != EEXIST)
            return -1;
        if (ct_trace_directory_content(path) != CT_EMPTY_DIRECTORY) {
            errno = EEXIST;
            return -1;
        }
    }

    const int directory = open(path, OPEN_DIRECTORY);

    if (directory < 0)
        return -1;

    const int metadata =
        openat(directory, CT_METADATA_FILE, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    const int saved = errno;

    close(metadata < 0 ? directory : metadata);
    errno = saved;
    return metadata < 0 ? -1 : directory;
}

static int move_or_delete(int from, const char *name, int to)
{
    return to < 0 ? unlinkat(from, name, 0) : renameat(from, name, to, name);
}

/* Deletes the files if `to` is -1. The metadata goes last, since it makes a directory a trace. */
int ct_trace_directory_move(int from, int to)
{
    struct ct_directory_reader reader = {.fd = from};

    lseek(from, 0, SEEK_SET);
    for (const char *name; (name = ct_directory_next(&reader));)
        if (is_stream_file(name) && move_or_delete(from, name, to) != 0)
            return -1;
    return move_or_delete(from, CT_METADATA_FILE, to) == 0 || errno == ENOENT ? 0 : -1;
}

int ct_trace_directory_clear(int directory)
{
    return ct_trace_directory_move(directory, -1);
}

int ct_trace_remove(int at, const char *path)
{
    const int directory = openat(at, path, OPEN_DIRECTORY | O_NOFOLLOW);

    if (directory < 0)
        return unlinkat(at, path, 0);

    const int result = ct_trace_directory_clear(directory);
    const int saved = errno;

    close(directory);
    errno = saved;
    if (result != 0)
        return result;
    return unlinkat(at, path, AT_REMOVEDIR) == 0 || errno == ENOTEMPTY ? 0 : -1;
}
