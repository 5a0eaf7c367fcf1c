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

static int refuse_existing(const struct ct_atomic_file *draft, struct ct_error *error)
{
    return CT_FAIL(error, EEXIST, "%s exists; -f overwrites it", draft->name);
}

static int refuse_input(const struct ct_atomic_file *draft, const struct stat *output,
                        const struct ct_arguments *inputs, struct ct_error *error)
{
    for (size_t i = 0; inputs && i < inputs->count && S_ISREG(output->st_mode); i++) {
        const char *path = inputs->items[i];
        struct stat input;

        if ((strcmp(path, "-") ? stat(path, &input) : fstat(STDIN_FILENO, &input)) == 0 &&
            input.st_dev == output->st_dev && input.st_ino == output->st_ino)
            return CT_FAIL(error, EEXIST, "%s is also an input; name another output", draft->name);
    }
    return 0;
}

/* `old` is the file that it will replace, or NULL. */
static int create(struct ct_atomic_file *draft, const struct stat *old, struct ct_error *error)
{
    const char *slash = strrchr(draft->path, '/');
    int directory = slash ? (int)(slash + 1 - draft->path) : 0;
    char temporary[sizeof draft->temporary];

    if (snprintf(temporary, sizeof temporary, "%.*s.%.64s.%012" PRIx64 ".part", directory,
                 draft->path, draft->path + directory, ct_random() >> 16) >= (int)sizeof temporary)
        return CT_FAIL(error, ENAMETOOLONG, "the file name %.64s... is too long", draft->name);
    memcpy(draft->temporary, temporary, sizeof temporary);
    draft->litter.path = draft->temporary;
    ct_remove_on_signal(&draft->litter);
    draft->fd = ct_fd_register(
        open(temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, old ? old->st_mode & 0777 : 0666));
    if (draft->fd >= 0)
        return 0;

    int code = CT_FAIL_ERRNO(error, "cannot create %s", draft->name);

    ct_keep_on_signal(&draft->litter);
    draft->temporary[0] = '\0';
    return code;
}

static int open_directly(struct ct_atomic_file *draft, int fd, struct ct_error *error)
{
    draft->fd = ct_fd_register(fd);
    return draft->fd < 0 ? CT_FAIL_ERRNO(error, "cannot write %s", draft->name) : 0;
}

int ct_atomic_file_open(struct ct_atomic_file *draft, const char *path, bool force,
                        const struct ct_arguments *inputs, struct ct_error *error)
{
    bool to_stdout = strcmp(path, "-") == 0;
    struct stat old;

    *draft = (struct ct_atomic_file){.fd = -1, .name = to_stdout ? "standard output" : path};
    draft->replace = force;
    if ((to_stdout ? fstat(STDOUT_FILENO, &old) : stat(path, &old)) != 0) {
        if (errno != ENOENT || to_stdout)
            return CT_FAIL_ERRNO(error, "cannot write %s", draft->name);
        if (!force && lstat(path, &old) == 0)
            return refuse_existing(draft, error);
        snprintf(draft->path, sizeof draft->path, "%s", path);
        return create(draft, NULL, error);
    }

    int code = refuse_input(draft, &old, inputs, error);

    if (code)
        return code;
    if (to_stdout)
        return open_directly(draft, fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), error);
    if (!S_ISREG(old.st_mode))
        return open_directly(draft, open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC), error);
    if (!force)
        return refuse_existing(draft, error);
    /* A symbolic link stays, and what it points to is replaced. */
    if (!realpath(path, draft->path))
        return CT_FAIL_ERRNO(error, "cannot write %s", draft->name);
    return create(draft, &old, error);
}

/* Returns 0, or -1 with errno. */
static int rename_temporary(const struct ct_atomic_file *draft)
{
    if (!draft->replace) {
        int result = renameat2(AT_FDCWD, draft->temporary, AT_FDCWD, draft->path, RENAME_NOREPLACE);

        /* After any other failure, assume that the file system lacks that flag, as NFS does. */
        if (result == 0 || errno == EEXIST)
            return result;
        if (access(draft->path, F_OK) == 0) {
            errno = EEXIST;
            return -1;
        }
    }
    return rename(draft->temporary, draft->path);
}

static void forget_temporary(struct ct_atomic_file *draft)
{
    ct_keep_on_signal(&draft->litter);
    draft->temporary[0] = '\0';
}

int ct_atomic_file_commit(struct ct_atomic_file *draft, struct ct_error *error)
{
    /* A power cut must not leave an empty file in place of the old one. */
    bool replacing = *draft->temporary && access(draft->path, F_OK) == 0;

    if (replacing && fdatasync(draft->fd) != 0 && errno != EINVAL)
        return CT_FAIL_ERRNO(error, "cannot write %s", draft->name);

    /* NFS and quotas may report a failed write only now. */
    int code = ct_fd_close(&draft->fd);

    if (code)
        return CT_FAIL(error, -code, "cannot write %s: %s", draft->name, strerror(-code));
    if (*draft->temporary && rename_temporary(draft) != 0)
        return errno == EEXIST ? refuse_existing(draft, error)
                               : CT_FAIL_ERRNO(error, "cannot write %s", draft->name);
    forget_temporary(draft);
    return 0;
}

bool ct_atomic_file_keep_partial(struct ct_atomic_file *draft)
{
    struct stat status;

    ct_fd_close(&draft->fd);
    if (!*draft->temporary || stat(draft->temporary, &status) != 0 || status.st_size == 0 ||
        access(draft->path, F_OK) == 0 || rename_temporary(draft) != 0)
        return false;
    forget_temporary(draft);
    return true;
}

void ct_atomic_file_close(struct ct_atomic_file *draft)
{
    ct_fd_close(&draft->fd);
    if (*draft->temporary)
        unlink(draft->temporary);
    forget_temporary(draft);
}
