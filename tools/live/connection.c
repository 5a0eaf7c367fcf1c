#include "live/connection.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/descriptor.h"
#include "base/parse.h"
#include "base/text.h"
#include "cli/status.h"

static int add_dir(struct ct_socket_dirs *dirs, const char *path, bool create,
                   struct ct_error *error)
{
    int code = ct_socket_dir_open(&dirs->items[dirs->count], path, create, error);

    dirs->count += code == 0;
    return code == -ENOENT && !create ? 0 : code;
}

static int add_defaults(struct ct_socket_dirs *dirs, bool create, struct ct_error *error)
{
    char path[PATH_MAX];
    struct ct_error second;

    ct_socket_dir_default(path);

    int code = add_dir(dirs, path, create, error);

    if (!ct_socket_dir_other_default(path))
        return code;

    /* Anybody can take a name in /tmp, which must not hide the processes in the other place. */
    int other = add_dir(dirs, path, create, &second);

    if (code || other)
        ct_cli_warn("%s", other ? second.text : error->text);
    return other ? code : 0;
}

int ct_socket_dirs_open(struct ct_socket_dirs *dirs, bool create, struct ct_error *error)
{
    struct ct_strview setting = ct_strview(getenv("CACTUS_TRACE_CONTROL"));
    char path[PATH_MAX];
    bool on = !ct_strview_is(setting, "none");

    dirs->count = 0;
    if (on && setting.length && !ct_parse_switch(setting, &on)) {
        snprintf(path, sizeof path, "%.*s", CT_STRVIEW_FORMAT(setting));
        return add_dir(dirs, path, create, error);
    }
    if (!on)
        return CT_FAIL(error, EINVAL, "CACTUS_TRACE_CONTROL is off, so no process can be found");
    return add_defaults(dirs, create, error);
}

void ct_socket_dirs_close(struct ct_socket_dirs *dirs)
{
    while (dirs->count)
        ct_socket_dir_close(&dirs->items[--dirs->count]);
}

void ct_connection_init(struct ct_connection *connection, int fd, pid_t pid)
{
    char path[32];

    *connection = (struct ct_connection){.fd = fd, .pid = pid};
    snprintf(path, sizeof path, "/proc/%d/comm", pid);
    ct_read_text(path, connection->reply.process.name, sizeof connection->reply.process.name);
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

#define END_TEXT(field) ((field)[sizeof(field) - 1] = '\0')

int ct_connection_receive(struct ct_connection *connection)
{
    struct ct_ipc_reply *reply = &connection->reply;
    int whole =
        ct_ipc_receive(connection->fd, &connection->incoming, sizeof *reply, &connection->received);

    if (whole <= 0)
        return whole;
    *reply = connection->incoming;
    END_TEXT(reply->process.name);
    END_TEXT(reply->process.host);
    END_TEXT(reply->categories);
    END_TEXT(reply->text);
    connection->pid = connection->pid ? connection->pid : reply->process.pid;
    connection->has_replied = true;
    connection->received = 0;
    return 1;
}

bool ct_connection_send(struct ct_connection *connection, enum ct_ipc_command command,
                        const char *text)
{
    struct ct_ipc_request request = {.head = ct_ipc_header((int32_t)command)};

    ct_text_set(request.text, sizeof request.text, text);
    return ct_ipc_send(connection->fd, &request, sizeof request);
}

struct ct_process_label ct_connection_label(const struct ct_connection *connection)
{
    struct ct_process_label label;

    snprintf(label.text, sizeof label.text, "%s[%d]", connection->reply.process.name,
             connection->pid);
    return label;
}
