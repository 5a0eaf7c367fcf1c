/*
 * Drops events for an output whose queue is full, and keeps the stream valid by the rules of
 * event.h. A span is dropped whole or not at all, and each loss is counted in a CT_DROPPED event on
 * its track.
 *
 * While `full` is set, only the ends of spans and tracks that passed earlier get through. Their
 * number is bounded by what was open. A zeroed struct with `pass` set is ready.
 */
#pragma once

#include "stream/stream_state.h"

struct ct_drop_filter_track {
    /* Whether each open span was dropped, from the outermost one that was. */
    CT_SPAN_STACK(bool);
    uint32_t number;
    bool declared;     /* the output has had the track's CT_TRACK */
    bool info_pending; /* `info` has not been passed on yet */
    uint64_t declared_at;
    uint64_t lost_at;    /* the time of the first event in `lost` */
    struct ct_loss lost; /* not passed on yet */
    struct ct_track info;
};

struct ct_drop_filter {
    void (*pass)(const struct ct_event *event, void *context); /* gets the events that are kept */
    void *context;
    bool full;                     /* the caller sets it, and ct_drop_filter_resume() clears it */
    size_t tracks_in_dropped_span; /* how many tracks are inside a dropped span */
    struct ct_loss total;          /* dropped here, in this window */
    struct ct_drop_filter_track *tracks; /* by number */
    size_t count;
    /*
     * The output never learns of tracks that begin and end while it is full. The last of them is
     * kept here, to carry the losses of them all.
     */
    struct ct_drop_filter_track exited;
};

/* While it is idle it would change nothing, and the stream may bypass it. */
static inline bool ct_drop_filter_is_idle(const struct ct_drop_filter *filter)
{
    return !filter->full && !filter->tracks_in_dropped_span;
}

/* Before it gets events again: the output has the tracks of `state`. False if memory is short. */
bool ct_drop_filter_follow(struct ct_drop_filter *filter, const struct ct_stream_state *state);

/* Passes the event on, or drops and counts it. False if memory is short. */
bool ct_drop_filter_put(struct ct_drop_filter *filter, const struct ct_event *event);

/* Call when there is room again. Passes on the pending declarations and counts of losses. */
void ct_drop_filter_resume(struct ct_drop_filter *filter);

/* Frees its memory, and leaves it ready for a new window. */
void ct_drop_filter_reset(struct ct_drop_filter *filter);
