/*
 * Merges streams into one: stored inputs, which it reads, and live ones, which are written to it.
 *
 * Tracks are numbered anew, and pids are made unique (see pid_map.h). Flow markers come out in time
 * order, so that sinks can match flows across processes. One thread at a time calls all of this.
 *
 * For live use: start the sink, and add an input for each peer. Write to those as data comes, and
 * call ct_merger_advance() after each round and on a timer. At the end, call ct_merger_finish() and
 * stop the sink.
 */
#pragma once

#include "input/input.h"
#include "merge/pid_map.h"

/* Once live inputs have this many bytes queued, the merger stops waiting for a silent one. */
#define CT_MERGER_BACKLOG_MAX (64 * CT_MIB)

struct ct_merger;

/*
 * `out` stays the caller's, and only gets writes. `window` is what it was started with; an event
 * from before that is moved to its start. `on_new_pid` may be NULL. Gives NULL if memory is short.
 */
struct ct_merger *ct_merger_new(struct ct_sink *out, const struct ct_window *window,
                                ct_new_pid_handler *on_new_pid);

/* Also frees the live inputs that are still open. */
void ct_merger_free(struct ct_merger *merger);

/* The two amounts, in ns, that are added to an input's times. */
struct ct_time_shift {
    int64_t alignment;  /* from its monotonic clock to the merged one, by the wall clock */
    int64_t correction; /* from --offset, for an error in its wall clock */
};

/* The input stays the caller's. */
bool ct_merger_add_stored(struct ct_merger *merger, struct ct_input *input,
                          struct ct_time_shift shift);

/*
 * A sink that takes any number of windows, to whose times `shift` is added. The other inputs wait
 * for it, except between its windows. Close it when the peer has gone: its queued events still come
 * out, with open spans cut. NULL if memory is short.
 */
struct ct_sink *ct_merger_add_live(struct ct_merger *merger, int64_t shift);

/*
 * Writes out all that can be put in order. A silent live input is taken to have no events before
 * `overdue`, such as a second ago. If it then does send flow markers from before that time, they
 * become instants, since they could be put in order only by changing their times.
 */
int ct_merger_advance(struct ct_merger *merger, uint64_t overdue, struct ct_error *error);

/* For stored inputs: writes out some events. 1 if there may be more, 0 at the end, or an error. */
int ct_merger_step(struct ct_merger *merger, struct ct_error *error);

/* Closes the live inputs that are still open, and writes out all that is left. */
int ct_merger_finish(struct ct_merger *merger, struct ct_error *error);

struct ct_merger_totals {
    uint64_t end;          /* the time to stop the sink at: the latest that an input has ended */
    uint64_t late_markers; /* flow markers that came too late, and became instants */
};

struct ct_merger_totals ct_merger_totals(const struct ct_merger *merger);
