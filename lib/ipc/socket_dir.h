/*
 * A dir is a directory of one user's, in which traced processes and capturing commands each keep
 * a Unix socket. It is checked once it is open, and from then on used only through its descriptor.
 * A socket's name is never used twice, so that neither a reused process id nor one from another
 * namespace can be mistaken. Nothing here waits, and every socket is non-blocking.
 */
#ifndef CT_IPC_SOCKET_DIR_H
#define CT_IPC_SOCKET_DIR_H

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

/* A socket in a dir. */
struct ct_socket_entry {
    enum ct_socket_entry_kind kind;
    pid_t pid; /* as its owner knows it */
    char name[48];
};

/* Where a process with this environment listens unless it is told otherwise. */
void ct_socket_dir_default(char path[PATH_MAX]);

/*
 * Where else this user's processes listen: a daemon has no XDG_RUNTIME_DIR, and a login shell has.
 * False if there is no such place, or if that variable names a directory that is not the login's.
 */
bool ct_socket_dir_other_default(char path[PATH_MAX]);

/* Refuses a symbolic link, and a directory that is another's or that others can write to. */
int ct_socket_dir_open(struct ct_socket_dir *dir, const char *path, bool create,
                       struct ct_error *error);
void ct_socket_dir_close(struct ct_socket_dir *dir);

void ct_socket_dir_for_each(const struct ct_socket_dir *dir,
                            void (*visit)(const struct ct_socket_dir *,
                                          const struct ct_socket_entry *, void *context),
                            void *context);

/* Makes a entry of that kind. Returns the listening socket, or a negative errno. */
int ct_socket_entry_listen(const struct ct_socket_dir *dir, enum ct_socket_entry_kind kind,
                           struct ct_socket_entry *entry, struct ct_error *error);

/* Harmless if `*listener` is -1. */
void ct_socket_entry_close(const struct ct_socket_dir *dir, const struct ct_socket_entry *entry,
                           int *listener);

/*
 * Each returns a connection, or a negative errno: -EPERM if the peer is another user. `pid` gets
 * the peer's id as the caller knows it, which is 0 for one outside the caller's namespace.
 * A entry with nobody behind it is removed, and gives -ENOENT.
 */
int ct_socket_entry_connect(const struct ct_socket_dir *dir, const struct ct_socket_entry *entry,
                            pid_t *pid);
int ct_socket_entry_accept(const struct ct_socket_dir *dir, int listener, pid_t *pid);

#endif
