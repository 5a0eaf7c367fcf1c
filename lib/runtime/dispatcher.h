/*
 * Decides what is recorded and who gets it. Once the drain thread runs, only it may call these.
 *
 * The program's own outputs get events while tracing is switched on. A guest, such as a subscriber
 * on the control socket, gets them for as long as it is there, and keeps the gates open. The log
 * printer always gets them.
 */
#ifndef CT_RUNTIME_DISPATCHER_H
#define CT_RUNTIME_DISPATCHER_H

#include "collect/drain.h"
#include "runtime/settings.h"

enum ct_destination_role {
    CT_ROLE_OUTPUT,
    CT_ROLE_SUBSCRIBER,
    CT_ROLE_PRINTER
};

struct ct_destination {
    struct ct_sink *sink;
    enum ct_destination_role role;
    bool connected;
};

struct ct_dispatcher {
    struct ct_sink sink; /* the drain's: hands each batch to the connected lines */
    struct ct_drain *drain;
    struct ct_destination *lines;
    size_t line_count;
    size_t line_capacity;
    enum ct_clock_choice clock;
    uint64_t clock_checked;
    int32_t print_level;
    bool on;        /* as the user has switched it */
    bool recording; /* the gates are open */
    bool settled;   /* init is over */
    struct ct_batch batch;
};

/* False if memory is short. */
bool ct_dispatcher_init(struct ct_dispatcher *dispatcher, const struct ct_settings *settings);
void ct_dispatcher_free(struct ct_dispatcher *dispatcher);

/* `sink` must not fail or wait long, so it is a async_sink's. It stays the caller's. */
bool ct_dispatcher_add(struct ct_dispatcher *dispatcher, struct ct_sink *sink,
                       enum ct_destination_role role);

/* Completes its window first. */
void ct_dispatcher_remove(struct ct_dispatcher *dispatcher, struct ct_sink *sink);

/* Also brings lines that were added into effect: ct_dispatcher_set(dispatcher, dispatcher->on). */
void ct_dispatcher_set(struct ct_dispatcher *dispatcher, bool on);

/* Completes every line's window, and closes every gate. */
void ct_dispatcher_stop(struct ct_dispatcher *dispatcher);

/* Call it often: moves to the vDSO clock if the kernel stops trusting the counter. */
void ct_dispatcher_watch_clock(struct ct_dispatcher *dispatcher);

/* For ct_async_sink_options: the drain waits for one output only while that costs no other its
 * data. */
bool ct_dispatcher_may_wait(void *dispatcher);

#endif
