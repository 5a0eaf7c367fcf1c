#include "black_box/directory.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/filesystem.h"
#include "ipc/socket_dir.h"

/* Not in XDG_RUNTIME_DIR, which differs between a service and a shell, and ends with the login. */
void ct_box_directory_default(char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "/dev/shm/cactus_trace-%u", geteuid());
}

/* Anyone can create the default's name first, so it gets the checks of a socket directory. */
static int create_default(char path[PATH_MAX], struct ct_error *error)
{
    struct ct_socket_dir dir;

    ct_box_directory_default(path);

    int code = ct_socket_dir_open(&dir, path, true, error);

    ct_socket_dir_close(&dir);
    return code;
}

int ct_box_directory_prepare(char path[PATH_MAX], const char *given, struct ct_error *error)
{
    const bool created = given && mkdir(given, S_IRWXU) == 0;
    struct statfs system;
    int code = 0;

    if (!given)
        code = create_default(path, error);
    else if ((!created && errno != EEXIST) || !realpath(given, path))
        code = CT_FAIL_ERRNO(error, "cannot create %s", given);
    if (code == 0 && statfs(path, &system) != 0)
        code = CT_FAIL_ERRNO(error, "cannot use %s", path);
    if (code == 0 && system.f_type != TMPFS_MAGIC)
        code = CT_FAIL(error, EINVAL,
                       "%s is not in memory (tmpfs), and a thread would take a page fault each "
                       "time that its ring had been written back to disk; use on, or a directory "
                       "under /dev/shm or /run",
                       path);
    if (code && created)
        rmdir(given);
    return code;
}

bool ct_box_header_read(int fd, struct ct_box_header *header)
{
    if (pread(fd, header, sizeof *header, 0) != sizeof *header)
        return false;
    header->process.name[sizeof header->process.name - 1] = '\0';
    header->process.host[sizeof header->process.host - 1] = '\0';
    return memcmp(header->magic, CT_BOX_MAGIC, sizeof header->magic) == 0;
}

bool ct_box_is_abandoned(int fd)
{
    return flock(fd, LOCK_EX | LOCK_NB) == 0;
}

static bool has_box_name(const char *name)
{
    const char *dot = strrchr(name, '.');

    return dot && strcmp(dot, CT_BOX_SUFFIX) == 0;
}

int ct_box_directory_for_each(const char *path,
                              void (*visit)(const struct ct_box_entry *entry, void *context),
                              void *context)
{
    struct ct_directory_reader reader = {.fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    char box_path[PATH_MAX + NAME_MAX + 2];

    if (reader.fd < 0)
        return -errno;
    for (const char *name; (name = ct_directory_next(&reader));) {
        struct ct_box_entry entry = {.path = box_path, .fd = -1};

        snprintf(box_path, sizeof box_path, "%s/%s", path, name);
        if (has_box_name(name))
            entry.fd = openat(reader.fd, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        if (entry.fd < 0)
            continue;
        if (ct_box_header_read(entry.fd, &entry.header))
            visit(&entry, context);
        close(entry.fd);
    }
    close(reader.fd);
    return 0;
}

struct pruning {
    const char *program;
    uint64_t newest[CT_DEAD_BOXES_KEPT]; /* their times of creation, falling */
};

static bool is_dead_run(const struct ct_box_entry *entry, const struct pruning *pruning)
{
    struct stat status;

    return strcmp(entry->header.process.name, pruning->program) == 0 &&
           fstat(entry->fd, &status) == 0 && status.st_uid == geteuid() &&
           ct_box_is_abandoned(entry->fd);
}

static void find_newest(const struct ct_box_entry *entry, void *context)
{
    struct pruning *pruning = context;
    uint64_t time =
        is_dead_run(entry, pruning) && !entry->header.is_closed ? entry->header.created_at : 0;

    for (size_t i = 0; i < CT_DEAD_BOXES_KEPT; i++) {
        uint64_t older = CT_MIN(time, pruning->newest[i]);

        pruning->newest[i] = CT_MAX(time, pruning->newest[i]);
        time = older;
    }
}

static void remove_if_old(const struct ct_box_entry *entry, void *context)
{
    const struct pruning *pruning = context;

    if ((entry->header.is_closed ||
         entry->header.created_at < pruning->newest[CT_DEAD_BOXES_KEPT - 1]) &&
        is_dead_run(entry, pruning))
        unlink(entry->path);
}

void ct_box_directory_prune(const char *path, const char *program)
{
    struct pruning pruning = {.program = program};

    ct_box_directory_for_each(path, find_newest, &pruning);
    ct_box_directory_for_each(path, remove_if_old, &pruning);
}
