#include "stream/retention.h"

#include <string.h>
#include <unistd.h>

#include "base/alloc.h"

struct completed_file {
    char *path;
    struct stat status;
};

struct ct_retention {
    struct completed_file *files; /* a ring of up to `limit`: each replaces the oldest */
    size_t capacity;
    uint64_t limit;
    uint64_t completed;
};

/* Compares size and time as well, since a file system reuses inode numbers. */
static bool is_unchanged(const struct completed_file *file)
{
    const struct stat *then = &file->status;
    struct stat now;

    return lstat(file->path, &now) == 0 && now.st_dev == then->st_dev &&
           now.st_ino == then->st_ino && now.st_size == then->st_size &&
           now.st_mtim.tv_sec == then->st_mtim.tv_sec &&
           now.st_mtim.tv_nsec == then->st_mtim.tv_nsec;
}

static void on_file_closed(const struct ct_file *file, const struct stat *status, void *context)
{
    struct ct_retention *retention = context;
    size_t slot = retention->completed % retention->limit;

    if (!CT_RESERVE(retention->files, retention->capacity, slot + 1))
        return;

    struct completed_file *oldest = &retention->files[slot];
    struct ct_error error;

    if (oldest->path && is_unchanged(oldest) && unlink(oldest->path) != 0) {
        ct_error_set(&error, errno, "cannot delete %s", oldest->path);
        ct_message("%s", error.text);
    }
    ct_free(oldest->path);
    *oldest = (struct completed_file){ct_copy(file->path, strlen(file->path)), *status};
    retention->completed++;
}

struct ct_retention *ct_retention_new(struct ct_file *file, uint64_t limit)
{
    struct ct_retention *retention = ct_alloc(sizeof *retention);

    if (!retention)
        return NULL;
    retention->limit = limit;
    file->closed = on_file_closed;
    file->context = retention;
    return retention;
}

void ct_retention_free(struct ct_retention *retention)
{
    if (!retention)
        return;
    for (size_t i = 0; i < retention->capacity; i++)
        ct_free(retention->files[i].path);
    ct_free(retention->files);
    ct_free(retention);
}
