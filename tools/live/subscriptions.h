/* Subscribes to the chosen processes, those that run and those that start, and reads their events.
 */
#ifndef CT_LIVE_SUBSCRIPTIONS_H
#define CT_LIVE_SUBSCRIPTIONS_H

#include "formats/ctrace/reader.h"
#include "live/process_filter.h"

struct ct_subscription {
    struct ct_connection contact;
    struct ct_sink *sink; /* NULL until it is admitted */
    void *data;           /* the host's */
    bool has_begun;       /* its stream has */
    uint64_t events;      /* a span counts once */
    uint64_t dropped;
    uint64_t events_shown; /* for board.c */
    struct ct_subscription *next;
    /* The rest is private. */
    struct ct_ctrace_reader *reader;
    uint64_t heard_at, progress;
    unsigned complaints;
    bool has_more, is_leaving;
};

/* Whom the fleet works for. A failure of either call ends the work. */
struct ct_subscription_handlers {
    /* Sets member->sink, which takes any number of windows, and which the fleet closes. */
    int (*admit)(void *context, struct ct_subscription *member, struct ct_error *error);
    /* If set, follows that close. */
    int (*part)(void *context, struct ct_subscription *member, struct ct_error *error);
    void *context;
    bool verbose; /* tell of each process that joins */
};

struct ct_subscriptions {
    struct ct_subscription *members; /* also those that are not admitted yet */
    size_t admitted;                 /* of those */
    uint64_t served;                 /* how many have begun a stream, ever */
    /* The rest is private. */
    struct ct_subscription_handlers host;
    struct ct_process_filter *choice;
    const struct ct_socket_dirs *venues;
    struct ct_socket_entry doors[2];
    int listeners[2];
    uint64_t polled_at, rest_until;
    struct pollfd *fds;
    size_t fd_capacity;
};

/* The venues and the choice stay the caller's. Close it after a failure too. */
int ct_subscriptions_open(struct ct_subscriptions *fleet, const struct ct_socket_dirs *venues,
                          struct ct_process_filter *choice, struct ct_subscription_handlers host,
                          struct ct_error *error);

/* Waits a short while at most, also for `interest`, and passes on what has come. */
int ct_subscriptions_poll(struct ct_subscriptions *fleet, const struct ct_poll_set *interest,
                          struct ct_error *error);

/* For ct_merger_advance() after a round: only a process that has stalled is not waited for. */
uint64_t ct_subscriptions_overdue(const struct ct_subscriptions *fleet);

/* Asks it to complete its stream. It parts in a later round. */
void ct_subscription_end(struct ct_subscription *member);

/* Admits no more, and dismisses all. Go on with rounds until none is left. */
void ct_subscriptions_end_all(struct ct_subscriptions *fleet);

/* Hangs up on those that are left, and has them part. Gives the host's first failure. */
int ct_subscriptions_close(struct ct_subscriptions *fleet, struct ct_error *error);

/* Between fleet.c and stream.c: passes on some of the stream. 1 if it is over. */
int ct_subscription_read(struct ct_subscription *member, struct ct_error *error);

#endif
