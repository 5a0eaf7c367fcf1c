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
#include "base/trace_directory.h"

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
    const char *base = slash ? slash + 1 : file->path;
    const int dir_length =
        (int)(file->is_inside ? strlen(file->path) : (size_t)(base - file->path));
    char temporary[sizeof file->temporary];

    if (snprintf(temporary, sizeof temporary, "%.*s%s.%.64s.%012" PRIx64 ".part", dir_length,
                 file->path, file->is_inside ? "/" : "", base,
                 ct_random() >> 16) >= (int)sizeof temporary)
        return CT_FAIL(error, ENAMETOOLONG, "the file name %.64s... is too long", file->name);
    memcpy(file->temporary, temporary, sizeof temporary);
    file->cleanup.path = file->temporary;
    ct_remove_on_signal(&file->cleanup);
    file->fd =
        ct_fd_register(file->is_directory ? ct_trace_directory_create(temporary)
                                          : open(temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC,
                                                 old ? old->st_mode & 0777 : 0666));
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

int ct_atomic_file_open_directory(struct ct_atomic_file *file, const char *path, bool force,
                                  struct ct_error *error)
{
    *file = (struct ct_atomic_file){
        .fd = -1, .name = file->path, .replace = force, .is_directory = true};
    if (snprintf(file->path, sizeof file->path, "%s", path) >= (int)sizeof file->path)
        return CT_FAIL(error, ENAMETOOLONG, "the directory name %.64s... is too long", path);

    const int code = ct_trace_directory_resolve(file->path, error);

    if (code)
        return code;

    const enum ct_directory_content content = ct_trace_directory_content(file->path);

    if (content == CT_TRACE_AND_OTHER_FILES || content == CT_OTHER_FILES)
        return CT_FAIL(error, EEXIST,
                       "%s has files that cactus-trace did not write; name another output",
                       file->name);
    if (content == CT_ONLY_A_TRACE && !force)
        return refuse_existing(file, error);
    file->is_inside = content != CT_NO_DIRECTORY;
    return create_temporary(file, NULL, error);
}

/* Whether the temporary file or directory would take the place of something. */
static bool is_replacing(const struct ct_atomic_file *file)
{
    if (file->is_inside)
        return ct_trace_directory_content(file->path) != CT_EMPTY_DIRECTORY;
    return access(file->path, F_OK) == 0;
}

/* The directory itself stays, since it may be a mount point or somebody's working directory. */
static int move_into_directory(const struct ct_atomic_file *file)
{
    if (!file->replace && is_replacing(file)) {
        errno = EEXIST;
        return -1;
    }

    const int from = open(file->temporary, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    const int to = open(file->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    const bool is_moved = from >= 0 && to >= 0 && ct_trace_directory_clear(to) == 0 &&
                          ct_trace_directory_move(from, to) == 0;
    const int saved = errno;

    if (from >= 0)
        close(from);
    if (to >= 0)
        close(to);
    errno = saved;
    return is_moved ? rmdir(file->temporary) : -1;
}

/* Returns 0, or -1 with errno. */
static int rename_temporary(const struct ct_atomic_file *file)
{
    if (file->is_inside)
        return move_into_directory(file);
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
    bool replacing = *file->temporary && is_replacing(file);

    if (replacing && (file->is_directory ? syncfs(file->fd) : fdatasync(file->fd)) != 0 &&
        errno != EINVAL)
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

static bool has_content(const struct ct_atomic_file *file)
{
    struct stat status;

    if (file->is_directory)
        return ct_trace_directory_content(file->temporary) == CT_ONLY_A_TRACE;
    return stat(file->temporary, &status) == 0 && status.st_size > 0;
}

bool ct_atomic_file_keep_partial(struct ct_atomic_file *file)
{
    ct_fd_close(&file->fd);
    if (!*file->temporary || !has_content(file) || is_replacing(file) ||
        rename_temporary(file) != 0)
        return false;
    forget_temporary(file);
    return true;
}

void ct_atomic_file_close(struct ct_atomic_file *file)
{
    ct_fd_close(&file->fd);
    if (*file->temporary)
        ct_trace_remove(AT_FDCWD, file->temporary);
    forget_temporary(file);
}
