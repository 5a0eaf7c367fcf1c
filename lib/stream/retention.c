#include "stream/retention.h"

#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/hash_table.h"

struct ct_retention {
    struct ct_hash_table files; /* oldest first */
    uint64_t limit;
    uint64_t serials;
};

struct completed_file {
    char *path;
    struct stat status;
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

static void delete_oldest(struct ct_retention *retention)
{
    struct completed_file *oldest = ct_hash_table_oldest(&retention->files);
    struct ct_error error;

    if (oldest->path && is_unchanged(oldest) && unlink(oldest->path) != 0) {
        ct_error_set(&error, errno, "cannot delete %s", oldest->path);
        ct_message("%s", error.text);
    }
    ct_free(oldest->path);
    ct_hash_table_remove(&retention->files, oldest);
}

static void on_file_closed(const struct ct_file *file, const struct stat *status, void *context)
{
    struct ct_retention *retention = context;
    struct completed_file *newest = ct_hash_table_add(&retention->files, retention->serials++, 0);

    if (newest)
        *newest = (struct completed_file){ct_copy(file->path, strlen(file->path)), *status};
    while (retention->files.count > retention->limit)
        delete_oldest(retention);
}

struct ct_retention *ct_retention_new(struct ct_file *file, uint64_t limit)
{
    struct ct_retention *retention = ct_alloc(sizeof *retention);

    if (!retention)
        return NULL;
    *retention =
        (struct ct_retention){.files = CT_HASH_TABLE_OF(struct completed_file), .limit = limit};
    file->closed = on_file_closed;
    file->context = retention;
    return retention;
}

void ct_retention_free(struct ct_retention *retention)
{
    if (!retention)
        return;
    for (struct completed_file *file = ct_hash_table_oldest(&retention->files); file;
         file = ct_hash_table_newer(&retention->files, file))
        ct_free(file->path);
    ct_hash_table_free(&retention->files);
    ct_free(retention);
}
