/*
 * Copies the rings of a black box so that a drain here can read them: each copy ends before the
 * first record that does not check out, and its records hold the addresses of sites here.
 */
#pragma once

#include "recovery/box_contents.h"

struct ct_ring_copy {
    struct ct_ring *ring;              /* its tail is where to start, and `seen` is set */
    const struct ct_saved_ring *saved; /* its entry in the checkpoint, or NULL */
    uint64_t address, next_address;    /* in the dead process */
};

struct ct_ring_copies {
    struct ct_ring_copy *items; /* one that has a `previous` belongs to that one's thread */
    size_t count;
    uint64_t last_tick; /* of all their records, and of the checkpoint */
};

/* Their memory is the box's. */
struct ct_ring_copies ct_ring_copies_read(struct ct_box_contents *box);
