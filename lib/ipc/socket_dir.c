#include "ipc/socket_dir.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "base/filesystem.h"
#include "base/parse.h"
#include "base/random.h"
#include "base/text.h"

#define LOGIN_DIRECTORY "/run/user/%u"
#define BACKLOG 256

static const char *const suffixes[] = {
    [CT_PROCESS_SOCKET] = "sock", [CT_CAPTURE_SOCKET] = "capture"};

/* After su or sudo, XDG_RUNTIME_DIR may still name the last user's. */
static bool is_own_directory(const char *path, struct stat *status)
{
    return path && path[0] == '/' && stat(path, status) == 0 && S_ISDIR(status->st_mode) &&
           status->st_uid == geteuid();
}

/* Not TMPDIR, which differs between a daemon and a shell. */
static void format_default_path(char path[PATH_MAX], const char *runtime)
{
    if (runtime)
        snprintf(path, PATH_MAX, "%s/cactus_trace", runtime);
    else
        snprintf(path, PATH_MAX, "/tmp/cactus_trace-%u", geteuid());
}

void ct_socket_dir_default(char path[PATH_MAX])
{
    const char *runtime = secure_getenv("XDG_RUNTIME_DIR");
    struct stat status;

    format_default_path(path, is_own_directory(runtime, &status) ? runtime : NULL);
}

bool ct_socket_dir_other_default(char path[PATH_MAX])
{
    struct stat usual, named;
    char login[32];

    snprintf(login, sizeof login, LOGIN_DIRECTORY, geteuid());
    if (!is_own_directory(login, &usual))
        return false;

    bool has_runtime = is_own_directory(secure_getenv("XDG_RUNTIME_DIR"), &named);

    format_default_path(path, has_runtime ? NULL : login);
    return !has_runtime || (named.st_dev == usual.st_dev && named.st_ino == usual.st_ino);
}

static int check_permissions(const struct ct_socket_dir *dir, struct ct_error *error)
{
    struct stat status;

    if (fstat(dir->fd, &status) != 0)
        return CT_FAIL_ERRNO(error, "cannot use %s", dir->path);
    if (status.st_uid != dir->owner)
        return CT_FAIL(error, EPERM, "%s belongs to user %u, not to user %u", dir->path,
                       status.st_uid, dir->owner);
    if (status.st_mode & (S_IWGRP | S_IWOTH))
        return CT_FAIL(error, EPERM, "other users can write to %s; give it mode 0700", dir->path);
    return 0;
}

int ct_socket_dir_open(struct ct_socket_dir *dir, const char *path, bool create,
                       struct ct_error *error)
{
    struct stat status;

    dir->fd = -1;
    dir->owner = geteuid();
    ct_text_set(dir->path, sizeof dir->path, path);
    if (create && mkdir(path, S_IRWXU) != 0 && errno != EEXIST)
        return CT_FAIL_ERRNO(error, "cannot create %s", path);
    dir->fd = ct_fd_register(open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));

    int code =
        dir->fd < 0 ? CT_FAIL_ERRNO(error, "cannot use %s", path) : check_permissions(dir, error);

    if (dir->fd < 0 && lstat(path, &status) == 0 && S_ISLNK(status.st_mode))
        code = CT_FAIL(error, ELOOP, "%s is a symbolic link; name the directory itself", path);
    if (code)
        ct_socket_dir_close(dir);
    else
        flock(dir->fd, LOCK_SH | LOCK_NB); /* systemd-tmpfiles spares a locked directory */
    return code;
}

void ct_socket_dir_close(struct ct_socket_dir *dir)
{
    ct_fd_close(&dir->fd);
}

/* False unless `name` has the form PID-RANDOM.SUFFIX. */
static bool parse_name(const char *name, struct ct_socket_entry *entry)
{
    struct ct_strview rest = ct_strview(name);
    uint64_t pid;

    if (strlen(name) >= sizeof entry->name || !ct_parse_count(ct_strview_split(&rest, '-'), &pid) ||
        pid == 0 || pid > INT32_MAX || ct_strview_split(&rest, '.').length != 16)
        return false;
    ct_text_set(entry->name, sizeof entry->name, name);
    entry->pid = (pid_t)pid;
    entry->kind =
        ct_strview_is(rest, suffixes[CT_CAPTURE_SOCKET]) ? CT_CAPTURE_SOCKET : CT_PROCESS_SOCKET;
    return ct_strview_is(rest, suffixes[entry->kind]);
}

void ct_socket_dir_for_each(const struct ct_socket_dir *dir,
                            void (*visit)(const struct ct_socket_dir *,
                                          const struct ct_socket_entry *, void *context),
                            void *context)
{
    struct ct_directory_reader reader = {.fd = dir->fd};
    struct ct_socket_entry entry;

    lseek(dir->fd, 0, SEEK_SET);
    for (const char *name; (name = ct_directory_next(&reader));)
        if (parse_name(name, &entry))
            visit(dir, &entry, context);
}

/*
 * A path through /proc fits into sun_path however long the directory's own is, and leads to the
 * very directory that was checked. The plain path serves a chroot that has no /proc.
 */
static int bind_or_connect(const struct ct_socket_dir *dir, const char *name, int fd, bool to_bind)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    char proc_path[48];

    snprintf(proc_path, sizeof proc_path, "/proc/thread-self/fd/%d", dir->fd);

    const char *prefix =
        faccessat(AT_FDCWD, proc_path, F_OK, AT_EACCESS) == 0 ? proc_path : dir->path;

    if (snprintf(address.sun_path, sizeof address.sun_path, "%s/%s", prefix, name) >=
        (int)sizeof address.sun_path) {
        errno = ENAMETOOLONG;
        return -1;
    }
    return to_bind ? bind(fd, (struct sockaddr *)&address, sizeof address)
                   : connect(fd, (struct sockaddr *)&address, sizeof address);
}

static int new_socket(void)
{
    return ct_fd_register(socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
}

int ct_socket_entry_listen(const struct ct_socket_dir *dir, enum ct_socket_entry_kind kind,
                           struct ct_socket_entry *entry, struct ct_error *error)
{
    char hidden[1 + sizeof entry->name];
    int fd = new_socket();

    *entry = (struct ct_socket_entry){.kind = kind, .pid = getpid()};
    snprintf(entry->name, sizeof entry->name, "%d-%016" PRIx64 ".%s", entry->pid, ct_random(),
             suffixes[kind]);

    /* Bind under a hidden name, or a client that came before listen() would remove it as stale. */
    snprintf(hidden, sizeof hidden, ".%s", entry->name);
    if (fd >= 0 && bind_or_connect(dir, hidden, fd, true) == 0 &&
        fchmodat(dir->fd, hidden, S_IRUSR | S_IWUSR, 0) == 0 && listen(fd, BACKLOG) == 0 &&
        renameat(dir->fd, hidden, dir->fd, entry->name) == 0)
        return fd;

    int code = CT_FAIL_ERRNO(error, "cannot make a socket in %s", dir->path);

    unlinkat(dir->fd, hidden, 0);
    ct_fd_close(&fd);
    return code;
}

void ct_socket_entry_close(const struct ct_socket_dir *dir, const struct ct_socket_entry *entry,
                           int *listener)
{
    if (*listener >= 0)
        unlinkat(dir->fd, entry->name, 0);
    ct_fd_close(listener);
}

/* Returns `fd` if its peer is the directory's owner, and else closes it. */
static int check_peer(const struct ct_socket_dir *dir, int fd, pid_t *pid)
{
    struct ucred peer;
    socklen_t size = sizeof peer;

    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || peer.uid != dir->owner) {
        ct_fd_close(&fd);
        return -EPERM;
    }
    *pid = peer.pid;
    return fd;
}

int ct_socket_entry_connect(const struct ct_socket_dir *dir, const struct ct_socket_entry *entry,
                            pid_t *pid)
{
    struct stat status;

    if (fstatat(dir->fd, entry->name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
        !S_ISSOCK(status.st_mode))
        return -ENOENT;

    int fd = new_socket();

    if (fd >= 0 && bind_or_connect(dir, entry->name, fd, false) == 0)
        return check_peer(dir, fd, pid);

    int code = ct_negative_errno();

    ct_fd_close(&fd);
    if (code != -ECONNREFUSED)
        return code;
    unlinkat(dir->fd, entry->name, 0);
    return -ENOENT;
}

int ct_socket_entry_accept(const struct ct_socket_dir *dir, int listener, pid_t *pid)
{
    int fd = ct_fd_register(accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC));

    return fd < 0 ? ct_negative_errno() : check_peer(dir, fd, pid);
}
