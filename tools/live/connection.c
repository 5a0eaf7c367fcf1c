#include "live/connection.h"

#include <stdio.h>

#include "base/filesystem.h"
#include "base/text.h"
#include "cli/status.h"

static void set_label(struct ct_connection *connection)
{
    snprintf(connection->label, sizeof connection->label, "%s[%d]", connection->reply.process.name,
             connection->pid);
}

void ct_connection_init(struct ct_connection *connection, int fd, pid_t pid)
{
    char path[32];

    *connection = (struct ct_connection){.fd = fd, .pid = pid, .black_box = -1};
    snprintf(path, sizeof path, "/proc/%d/comm", pid);
    ct_read_text(path, connection->reply.process.name, sizeof connection->reply.process.name);
    set_label(connection);
}

bool ct_connection_open(struct ct_connection *connection, const struct ct_socket_dir *dir,
                        const struct ct_socket_entry *entry)
{
    pid_t pid = entry->pid;
    int fd = ct_socket_entry_connect(dir, entry, &pid);

    if (fd == -ENOENT)
        return false;
    ct_connection_init(connection, CT_MAX(fd, -1), pid);
    if (fd < 0)
        ct_cli_warn("cannot connect to %s/%s: %s", dir->path, entry->name, strerror(-fd));
    return true;
}

/* The peer is not trusted to end its strings. */
#define TERMINATE(field) ((field)[sizeof(field) - 1] = '\0')

int ct_connection_receive(struct ct_connection *connection)
{
    struct ct_ipc_reply *reply = &connection->reply;
    int result =
        ct_ipc_receive(connection->fd, &connection->incoming, sizeof *reply, &connection->received,
                       connection->black_box < 0 ? &connection->black_box : NULL);

    if (result <= 0)
        return result;
    *reply = connection->incoming;
    TERMINATE(reply->process.name);
    TERMINATE(reply->process.host);
    TERMINATE(reply->categories);
    TERMINATE(reply->text);
    connection->pid = connection->pid ? connection->pid : reply->process.pid;
    connection->has_replied = true;
    connection->received = 0;
    set_label(connection);
    return 1;
}

bool ct_connection_send(struct ct_connection *connection, enum ct_ipc_command command,
                        const char *text)
{
    struct ct_ipc_request request = {.head = ct_ipc_header((int32_t)command)};

    ct_text_set(request.text, sizeof request.text, text);
    return ct_ipc_send(connection->fd, &request, sizeof request);
}
