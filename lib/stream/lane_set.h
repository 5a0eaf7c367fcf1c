/* Numbered lanes, such as "ranges 1" and "ranges 2". Each is declared when it is first needed. */
#pragma once

#include "stream/stream_builder.h"

/* A zeroed struct is an empty set. */
struct ct_lane_set {
    struct ct_lane_allocator lanes;
    uint32_t *tracks; /* the track number of each lane */
    size_t count;
    size_t capacity;
};

/*
 * Takes the lowest free lane, or returns CT_NO_LANE. A new lane belongs to the same process as the
 * track `thread`. Release it with ct_lane_allocator_release().
 */
uint32_t ct_lane_set_take(struct ct_lane_set *set, struct ct_stream_builder *builder,
                          uint32_t thread, enum ct_track_kind kind, const char *name,
                          uint64_t time);

void ct_lane_set_free(struct ct_lane_set *set); /* leaves it empty and usable */
