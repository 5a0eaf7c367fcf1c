/* Allocates numbers for lanes and tracks, always the lowest that is free. Zeroed, all are free. */
#pragma once

#include <stdint.h>

#include "base/alloc.h"

#define CT_NO_LANE UINT32_MAX

struct ct_lane_allocator {
    uint64_t *taken; /* a bitmap */
    size_t words;
};

static inline uint64_t ct_lane_bit(uint32_t lane)
{
    return UINT64_C(1) << (lane % 64);
}

/* CT_NO_LANE if all below `limit` are taken, or memory is short. */
static inline uint32_t ct_lane_allocator_take(struct ct_lane_allocator *allocator, uint32_t limit)
{
    uint32_t word = 0;

    while (word < allocator->words && allocator->taken[word] == UINT64_MAX)
        word++;
    if (!CT_RESERVE(allocator->taken, allocator->words, word + 1))
        return CT_NO_LANE;

    uint32_t lane = word * 64 + (uint32_t)__builtin_ctzll(~allocator->taken[word]);

    if (lane >= limit)
        return CT_NO_LANE;
    allocator->taken[word] |= ct_lane_bit(lane);
    return lane;
}

/* Takes one particular lane, which has been taken before. False if it is in use. */
static inline bool ct_lane_allocator_retake(struct ct_lane_allocator *allocator, uint32_t lane)
{
    if (lane / 64 >= allocator->words || (allocator->taken[lane / 64] & ct_lane_bit(lane)))
        return false;
    allocator->taken[lane / 64] |= ct_lane_bit(lane);
    return true;
}

static inline void ct_lane_allocator_release(struct ct_lane_allocator *allocator, uint32_t lane)
{
    if (lane / 64 < allocator->words)
        allocator->taken[lane / 64] &= ~ct_lane_bit(lane);
}

static inline void ct_lane_allocator_free(struct ct_lane_allocator *allocator)
{
    ct_free(allocator->taken);
    *allocator = (struct ct_lane_allocator){0};
}
