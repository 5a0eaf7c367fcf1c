/*
 * A gap sums up a run of records that a thread omitted, because its ring was full or their category
 * was muted. From it the drain learns how the nesting changed meanwhile, so that later ends still
 * close their own spans.
 */
#pragma once

#include "record/record_types.h"
#include "record/ring.h"

#define CT_RING_GAP_SCOPE_BITS 63

/* The drain leaves the fiber first, and then applies the ends, the phase and the begins. */
struct ct_ring_gap {
    struct ct_loss_counter lost;
    uint32_t ends;   /* of spans that began before the gap */
    uint32_t begins; /* of spans that are still open */
    bool left_fiber;
    bool has_phase;        /* a CACTUS_TRACE_NEXT replaced the innermost span */
    bool phase_was_lost;   /* here and in the next: lost, and not merely muted */
    bool begins_were_lost; /* any of them */
    uint32_t deep_scopes;  /* how many of the begins that have no bit below are scopes */
    uint64_t scopes;       /* a bit for each outer begin, the innermost lowest: 1 for a scope */
};

#define CT_RING_GAP_WORDS (1 + sizeof(struct ct_ring_gap) / sizeof(uint64_t))

/* Whether it leaves the nesting as it was. */
static inline bool ct_ring_gap_is_balanced(const struct ct_ring_gap *gap)
{
    return !gap->begins && !gap->ends && !gap->has_phase && !gap->left_fiber;
}

static inline void ct_ring_gap_add_begin(struct ct_ring_gap *gap, unsigned ended_by, bool lost)
{
    if (gap->begins < CT_RING_GAP_SCOPE_BITS)
        gap->scopes = gap->scopes << 1 | (ended_by == CT_BY_SCOPE);
    else
        gap->deep_scopes += ended_by == CT_BY_SCOPE;
    gap->begins += gap->begins < UINT32_MAX;
    gap->begins_were_lost |= lost;
}

static inline void ct_ring_gap_forget_begins(struct ct_ring_gap *gap)
{
    gap->scopes = gap->begins = gap->deep_scopes = 0;
}

/*
 * Applies an end to the gap's begins: a scope's closes the innermost scope, and CACTUS_TRACE_END
 * the innermost span if that was begun by hand. False if it belongs to a span from before the gap,
 * and so has to be recorded.
 */
static inline bool ct_ring_gap_absorb_end(struct ct_ring_gap *gap, unsigned ended_by)
{
    if (gap->begins == 0)
        return false;
    if (gap->begins > CT_RING_GAP_SCOPE_BITS) {
        /* The order of these is not known, but each end still takes a begin of its own sort. */
        if (ended_by == CT_BY_HAND) {
            gap->begins -= gap->begins - CT_RING_GAP_SCOPE_BITS > gap->deep_scopes;
            return true;
        }
        if (gap->deep_scopes) {
            gap->deep_scopes--;
            gap->begins--;
            return true;
        }
        gap->begins = CT_RING_GAP_SCOPE_BITS;
    }

    uint32_t closed = !(gap->scopes & 1);
    bool found = true;

    if (ended_by == CT_BY_SCOPE) {
        /* A scope's end also closes the spans begun by hand inside it. */
        found = gap->scopes != 0;
        closed = found ? (uint32_t)__builtin_ctzll(gap->scopes) + 1 : gap->begins;
    }
    gap->scopes >>= closed;
    gap->begins -= closed;
    return found;
}
