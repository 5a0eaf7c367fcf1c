/*
 * A stream's flow markers may be some microseconds out of sorter, and a flow can cross between
 * processes in less. This puts them in exact sorter, and says how much of the stream is settled.
 */
#ifndef CT_MERGE_MARKER_SORTER_H
#define CT_MERGE_MARKER_SORTER_H

#include "base/time.h"
#include "input/event_buffer.h"
#include "stream/kinds.h"

#define CT_DISORDER_MAX CT_MS

/* The kind of the event that marks, in a source's stream, where a window stops. */
#define CT_SOURCE_STOP CT_NO_KIND

/* A zeroed struct is ready. */
struct ct_marker_sorter {
    size_t seen; /* of the buffer's events */
    uint64_t latest_marker;
    uint64_t settled; /* no earlier marker will come */
    struct ct_event *aside;
    size_t aside_capacity;
};

static inline bool ct_is_marker(const struct ct_event *event)
{
    return ct_event_is(event, CT_FLOW_MARKER);
}

/*
 * Looks at what has been written to the buffer since the last call. Says how many of its first
 * events can go out, given that no marker before `overdue` is waited for.
 */
size_t ct_marker_sorter_sort(struct ct_marker_sorter *sorter, struct ct_event_buffer *buffer,
                             uint64_t overdue);

void ct_marker_sorter_free(struct ct_marker_sorter *sorter);

#endif
