/* Greedy lane packing: always the lowest number that is free. A zeroed struct has none in use. */
#ifndef CT_STREAM_LANE_ALLOCATOR_H
#define CT_STREAM_LANE_ALLOCATOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CT_NO_LANE UINT32_MAX

struct ct_lanes {
    uint64_t *taken;
    size_t words;
};

/* CT_NO_LANE if all below `limit` are taken, or memory is short. */
uint32_t ct_lanes_take(struct ct_lanes *lanes, uint32_t limit);

/* Takes a lane that was in use before; false if it is again. */
bool ct_lanes_retake(struct ct_lanes *lanes, uint32_t lane);

void ct_lanes_release(struct ct_lanes *lanes, uint32_t lane);
void ct_lanes_free(struct ct_lanes *lanes); /* leaves it empty and usable */

#endif
