/* Where the command looks for traced processes, and its connection to one. */
#ifndef CT_LIVE_CONNECTION_H
#define CT_LIVE_CONNECTION_H

#include "base/time.h"
#include "ipc/protocol.h"
#include "ipc/socket_dir.h"

/* A process that has not said who it is by then is taken to be stopped. */
#define CT_HELLO_TIMEOUT (3 * CT_SECOND)

struct ct_socket_dirs {
    struct ct_socket_dir items[2];
    size_t count;
};

/* The one that CACTUS_TRACE_CONTROL names, or the default ones. Unless created, none need exist. */
int ct_socket_dirs_open(struct ct_socket_dirs *dirs, bool create, struct ct_error *error);
void ct_socket_dirs_close(struct ct_socket_dirs *dirs);

struct ct_connection {
    int fd;                    /* -1 once it is over */
    pid_t pid;                 /* as the user sees it */
    bool has_replied;          /* until then, `answer` has only the system's name for the process */
    struct ct_ipc_reply reply; /* the latest */
    /* The rest is private. */
    size_t received;
    struct ct_ipc_reply incoming;
};

/* `pid` is 0 if it is not known. */
void ct_connection_init(struct ct_connection *connection, int fd, pid_t pid);

/* False if nobody is behind the door. If it cannot be reached, a warning says why. */
bool ct_connection_open(struct ct_connection *connection, const struct ct_socket_dir *dir,
                        const struct ct_socket_entry *entry);

/* Like ct_ipc_receive(), for the next answer. */
int ct_connection_receive(struct ct_connection *connection);

/* False if the process has gone. */
bool ct_connection_send(struct ct_connection *connection, enum ct_ipc_command command,
                        const char *text);

struct ct_process_label {
    char text[80];
};

/* "sensor[1234]", in raw bytes. */
struct ct_process_label ct_connection_label(const struct ct_connection *connection);

#endif
