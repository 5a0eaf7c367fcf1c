/* The drain's table of fibers. fibers.h keeps it up to date. */
#pragma once

#include "base/hash_table.h"

struct ct_fiber {
    struct ct_ring_reader *runner; /* NULL while it is suspended */
    uint64_t loss_count;           /* as of its last entry */
    uint32_t name;
    uint32_t lane;
    uint32_t track;
};

struct ct_last_lane {
    uint64_t id;
    uint32_t name;
    uint32_t lane;
};

struct ct_fibers {
    struct ct_hash_table live;           /* by id: running, or suspended inside a span */
    struct ct_hash_table lane_sets;      /* by name */
    struct ct_last_lane last_lanes[256]; /* by a hash of the id: a cache of released lanes */
};
