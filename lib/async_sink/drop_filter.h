/*
 * Thins a stream for an output that has no room, without breaking the model's rules: spans go whole
 * or not at all, and every loss is counted on its track. While the output is full, all that passes
 * is the ends of what passed before, which is bounded by what was open. A zeroed struct is idle.
 */
#ifndef CT_ASYNC_SINK_DROP_FILTER_H
#define CT_ASYNC_SINK_DROP_FILTER_H

#include <stddef.h>

#include "stream/event.h"

struct ct_drop_filter_track {
    bool *hidden; /* for each open span, from the outermost that was left out */
    size_t depth;
    size_t capacity;
    bool declared;     /* the output knows the track */
    bool info_pending; /* `info` has yet to reach it */
    uint64_t declared_at;
    uint64_t lost_at;
    struct ct_loss lost;
    struct ct_track info;
};

struct ct_drop_filter {
    void (*pass)(const struct ct_event *event, void *context);
    void *context;
    bool full;
    size_t tracks_hiding; /* tracks with a span open that was left out */
    struct ct_loss total;
    struct ct_drop_filter_track *tracks;
    size_t count;
    /* The last track that came and went while the output was full, with the losses of them all. */
    struct ct_drop_filter_track exited;
    uint32_t exited_number;
};

/* While it is idle, only CT_TRACK and CT_TRACK_END need to go through ct_drop_filter_put(). */
static inline bool ct_drop_filter_is_idle(const struct ct_drop_filter *filter)
{
    return !filter->full && !filter->tracks_hiding;
}

/* Passes the event on, or not. False if memory is short. */
bool ct_drop_filter_put(struct ct_drop_filter *filter, const struct ct_event *event);

/* There is room again: passes on the tracks that were info_pending back, and the losses. */
void ct_drop_filter_resume(struct ct_drop_filter *filter);

void ct_drop_filter_clear(struct ct_drop_filter *filter); /* for a new window */
void ct_drop_filter_free(struct ct_drop_filter *filter);

#endif
