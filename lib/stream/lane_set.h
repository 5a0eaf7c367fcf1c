/* A family of allocator on a builder, such as "ranges 1", "ranges 2": declared when first needed.
 */
#ifndef CT_STREAM_LANE_SET_H
#define CT_STREAM_LANE_SET_H

#include "stream/stream_builder.h"

/* A zeroed struct is an empty set. */
struct ct_lane_set {
    struct ct_lane_allocator lanes;
    uint32_t *tracks; /* by lane */
    size_t count;
    size_t capacity;
};

/* The lowest free lane, or CT_NO_LANE. A new one joins the process of the track `thread`. */
uint32_t ct_lane_set_take(struct ct_lane_set *set, struct ct_stream_builder *builder,
                          uint32_t thread, enum ct_track_kind kind, const char *name,
                          uint64_t time);

void ct_lane_set_free(struct ct_lane_set *set); /* leaves it empty and usable */

#endif
