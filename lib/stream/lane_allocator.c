#include "stream/lane_allocator.h"

#include "base/alloc.h"

static uint64_t bit(uint32_t lane)
{
    return UINT64_C(1) << (lane % 64);
}

uint32_t ct_lane_allocator_take(struct ct_lane_allocator *allocator, uint32_t limit)
{
    uint32_t word = 0;

    while (word < allocator->words && allocator->taken[word] == UINT64_MAX)
        word++;
    if (!CT_RESERVE(allocator->taken, allocator->words, word + 1))
        return CT_NO_LANE;

    uint32_t lane = word * 64 + (uint32_t)__builtin_ctzll(~allocator->taken[word]);

    if (lane >= limit)
        return CT_NO_LANE;
    allocator->taken[word] |= bit(lane);
    return lane;
}

bool ct_lane_allocator_retake(struct ct_lane_allocator *allocator, uint32_t lane)
{
    if (lane / 64 >= allocator->words || (allocator->taken[lane / 64] & bit(lane)))
        return false;
    allocator->taken[lane / 64] |= bit(lane);
    return true;
}

void ct_lane_allocator_release(struct ct_lane_allocator *allocator, uint32_t lane)
{
    if (lane / 64 < allocator->words)
        allocator->taken[lane / 64] &= ~bit(lane);
}

void ct_lane_allocator_free(struct ct_lane_allocator *allocator)
{
    ct_free(allocator->taken);
    *allocator = (struct ct_lane_allocator){0};
}
