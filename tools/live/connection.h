/* The command's end of a connection to one traced process. ipc/protocol.h has the messages. */
#pragma once

#include "base/time.h"
#include "ipc/protocol.h"
#include "ipc/socket_dir.h"

/* A process that has not sent its first reply by then counts as unresponsive. */
#define CT_HELLO_TIMEOUT (3 * CT_SECOND)

struct ct_connection {
    int fd;                    /* -1 once it is closed */
    pid_t pid;                 /* in the command's pid namespace, if the process is visible there */
    char label[80];            /* for messages: "sensor[1234]", not escaped */
    bool has_replied;          /* until then, `reply` holds only the process's name from /proc */
    struct ct_ipc_reply reply; /* the latest complete one */
    int black_box; /* the descriptor that a reply passed, or -1. Whoever subscribes closes it */
    /* The rest is private. */
    struct ct_ipc_reply incoming;
    size_t received; /* bytes of `incoming` */
};

/* For a socket that is already connected. `pid` is 0 if it is not known. */
void ct_connection_init(struct ct_connection *connection, int fd, pid_t pid);

/* Returns false if the socket's process has died. Any other failure warns, and sets `fd` to -1. */
bool ct_connection_open(struct ct_connection *connection, const struct ct_socket_dir *dir,
                        const struct ct_socket_entry *entry);

/* Reads what has arrived of the next reply. Returns what ct_ipc_receive() does. */
int ct_connection_receive(struct ct_connection *connection);

/* Returns false if the process has hung up. */
bool ct_connection_send(struct ct_connection *connection, enum ct_ipc_command command,
                        const char *text);
