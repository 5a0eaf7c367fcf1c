#include "base/retention.h"

#include <fcntl.h>
#include <string.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/trace_directory.h"

struct ct_completed_file {
    char *path;
    struct stat status;
};

/* Compares size and time as well, since a file system reuses inode numbers. */
static bool is_unchanged(const struct ct_completed_file *file)
{
    const struct stat *then = &file->status;
    struct stat now;

    return lstat(file->path, &now) == 0 && now.st_dev == then->st_dev &&
           now.st_ino == then->st_ino && now.st_size == then->st_size &&
           now.st_mtim.tv_sec == then->st_mtim.tv_sec &&
           now.st_mtim.tv_nsec == then->st_mtim.tv_nsec;
}

void ct_retention_add(struct ct_retention *retention, const char *path, const struct stat *status)
{
    size_t slot = (size_t)(retention->completed % retention->limit);

    if (!CT_RESERVE(retention->files, retention->capacity, slot + 1))
        return;

    struct ct_completed_file *oldest = &retention->files[slot];
    struct ct_error error;

    if (oldest->path && is_unchanged(oldest) && ct_trace_remove(AT_FDCWD, oldest->path) != 0) {
        ct_error_set(&error, errno, "cannot delete %s", oldest->path);
        ct_message("%s", error.text);
    }
    ct_free(oldest->path);
    *oldest = (struct ct_completed_file){ct_copy(path, strlen(path)), *status};
    retention->completed++;
}

void ct_retention_free(struct ct_retention *retention)
{
    for (size_t i = 0; i < retention->capacity; i++)
        ct_free(retention->files[i].path);
    ct_free(retention->files);
}
