#include "ipc/socket_dir.h"

#include <dirent.h>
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
static void place_in(char path[PATH_MAX], const char *runtime)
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

    place_in(path, is_own_directory(runtime, &status) ? runtime : NULL);
}

bool ct_socket_dir_other_default(char path[PATH_MAX])
{
    struct stat usual, named;
    char login[32];

    snprintf(login, sizeof login, LOGIN_DIRECTORY, geteuid());
    if (!is_own_directory(login, &usual))
        return false;

    bool has_runtime = is_own_directory(secure_getenv("XDG_RUNTIME_DIR"), &named);

    place_in(path, has_runtime ? NULL : login);
    return !has_runtime || (named.st_dev == usual.st_dev && named.st_ino == usual.st_ino);
}

static int check(const struct ct_socket_dir *venue, struct ct_error *error)
{
    struct stat status;

    if (fstat(venue->fd, &status) != 0)
        return CT_FAIL_ERRNO(error, "cannot use %s", venue->path);
    if (status.st_uid != venue->owner)
        return CT_FAIL(error, EPERM, "%s belongs to user %u, not to user %u", venue->path,
                       status.st_uid, venue->owner);
    if (status.st_mode & (S_IWGRP | S_IWOTH))
        return CT_FAIL(error, EPERM, "other users can write to %s; give it mode 0700", venue->path);
    return 0;
}

int ct_socket_dir_open(struct ct_socket_dir *venue, const char *path, bool create,
                       struct ct_error *error)
{
    struct stat status;

    venue->fd = -1;
    venue->owner = geteuid();
    ct_text_set(venue->path, sizeof venue->path, path);
    if (create && mkdir(path, S_IRWXU) != 0 && errno != EEXIST)
        return CT_FAIL_ERRNO(error, "cannot create %s", path);
    venue->fd = ct_fd_register(open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));

    int code = venue->fd < 0 ? CT_FAIL_ERRNO(error, "cannot use %s", path) : check(venue, error);

    if (venue->fd < 0 && lstat(path, &status) == 0 && S_ISLNK(status.st_mode))
        code = CT_FAIL(error, ELOOP, "%s is a symbolic link; name the directory itself", path);
    if (code)
        ct_socket_dir_close(venue);
    else
        flock(venue->fd, LOCK_SH | LOCK_NB); /* systemd-tmpfiles spares a locked directory */
    return code;
}

void ct_socket_dir_close(struct ct_socket_dir *venue)
{
    ct_fd_close(&venue->fd);
}

/* "PID-RANDOM.SUFFIX" */
static bool read_name(const char *name, struct ct_socket_entry *door)
{
    struct ct_strview rest = ct_strview(name);
    uint64_t pid;

    if (strlen(name) >= sizeof door->name || !ct_parse_count(ct_strview_split(&rest, '-'), &pid) ||
        pid == 0 || pid > INT32_MAX || ct_strview_split(&rest, '.').length != 16)
        return false;
    ct_text_set(door->name, sizeof door->name, name);
    door->pid = (pid_t)pid;
    door->kind =
        ct_strview_is(rest, suffixes[CT_CAPTURE_SOCKET]) ? CT_CAPTURE_SOCKET : CT_PROCESS_SOCKET;
    return ct_strview_is(rest, suffixes[door->kind]);
}

/* Without readdir, which calls malloc. */
void ct_socket_dir_for_each(const struct ct_socket_dir *venue,
                            void (*visit)(const struct ct_socket_dir *,
                                          const struct ct_socket_entry *, void *context),
                            void *context)
{
    _Alignas(struct dirent64) char entries[2048];
    struct ct_socket_entry door;
    unsigned short length;

    lseek(venue->fd, 0, SEEK_SET);
    for (ssize_t size; (size = getdents64(venue->fd, entries, sizeof entries)) > 0;) {
        for (const char *at = entries; at < entries + size; at += length) {
            memcpy(&length, at + offsetof(struct dirent64, d_reclen), sizeof length);
            if (read_name(at + offsetof(struct dirent64, d_name), &door))
                visit(venue, &door, context);
        }
    }
}

/* The way through /proc is short however long the path, and leads to the very directory checked. */
static int use_address(const struct ct_socket_dir *venue, const char *name, int fd, bool to_bind)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    char shortcut[48];

    snprintf(shortcut, sizeof shortcut, "/proc/thread-self/fd/%d", venue->fd);

    const char *way = faccessat(AT_FDCWD, shortcut, F_OK, AT_EACCESS) == 0 ? shortcut : venue->path;

    if (snprintf(address.sun_path, sizeof address.sun_path, "%s/%s", way, name) >=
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

int ct_socket_entry_listen(const struct ct_socket_dir *venue, enum ct_socket_entry_kind kind,
                           struct ct_socket_entry *door, struct ct_error *error)
{
    char hidden[1 + sizeof door->name];
    int fd = new_socket();

    *door = (struct ct_socket_entry){.kind = kind, .pid = getpid()};
    snprintf(door->name, sizeof door->name, "%d-%016" PRIx64 ".%s", door->pid, ct_random(),
             suffixes[kind]);

    /* It gets its name only once it listens: before that, it would pass for a dead one. */
    snprintf(hidden, sizeof hidden, ".%s", door->name);
    if (fd >= 0 && use_address(venue, hidden, fd, true) == 0 &&
        fchmodat(venue->fd, hidden, S_IRUSR | S_IWUSR, 0) == 0 && listen(fd, BACKLOG) == 0 &&
        renameat(venue->fd, hidden, venue->fd, door->name) == 0)
        return fd;

    int code = CT_FAIL_ERRNO(error, "cannot make a socket in %s", venue->path);

    unlinkat(venue->fd, hidden, 0);
    ct_fd_close(&fd);
    return code;
}

void ct_socket_entry_close(const struct ct_socket_dir *venue, const struct ct_socket_entry *door,
                           int *listener)
{
    if (*listener >= 0)
        unlinkat(venue->fd, door->name, 0);
    ct_fd_close(listener);
}

static int admit(const struct ct_socket_dir *venue, int fd, pid_t *pid)
{
    struct ucred peer;
    socklen_t size = sizeof peer;

    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || peer.uid != venue->owner) {
        ct_fd_close(&fd);
        return -EPERM;
    }
    *pid = peer.pid;
    return fd;
}

int ct_socket_entry_connect(const struct ct_socket_dir *venue, const struct ct_socket_entry *door,
                            pid_t *pid)
{
    struct stat status;

    if (fstatat(venue->fd, door->name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
        !S_ISSOCK(status.st_mode))
        return -ENOENT;

    int fd = new_socket();

    if (fd >= 0 && use_address(venue, door->name, fd, false) == 0)
        return admit(venue, fd, pid);

    int code = ct_negative_errno();

    ct_fd_close(&fd);
    if (code != -ECONNREFUSED)
        return code;
    unlinkat(venue->fd, door->name, 0);
    return -ENOENT;
}

int ct_socket_entry_accept(const struct ct_socket_dir *venue, int listener, pid_t *pid)
{
    int fd = ct_fd_register(accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC));

    return fd < 0 ? ct_negative_errno() : admit(venue, fd, pid);
}
