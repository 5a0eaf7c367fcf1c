/*
 * The flight recorder's history: the latest events of a window, kept in memory as .ctrace blocks.
 * The oldest blocks are evicted as new ones come. It can be replayed while it grows.
 */
#pragma once

#include "stream/stream_state.h"

struct ct_history;

/* Keeps at most `size` bytes, and about `span` ns unless that is 0. NULL if memory is short. */
struct ct_history *ct_history_new(uint64_t span, size_t size);
void ct_history_free(struct ct_history *history);

/* Empties it, for a new window. */
void ct_history_start(struct ct_history *history, const struct ct_window *window);

/*
 * Returns how many of the events it added, or -ENOMEM. It adds fewer than `count` if it would have
 * to evict a block that the replay has not read; call ct_history_next() then.
 */
ptrdiff_t ct_history_add(struct ct_history *history, const struct ct_event *events, size_t count);

/* While it is pinned, blocks are evicted only to make room, and not for their age. */
void ct_history_pin(struct ct_history *history, bool pinned);

/* Whether it is pinned, and half of its size has been added since. */
bool ct_history_is_half_full(const struct ct_history *history);

/* Whether it has ever had to evict a block that was younger than `span`. */
bool ct_history_was_truncated(const struct ct_history *history);

/*
 * Starts a replay at the oldest event. Sets `window` to start there, and `state` to the tracks and
 * open spans at that point. False if memory is short.
 */
bool ct_history_rewind(struct ct_history *history, struct ct_window *window,
                       struct ct_stream_state *state);

/*
 * Points `events` at the replay's next events, which are valid until the next call, and returns
 * their number. At 0 the replay has caught up, and is over.
 */
size_t ct_history_next(struct ct_history *history, const struct ct_event **events);

void ct_history_end_replay(struct ct_history *history);
