#include "live/connection.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/descriptor.h"
#include "base/parse.h"
#include "base/text.h"
#include "cli/status.h"

static int add_venue(struct ct_socket_dirs *venues, const char *path, bool create,
                     struct ct_error *error)
{
    int code = ct_socket_dir_open(&venues->items[venues->count], path, create, error);

    venues->count += code == 0;
    return code == -ENOENT && !create ? 0 : code;
}

static int add_defaults(struct ct_socket_dirs *venues, bool create, struct ct_error *error)
{
    char path[PATH_MAX];
    struct ct_error second;

    ct_socket_dir_default(path);

    int code = add_venue(venues, path, create, error);

    if (!ct_socket_dir_other_default(path))
        return code;

    /* Anybody can take a name in /tmp, which must not hide the processes in the other place. */
    int other = add_venue(venues, path, create, &second);

    if (code || other)
        ct_cli_warn("%s", other ? second.text : error->text);
    return other ? code : 0;
}

int ct_socket_dirs_open(struct ct_socket_dirs *venues, bool create, struct ct_error *error)
{
    struct ct_strview setting = ct_strview(getenv("CACTUS_TRACE_CONTROL"));
    char path[PATH_MAX];
    bool on = !ct_strview_is(setting, "none");

    venues->count = 0;
    if (on && setting.length && !ct_parse_switch(setting, &on)) {
        snprintf(path, sizeof path, "%.*s", CT_STRVIEW_FORMAT(setting));
        return add_venue(venues, path, create, error);
    }
    if (!on)
        return CT_FAIL(error, EINVAL, "CACTUS_TRACE_CONTROL is off, so no process can be found");
    return add_defaults(venues, create, error);
}

void ct_socket_dirs_close(struct ct_socket_dirs *venues)
{
    while (venues->count)
        ct_socket_dir_close(&venues->items[--venues->count]);
}

void ct_connection_init(struct ct_connection *contact, int fd, pid_t pid)
{
    char path[32];

    *contact = (struct ct_connection){.fd = fd, .pid = pid};
    snprintf(path, sizeof path, "/proc/%d/comm", pid);
    ct_read_text(path, contact->answer.process.name, sizeof contact->answer.process.name);
}

bool ct_connection_open(struct ct_connection *contact, const struct ct_socket_dir *venue,
                        const struct ct_socket_entry *door)
{
    pid_t pid = door->pid;
    int fd = ct_socket_entry_connect(venue, door, &pid);

    if (fd == -ENOENT)
        return false;
    ct_connection_init(contact, CT_MAX(fd, -1), pid);
    if (fd < 0)
        ct_cli_warn("cannot connect to %s/%s: %s", venue->path, door->name, strerror(-fd));
    return true;
}

#define END_TEXT(field) ((field)[sizeof(field) - 1] = '\0')

int ct_connection_receive(struct ct_connection *contact)
{
    struct ct_ipc_reply *answer = &contact->answer;
    int whole = ct_ipc_receive(contact->fd, &contact->incoming, sizeof *answer, &contact->got);

    if (whole <= 0)
        return whole;
    *answer = contact->incoming;
    END_TEXT(answer->process.name);
    END_TEXT(answer->process.host);
    END_TEXT(answer->categories);
    END_TEXT(answer->text);
    contact->pid = contact->pid ? contact->pid : answer->process.pid;
    contact->greeted = true;
    contact->got = 0;
    return 1;
}

bool ct_connection_send(struct ct_connection *contact, enum ct_ipc_command verb, const char *text)
{
    struct ct_ipc_request request = {.head = ct_ipc_header((int32_t)verb)};

    ct_text_set(request.text, sizeof request.text, text);
    return ct_ipc_send(contact->fd, &request, sizeof request);
}

struct ct_process_label ct_connection_label(const struct ct_connection *contact)
{
    struct ct_process_label label;

    snprintf(label.text, sizeof label.text, "%s[%d]", contact->answer.process.name, contact->pid);
    return label;
}
