/*
 * Subscribes to every process that matches a filter, and reads their events. It connects to the
 * processes that are running, and listens on a socket of its own for those that start later.
 */
#pragma once

#include "live/process_filter.h"
#include "live/socket_dirs.h"
#include "live/subscription.h"

/* If a handler fails, so does the call on the set that it came from. */
struct ct_subscription_handlers {
    /* Sets subscription->sink, which must take any number of windows. The set closes it. */
    int (*on_add)(void *context, struct ct_subscription *subscription, struct ct_error *error);
    /* If set, is called once that sink is closed. */
    int (*on_remove)(void *context, struct ct_subscription *subscription, struct ct_error *error);
    /* If set, is called at the end for each process that was wanted, and never answered. */
    int (*on_silence)(void *context, const struct ct_process *process, struct ct_error *error);
    void *context;
    bool verbose; /* print a line for each process that joins */
};

struct ct_subscription_set {
    struct ct_subscription *first; /* the list includes connections that have no sink yet */
    size_t sink_count;             /* how many in the list have a sink */
    uint64_t stream_count;         /* how many of the removed ones had begun their stream */
    uint64_t silent_count;         /* and how many never answered */
    /* The rest is private. */
    struct ct_subscription_handlers handlers;
    struct ct_process_filter *filter;
    const struct ct_socket_dirs *dirs;
    struct ct_socket_entry entries[CT_SOCKET_DIRS_MAX];
    int listeners[CT_SOCKET_DIRS_MAX];
    uint64_t polled_at, accept_paused_until;
    struct pollfd *fds;
    size_t fd_capacity;
};

/* `dirs` and `filter` must outlive the set. Close the set after a failure too. */
int ct_subscription_set_open(struct ct_subscription_set *set, const struct ct_socket_dirs *dirs,
                             struct ct_process_filter *filter,
                             struct ct_subscription_handlers handlers, struct ct_error *error);

/* Waits briefly for the processes or for the caller's `poll_set`, and handles what has arrived. */
int ct_subscription_set_poll(struct ct_subscription_set *set, const struct ct_poll_set *poll_set,
                             struct ct_error *error);

/* The `overdue` for ct_merger_advance() after a poll: only stalled processes are not waited for. */
uint64_t ct_subscription_set_overdue(const struct ct_subscription_set *set);

/* Stops listening, and ends every subscription. Keep polling until `sink_count` is 0. */
void ct_subscription_set_end_all(struct ct_subscription_set *set);

/* Removes the subscriptions that are left, without waiting. Returns on_remove's first failure. */
int ct_subscription_set_close(struct ct_subscription_set *set, struct ct_error *error);
