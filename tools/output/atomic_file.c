#include "output/atomic_file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "base/random.h"

static int refuse_existing(const struct ct_atomic_file *file, struct ct_error *error)
{
    return CT_FAIL(error, EEXIST, "%s exists; -f overwrites it", file->name);
}

static int refuse_input(const struct ct_atomic_file *file, const struct stat *output,
                        const struct ct_arguments *inputs, struct ct_error *error)
{
    for (size_t i = 0; inputs && i < inputs->count && S_ISREG(output->st_mode); i++) {
        const char *path = inputs->items[i];
        struct stat input;

        if ((strcmp(path, "-") ? stat(path, &input) : fstat(STDIN_FILENO, &input)) == 0 &&
            input.st_dev == output->st_dev && input.st_ino == output->st_ino)
            return CT_FAIL(error, EEXIST, "%s is also an input; name another output", file->name);
    }
    return 0;
}

static void forget_temporary(struct ct_atomic_file *file)
{
    ct_keep_on_signal(&file->cleanup);
    file->temporary[0] = '\0';
}

/* `old` describes the file to be replaced, whose permissions the new one gets. It may be NULL. */
static int create_temporary(struct ct_atomic_file *file, const struct stat *old,
                            struct ct_error *error)
{
    const char *slash = strrchr(file->path, '/');
    int dir_length = slash ? (int)(slash + 1 - file->path) : 0;
    char temporary[sizeof file->temporary];

    if (snprintf(temporary, sizeof temporary, "%.*s.%.64s.%012" PRIx64 ".part", dir_length,
                 file->path, file->path + dir_length, ct_random() >> 16) >= (int)sizeof temporary)
        return CT_FAIL(error, ENAMETOOLONG, "the file name %.64s... is too long", file->name);
    memcpy(file->temporary, temporary, sizeof temporary);
    file->cleanup.path = file->temporary;
    ct_remove_on_signal(&file->cleanup);
    file->fd = ct_fd_register(
        open(temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, old ? old->st_mode & 0777 : 0666));
    if (file->fd >= 0)
        return 0;

    int code = CT_FAIL_ERRNO(error, "cannot create %s", file->name);

    forget_temporary(file);
    return code;
}

static int open_directly(struct ct_atomic_file *file, int fd, struct ct_error *error)
{
    file->fd = ct_fd_register(fd);
    return file->fd < 0 ? CT_FAIL_ERRNO(error, "cannot write %s", file->name) : 0;
}

int ct_atomic_file_open(struct ct_atomic_file *file, const char *path, bool force,
                        const struct ct_arguments *inputs, struct ct_error *error)
{
    bool to_stdout = strcmp(path, "-") == 0;
    struct stat old;

    *file = (struct ct_atomic_file){
        .fd = -1, .name = to_stdout ? "standard output" : path, .replace = force};
    if ((to_stdout ? fstat(STDOUT_FILENO, &old) : stat(path, &old)) != 0) {
        if (errno != ENOENT || to_stdout)
            return CT_FAIL_ERRNO(error, "cannot write %s", file->name);
        if (!force && lstat(path, &old) == 0) /* a dangling symbolic link */
            return refuse_existing(file, error);
        snprintf(file->path, sizeof file->path, "%s", path);
        return create_temporary(file, NULL, error);
    }

    int code = refuse_input(file, &old, inputs, error);

    if (code)
        return code;
    if (to_stdout)
        return open_directly(file, fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), error);
    if (!S_ISREG(old.st_mode))
        return open_directly(file, open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC), error);
    if (!force)
        return refuse_existing(file, error);
    /* A symbolic link stays, and what it points to is replaced. */
    if (!realpath(path, file->path))
        return CT_FAIL_ERRNO(error, "cannot write %s", file->name);
    return create_temporary(file, &old, error);
}

/* Returns 0, or -1 with errno. */
static int rename_temporary(const struct ct_atomic_file *file)
{
    if (!file->replace) {
        int result = renameat2(AT_FDCWD, file->temporary, AT_FDCWD, file->path, RENAME_NOREPLACE);

        /* After any other failure, assume that the file system lacks that flag, as NFS does. */
        if (result == 0 || errno == EEXIST)
            return result;
        if (access(file->path, F_OK) == 0) {
            errno = EEXIST;
            return -1;
        }
    }
    return rename(file->temporary, file->path);
}

int ct_atomic_file_commit(struct ct_atomic_file *file, struct ct_error *error)
{
    /* A power cut must not leave an empty file in place of the old one. */
    bool replacing = *file->temporary && access(file->path, F_OK) == 0;

    if (replacing && fdatasync(file->fd) != 0 && errno != EINVAL)
        return CT_FAIL_ERRNO(error, "cannot write %s", file->name);

    /* NFS and quotas may report a failed write only now. */
    int code = ct_fd_close(&file->fd);

    if (code)
        return CT_FAIL(error, -code, "cannot write %s: %s", file->name, strerror(-code));
    if (*file->temporary && rename_temporary(file) != 0)
        return errno == EEXIST ? refuse_existing(file, error)
                               : CT_FAIL_ERRNO(error, "cannot write %s", file->name);
    forget_temporary(file);
    return 0;
}

bool ct_atomic_file_keep_partial(struct ct_atomic_file *file)
{
    struct stat status;

    ct_fd_close(&file->fd);
    if (!*file->temporary || stat(file->temporary, &status) != 0 || status.st_size == 0 ||
        access(file->path, F_OK) == 0 || rename_temporary(file) != 0)
        return false;
    forget_temporary(file);
    return true;
}

void ct_atomic_file_close(struct ct_atomic_file *file)
{
    ct_fd_close(&file->fd);
    if (*file->temporary)
        unlink(file->temporary);
    forget_temporary(file);
}
