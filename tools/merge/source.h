/*
 * One input of a merger, stored or live. Its events gather in `incoming` and then move to
 * `current`, which the merger reads from `next` to `end`. On the way, flow markers are sorted: they
 * may be microseconds out of order, and a flow can pass between processes in less than that.
 */
#pragma once

#include "base/time.h"
#include "input/event_buffer.h"
#include "input/interface.h"
#include "stream/kinds.h"

#define CT_DISORDER_MAX CT_MS /* how far out of order a marker may be */

/* The kind of the event that marks, in a source's stream, where a window stops. */
#define CT_SOURCE_STOP CT_NO_KIND

struct ct_merge_source {
    struct ct_sink sink;     /* that a live source is written to */
    struct ct_input *stored; /* NULL for a live source */

    struct ct_event_buffer incoming, current;
    size_t sorted; /* how many of the incoming events */
    uint64_t latest_marker;
    uint64_t settled;       /* no marker before this time is still to come */
    struct ct_event *aside; /* room for the events that a marker overtakes */
    size_t aside_capacity;
    const struct ct_event *next, *end;
    bool in_window;  /* as of the last incoming event; also before the first window */
    bool closed;     /* nothing more will come in */
    uint64_t latest; /* when an open window stops if the source closes */
    /* The rest is the merger's. */
    uint64_t shift;           /* added to each time, to put it on the merged clock */
    int64_t alignment;        /* the part of `shift` that is not a correction */
    uint64_t serial;          /* of its window among all of the merger's; 0 until it has a track */
    uint64_t progress;        /* of its last PROGRESS, on the merged clock */
    uint64_t earliest_marker; /* no flow marker before this merged time is still to come */
    uint32_t *tracks;         /* by its own track number: the merged number plus 1, or 0 */
    size_t track_count;
};

/* NULL if memory is short. */
struct ct_merge_source *ct_merge_source_new(struct ct_input *stored);
void ct_merge_source_free(struct ct_merge_source *source);

/* Call it when `next` is at `end`. Returns 1 if there are events, 0 if not, or an error. */
int ct_merge_source_refill(struct ct_merge_source *source, uint64_t overdue,
                           struct ct_error *error);
