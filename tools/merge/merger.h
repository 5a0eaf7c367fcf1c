/*
 * Makes one stream of many: stored inputs, which it reads, and live ones, which are written to it.
 *
 * Tracks are numbered anew. Processes keep their ids, except that of two different ones with the
 * same id, the later gets a multiple of CT_PID_STEP added. Flow markers come out in time
 * sorter, so that sinks match flows across processes. One thread at a time calls all of this.
 *
 * For live use: start the sink; add an input for each peer; write to those as data comes; call
 * ct_merger_advance() after each round, and every so often; at last finish, and stop the sink.
 */
#ifndef CT_MERGE_MERGER_H
#define CT_MERGE_MERGER_H

#include "input/input.h"

#define CT_PID_STEP 10000000

/* Past this many waiting bytes, nobody is waited for. */
#define CT_MERGER_BACKLOG_MAX (64 * CT_MIB)

struct ct_merger;

/*
 * `out` stays the caller's, and only gets writes. `window` is what it was started with; an event
 * from before that is moved to its start. NULL if memory is short.
 */
struct ct_merger *ct_merger_new(struct ct_sink *out, const struct ct_window *window);

/* Also frees the live inputs that are still open. */
void ct_merger_free(struct ct_merger *merger);

/* How an input's times become the merged stream's. */
struct ct_time_shift {
    int64_t alignment;  /* between the two monotonic clocks, by the wall clock */
    int64_t correction; /* of the input's wall clock */
};

/* The input stays the caller's, and must last until the merger is freed. */
int ct_merger_add_stored(struct ct_merger *merger, struct ct_input *input,
                         struct ct_time_shift shift, struct ct_error *error);

/*
 * A sink that takes any number of windows on the merger's own clock, and holds the others back
 * except between them. Close it when the peer has gone: what it was given still comes out,
 * with open spans cut. NULL if memory is short.
 */
struct ct_sink *ct_merger_add_live(struct ct_merger *merger);

/*
 * Writes out all that can be put in sorter. A live input that has fallen silent is not waited for
 * up to the time `overdue`, such as a second ago. Should flow markers from before then still come,
 * they become instants, so that no time is falsified.
 */
int ct_merger_advance(struct ct_merger *merger, uint64_t overdue, struct ct_error *error);

/* For stored inputs: writes out some events. 1 if there may be more, 0 at the end, or an error. */
int ct_merger_step(struct ct_merger *merger, struct ct_error *error);

/* Closes the live inputs that are still open, and writes out all that is left. */
int ct_merger_finish(struct ct_merger *merger, struct ct_error *error);

/* The time to stop the sink at: the latest that an input has ended. */
uint64_t ct_merger_end(const struct ct_merger *merger);

/* How many flow markers came too late, and became instants. */
uint64_t ct_merger_late_markers(const struct ct_merger *merger);

/* If set, is reported of each process that got another id. */
void ct_merger_on_new_pid(struct ct_merger *merger,
                          void (*on_new_pid)(const struct ct_process *process, int32_t new_pid));

#endif
