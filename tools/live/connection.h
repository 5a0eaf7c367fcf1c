/* Where the command looks for traced processes, and its connection to one. */
#ifndef CT_LIVE_CONNECTION_H
#define CT_LIVE_CONNECTION_H

#include "base/time.h"
#include "ipc/protocol.h"
#include "ipc/socket_dir.h"

/* A process that has not said who it is by then is taken to be stopped. */
#define CT_GREETING_PATIENCE (3 * CT_SECOND)

struct ct_venues {
    struct ct_venue items[2];
    size_t count;
};

/* The one that CACTUS_TRACE_CONTROL names, or the default ones. Unless created, none need exist. */
int ct_venues_open(struct ct_venues *venues, bool create, struct ct_error *error);
void ct_venues_close(struct ct_venues *venues);

struct ct_contact {
    int fd;                  /* -1 once it is over */
    pid_t pid;               /* as the user sees it */
    bool greeted;            /* until then, `answer` has only the system's name for the process */
    struct ct_answer answer; /* the latest */
    /* The rest is private. */
    size_t got;
    struct ct_answer incoming;
};

/* `pid` is 0 if it is not known. */
void ct_contact_init(struct ct_contact *contact, int fd, pid_t pid);

/* False if nobody is behind the door. If it cannot be reached, a warning says why. */
bool ct_contact_knock(struct ct_contact *contact, const struct ct_venue *venue,
                      const struct ct_door *door);

/* Like ct_remote_receive(), for the next answer. */
int ct_contact_hear(struct ct_contact *contact);

/* False if the process has gone. */
bool ct_contact_ask(struct ct_contact *contact, enum ct_verb verb, const char *text);

struct ct_label {
    char text[80];
};

/* "sensor[1234]", in raw bytes. */
struct ct_label ct_contact_label(const struct ct_contact *contact);

#endif
