/* Subscribes to the chosen processes, those that run and those that start, and reads their events.
 */
#ifndef CT_LIVE_SUBSCRIPTION_SET_H
#define CT_LIVE_SUBSCRIPTION_SET_H

#include "formats/ctrace/reader.h"
#include "live/process_filter.h"

struct ct_subscription {
    struct ct_connection connection;
    struct ct_sink *sink; /* NULL until it is admitted */
    void *data;           /* the host's */
    bool has_begun;       /* its stream has */
    uint64_t events;      /* a span counts once */
    uint64_t dropped;
    uint64_t events_shown; /* for board.c */
    struct ct_subscription *next;
    /* The rest is private. */
    struct ct_ctrace_reader *reader;
    uint64_t last_input_at, progress;
    unsigned warnings;
    bool has_more, is_ending;
};

/* Whom the fleet works for. A failure of either call ends the work. */
struct ct_subscription_handlers {
    /* Sets member->sink, which takes any number of windows, and which the fleet closes. */
    int (*on_add)(void *context, struct ct_subscription *subscription, struct ct_error *error);
    /* If set, follows that close. */
    int (*on_remove)(void *context, struct ct_subscription *subscription, struct ct_error *error);
    void *context;
    bool verbose; /* tell of each process that joins */
};

struct ct_subscription_set {
    struct ct_subscription *first; /* also those that are not admitted yet */
    size_t sink_count;             /* of those */
    uint64_t stream_count;         /* how many have begun a stream, ever */
    /* The rest is private. */
    struct ct_subscription_handlers handlers;
    struct ct_process_filter *filter;
    const struct ct_socket_dirs *dirs;
    struct ct_socket_entry entries[2];
    int listeners[2];
    uint64_t polled_at, accept_paused_until;
    struct pollfd *fds;
    size_t fd_capacity;
};

/* The venues and the choice stay the caller's. Close it after a failure too. */
int ct_subscription_set_open(struct ct_subscription_set *set, const struct ct_socket_dirs *dirs,
                             struct ct_process_filter *filter,
                             struct ct_subscription_handlers handlers, struct ct_error *error);

/* Waits a short while at most, also for `interest`, and passes on what has come. */
int ct_subscription_set_poll(struct ct_subscription_set *set, const struct ct_poll_set *poll_set,
                             struct ct_error *error);

/* For ct_merger_advance() after a round: only a process that has stalled is not waited for. */
uint64_t ct_subscription_set_overdue(const struct ct_subscription_set *set);

/* Asks it to complete its stream. It parts in a later round. */
void ct_subscription_end(struct ct_subscription *subscription);

/* Admits no more, and dismisses all. Go on with rounds until none is left. */
void ct_subscription_set_end_all(struct ct_subscription_set *set);

/* Hangs up on those that are left, and has them part. Gives the host's first failure. */
int ct_subscription_set_close(struct ct_subscription_set *set, struct ct_error *error);

/* Between fleet.c and stream.c: passes on some of the stream. 1 if it is over. */
int ct_subscription_read(struct ct_subscription *subscription, struct ct_error *error);

#endif
