/*
 * The per-user directory of control sockets, in which each traced process and each running capture
 * has a Unix socket. Its owner and mode are checked once it is open, and from then on it is used
 * only through its descriptor. A socket's name has a random part, so that a pid that is reused, or
 * is from another namespace, never leads to the wrong process. Nothing here blocks.
 */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"

struct ct_socket_dir {
    int fd; /* -1 while closed */
    uid_t owner;
    char path[PATH_MAX];
};

enum ct_socket_entry_kind {
    CT_PROCESS_SOCKET,
    CT_CAPTURE_SOCKET
};

/* A socket in the directory. */
struct ct_socket_entry {
    enum ct_socket_entry_kind kind;
    pid_t pid; /* in its owner's PID namespace */
    char name[48];
};

/* Where a process with this environment listens if CACTUS_TRACE_CONTROL names no directory. */
void ct_socket_dir_default(char path[PATH_MAX]);

/*
 * Where else this user's processes listen: a daemon has no XDG_RUNTIME_DIR, and a login shell has.
 * False if there is no such directory, or if that variable names a directory that is not the
 * login's.
 */
bool ct_socket_dir_other_default(char path[PATH_MAX]);

/* Refuses a symbolic link, and a directory that is another user's or that others can write to. */
int ct_socket_dir_open(struct ct_socket_dir *dir, const char *path, bool create,
                       struct ct_error *error);
void ct_socket_dir_close(struct ct_socket_dir *dir);

void ct_socket_dir_for_each(const struct ct_socket_dir *dir,
                            void (*visit)(const struct ct_socket_dir *,
                                          const struct ct_socket_entry *, void *context),
                            void *context);

/* Creates a socket and fills in `entry`. Returns the listening descriptor, or a negative errno. */
int ct_socket_entry_listen(const struct ct_socket_dir *dir, enum ct_socket_entry_kind kind,
                           struct ct_socket_entry *entry, struct ct_error *error);

/* Removes the socket. Does nothing if `*listener` is -1. */
void ct_socket_entry_close(const struct ct_socket_dir *dir, const struct ct_socket_entry *entry,
                           int *listener);

/*
 * Each returns a connection, or a negative errno: -EPERM if the peer is another user. `pid` gets
 * the peer's pid in the caller's namespace, or 0 if it has none there.
 * A socket on which nobody listens is removed, and gives -ENOENT.
 */
int ct_socket_entry_connect(const struct ct_socket_dir *dir, const struct ct_socket_entry *entry,
                            pid_t *pid);
int ct_socket_entry_accept(const struct ct_socket_dir *dir, int listener, pid_t *pid);
