/*
 * Puts one stream's flow markers in exact time order. They may be some microseconds out of order,
 * and a flow can pass from one process to another in less than that.
 */
#ifndef CT_MERGE_MARKER_SORTER_H
#define CT_MERGE_MARKER_SORTER_H

#include "base/time.h"
#include "input/event_buffer.h"
#include "stream/kinds.h"

#define CT_DISORDER_MAX CT_MS /* how far out of order a marker may be */

/* The kind of the event that marks, in a source's stream, where a window stops. */
#define CT_SOURCE_STOP CT_NO_KIND

/* A zeroed struct is ready. Its owner frees `aside`. */
struct ct_marker_sorter {
    size_t seen; /* how many of the buffer's events are sorted */
    uint64_t latest_marker;
    uint64_t settled;       /* no marker before this time is still to come */
    struct ct_event *aside; /* room for the events that a marker overtakes */
    size_t aside_capacity;
};

static inline bool ct_is_marker(const struct ct_event *event)
{
    return ct_event_is(event, CT_FLOW_MARKER);
}

/*
 * Sorts in the events that were added to the buffer since the last call. Returns how many of its
 * first events no marker can still overtake, if those from before `overdue` are not waited for.
 */
size_t ct_marker_sorter_sort(struct ct_marker_sorter *sorter, struct ct_event_buffer *buffer,
                             uint64_t overdue);

#endif
