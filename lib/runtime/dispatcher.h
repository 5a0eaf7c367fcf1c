/*
 * Opens and closes the gates and the drain's windows, and connects the destinations of its chunks.
 * Once the drain thread runs, only it may change a dispatcher.
 */
#pragma once

#include "async_sink/async_sink.h"
#include "collect/drain.h"
#include "runtime/settings.h"

enum ct_destination_role {
    CT_ROLE_OUTPUT,     /* gets events while tracing is switched on */
    CT_ROLE_SUBSCRIBER, /* always gets them, and keeps the gates open even while tracing is off */
    CT_ROLE_PRINTER,    /* always gets those that it needs to print log messages */
};

struct ct_destination {
    struct ct_chunk_sink *sink;
    struct ct_async_sink *output; /* that `sink` is, or leads to */
    enum ct_destination_role role;
    bool connected; /* its window is open */
};

struct ct_dispatcher {
    struct ct_fanout fanout; /* what the drain writes to */
    struct ct_drain *drain;
    struct ct_destination *destinations;
    size_t count;
    size_t capacity;
    size_t queue_bytes, chunk_bytes;
    enum ct_black_box_choice black_box; /* a named one keeps the gates open, as a subscriber does */
    enum ct_clock_choice clock;
    uint64_t clock_checked_at;
    int32_t print_level;
    bool on;        /* as the user has switched it */
    bool recording; /* the gates are open: it is on, or something keeps them so */
    bool past_init; /* ct_dispatcher_set() has been called */
};

/* For a zeroed struct. False if memory is short. */
bool ct_dispatcher_init(struct ct_dispatcher *dispatcher, const struct ct_settings *settings);
void ct_dispatcher_free(struct ct_dispatcher *dispatcher);

/* From any thread: the options for an async sink that is to be a destination. */
struct ct_async_sink_options ct_dispatcher_sink_options(struct ct_dispatcher *dispatcher,
                                                        const char *name);

/* Takes effect at the next ct_dispatcher_set(). It stays the caller's. False if memory is short. */
bool ct_dispatcher_add(struct ct_dispatcher *dispatcher, struct ct_chunk_sink *sink,
                       struct ct_async_sink *output, enum ct_destination_role role);

/* Completes the sink's window. The gates follow at the next ct_dispatcher_set(). */
void ct_dispatcher_remove(struct ct_dispatcher *dispatcher, const struct ct_chunk_sink *sink);

size_t ct_dispatcher_subscribers(const struct ct_dispatcher *dispatcher);

/* Switches tracing on or off, and connects or disconnects each destination to match. */
void ct_dispatcher_set(struct ct_dispatcher *dispatcher, bool on);

/* Whether tracing is on, and an output has failed. */
bool ct_dispatcher_has_failed_output(const struct ct_dispatcher *dispatcher);

/* Starts a new window for each such output. */
void ct_dispatcher_restart_failed(struct ct_dispatcher *dispatcher);

/* Closes every gate, completes every destination's window, and removes them all. */
void ct_dispatcher_stop(struct ct_dispatcher *dispatcher);

/* The process is about to die: marks that in every window, and completes them all. */
void ct_dispatcher_end_in_crash(struct ct_dispatcher *dispatcher, int32_t tid, const char *cause);

/* Call it often: moves to the vDSO clock if the kernel stops trusting the CPU's counter. */
void ct_dispatcher_watch_clock(struct ct_dispatcher *dispatcher);
