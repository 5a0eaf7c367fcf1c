/* The recent history of a window, kept as .ctrace blocks. It can be replayed while it grows. */
#ifndef CT_FLIGHT_RECORDER_HISTORY_H
#define CT_FLIGHT_RECORDER_HISTORY_H

#include "stream/stream_state.h"

struct ct_history;

/* At most `size` bytes, and unless `span` is 0 little more than that many ns. NULL for no memory.
 */
struct ct_history *ct_history_new(uint64_t span, size_t size);
void ct_history_free(struct ct_history *history);

/* Forgets everything. */
void ct_history_start(struct ct_history *history, const struct ct_window *window);

/* How many it took, or -ENOMEM. Fewer than `count` means that a replay must move on first. */
ptrdiff_t ct_history_add(struct ct_history *history, const struct ct_event *events, size_t count);

/* While pinned, only want of room makes it forget. */
void ct_history_pin(struct ct_history *history, bool pinned);

/* Whether half of its room has been filled since it was pinned. */
bool ct_history_is_half_full(const struct ct_history *history);

/* Whether want of room has made it forget within its span. */
bool ct_history_was_truncated(const struct ct_history *history);

/*
 * Starts a replay at the oldest event. Gives the window that would begin there, and fills `state`
 * with how things stood. False if memory is short.
 */
bool ct_history_rewind(struct ct_history *history, struct ct_window *window,
                       struct ct_stream_state *state);

/* The replay's next events, until the next call. At 0 it has reached the present, and is over. */
size_t ct_history_next(struct ct_history *history, const struct ct_event **events);

void ct_history_end_replay(struct ct_history *history);

#endif
