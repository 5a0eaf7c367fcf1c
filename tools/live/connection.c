#include "live/connection.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/descriptor.h"
#include "base/parse.h"
#include "base/text.h"
#include "cli/status.h"

static int add_venue(struct ct_venues *venues, const char *path, bool create,
                     struct ct_error *error)
{
    int code = ct_venue_open(&venues->items[venues->count], path, create, error);

    venues->count += code == 0;
    return code == -ENOENT && !create ? 0 : code;
}

static int add_defaults(struct ct_venues *venues, bool create, struct ct_error *error)
{
    char path[PATH_MAX];
    struct ct_error second;

    ct_venue_default(path);

    int code = add_venue(venues, path, create, error);

    if (!ct_venue_other_default(path))
        return code;

    /* Anybody can take a name in /tmp, which must not hide the processes in the other place. */
    int other = add_venue(venues, path, create, &second);

    if (code || other)
        ct_cli_warn("%s", other ? second.text : error->text);
    return other ? code : 0;
}

int ct_venues_open(struct ct_venues *venues, bool create, struct ct_error *error)
{
    struct ct_word setting = ct_word(getenv("CACTUS_TRACE_CONTROL"));
    char path[PATH_MAX];
    bool on = !ct_word_is(setting, "none");

    venues->count = 0;
    if (on && setting.length && !ct_parse_switch(setting, &on)) {
        snprintf(path, sizeof path, "%.*s", CT_WORD_FORMAT(setting));
        return add_venue(venues, path, create, error);
    }
    if (!on)
        return CT_FAIL(error, EINVAL, "CACTUS_TRACE_CONTROL is off, so no process can be found");
    return add_defaults(venues, create, error);
}

void ct_venues_close(struct ct_venues *venues)
{
    while (venues->count)
        ct_venue_close(&venues->items[--venues->count]);
}

void ct_contact_init(struct ct_contact *contact, int fd, pid_t pid)
{
    char path[32];

    *contact = (struct ct_contact){.fd = fd, .pid = pid};
    snprintf(path, sizeof path, "/proc/%d/comm", pid);
    ct_read_text(path, contact->answer.process.name, sizeof contact->answer.process.name);
}

bool ct_contact_knock(struct ct_contact *contact, const struct ct_venue *venue,
                      const struct ct_door *door)
{
    pid_t pid = door->pid;
    int fd = ct_door_knock(venue, door, &pid);

    if (fd == -ENOENT)
        return false;
    ct_contact_init(contact, CT_MAX(fd, -1), pid);
    if (fd < 0)
        ct_cli_warn("cannot connect to %s/%s: %s", venue->path, door->name, strerror(-fd));
    return true;
}

#define END_TEXT(field) ((field)[sizeof(field) - 1] = '\0')

int ct_contact_hear(struct ct_contact *contact)
{
    struct ct_answer *answer = &contact->answer;
    int whole = ct_remote_receive(contact->fd, &contact->incoming, sizeof *answer, &contact->got);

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

bool ct_contact_ask(struct ct_contact *contact, enum ct_verb verb, const char *text)
{
    struct ct_request request = {.head = ct_remote_head((int32_t)verb)};

    ct_text_set(request.text, sizeof request.text, text);
    return ct_remote_send(contact->fd, &request, sizeof request);
}

struct ct_label ct_contact_label(const struct ct_contact *contact)
{
    struct ct_label label;

    snprintf(label.text, sizeof label.text, "%s[%d]", contact->answer.process.name, contact->pid);
    return label;
}
