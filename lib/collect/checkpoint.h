/*
 * The checkpoint in a black box: what the drain knew at its last commit, beyond what the history's
 * events say. From it, `recover` reads on in the rings as the drain would have.
 *
 * It is a struct ct_checkpoint, and then an array of each of the other three. Their layout may
 * never change. Addresses are those of the dead process.
 */
#pragma once

#include "collect/drain_state.h"

struct ct_checkpoint {
    uint64_t sequence; /* of the last chunk that it covers */
    uint64_t floor;
    uint64_t budgets_checked_until;
    struct ct_clock_sample clock; /* the latest reading */
    uint64_t rate;                /* as in struct ct_timebase */
    uint32_t opened_at_init;
    uint32_t ring_count, span_count, fiber_count;
};

enum ct_saved_ring_flag {
    CT_SAVED_FINISHED = 1 << 0, /* it has been read to its end, so the rest is not set */
    CT_SAVED_FIBER_HAD_LOSS = 1 << 1,
    CT_SAVED_KNOWS_FIBERS = 1 << 2,
};

/* A ring and its struct ct_ring_reader. A ring that has none is read from its tail. */
struct ct_saved_ring {
    uint64_t address;
    uint32_t generation; /* if the ring has another, this entry is stale */
    uint32_t flags;
    uint64_t at;
    uint32_t thread, track;
    uint64_t fiber;
    struct ct_loss full_reported, nested_reported;
};

/* A struct ct_open_span. Those of one track are together, outermost first. */
struct ct_saved_span {
    uint64_t caller;
    uint32_t id;
    uint16_t track;
    uint16_t flags;
};

struct ct_saved_fiber {
    uint64_t id;
    uint64_t loss_count;
    uint64_t track;
};

_Static_assert(sizeof(struct ct_checkpoint) == 64 && sizeof(struct ct_saved_ring) == 72 &&
                   sizeof(struct ct_saved_span) == 16 && sizeof(struct ct_saved_fiber) == 24,
               "the layout in a black box");

/* Makes room in the black box. */
int ct_checkpoint_writer_new(struct ct_checkpoint_writer **result, struct ct_error *error);
void ct_checkpoint_writer_free(struct ct_checkpoint_writer *writer);

/* Replaces the black box's checkpoint, in one step. */
void ct_checkpoint_save(const struct ct_drain *drain);
