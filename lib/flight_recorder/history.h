/* The recent past of a window, kept as .ctrace blocks. It can be replayed while it grows. */
#ifndef CT_FLIGHT_RECORDER_HISTORY_H
#define CT_FLIGHT_RECORDER_HISTORY_H

#include "stream/stream_state.h"

struct ct_past;

/* At most `size` bytes, and unless `span` is 0 little more than that many ns. NULL for no memory.
 */
struct ct_past *ct_past_new(uint64_t span, size_t size);
void ct_past_free(struct ct_past *past);

/* Forgets everything. */
void ct_past_start(struct ct_past *past, const struct ct_window *window);

/* How many it took, or -ENOMEM. Fewer than `count` means that a replay must move on first. */
ptrdiff_t ct_past_add(struct ct_past *past, const struct ct_event *events, size_t count);

/* While pinned, only want of room makes it forget. */
void ct_past_pin(struct ct_past *past, bool pinned);

/* Whether half of its room has been filled since it was pinned. */
bool ct_past_is_crowded(const struct ct_past *past);

/* Whether want of room has made it forget within its span. */
bool ct_past_fell_short(const struct ct_past *past);

/*
 * Starts a replay at the oldest event. Gives the window that would begin there, and fills `scene`
 * with how things stood. False if memory is short.
 */
bool ct_past_rewind(struct ct_past *past, struct ct_window *window, struct ct_scene *scene);

/* The replay's next events, until the next call. At 0 it has reached the present, and is over. */
size_t ct_past_next(struct ct_past *past, const struct ct_event **events);

void ct_past_end_replay(struct ct_past *past);

#endif
