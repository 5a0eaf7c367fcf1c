/*
 * Allocates small numbers, for lanes and tracks: always the lowest that is free. A zeroed struct
 * has none in use.
 */
#ifndef CT_STREAM_LANE_ALLOCATOR_H
#define CT_STREAM_LANE_ALLOCATOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CT_NO_LANE UINT32_MAX

struct ct_lane_allocator {
    uint64_t *taken; /* a bitmap */
    size_t words;
};

/* CT_NO_LANE if all below `limit` are taken, or memory is short. */
uint32_t ct_lane_allocator_take(struct ct_lane_allocator *allocator, uint32_t limit);

/* Takes one particular lane, which has been taken before. False if it is in use. */
bool ct_lane_allocator_retake(struct ct_lane_allocator *allocator, uint32_t lane);

void ct_lane_allocator_release(struct ct_lane_allocator *allocator, uint32_t lane);
void ct_lane_allocator_free(struct ct_lane_allocator *allocator); /* leaves it empty and usable */

#endif
