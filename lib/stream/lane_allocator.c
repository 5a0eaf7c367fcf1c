#include "stream/lane_allocator.h"

#include "base/alloc.h"

static uint64_t bit(uint32_t lane)
{
    return UINT64_C(1) << (lane % 64);
}

uint32_t ct_lane_allocator_take(struct ct_lane_allocator *lanes, uint32_t limit)
{
    uint32_t word = 0;

    while (word < lanes->words && lanes->taken[word] == UINT64_MAX)
        word++;
    if (!CT_RESERVE(lanes->taken, lanes->words, word + 1))
        return CT_NO_LANE;

    uint32_t lane = word * 64 + (uint32_t)__builtin_ctzll(~lanes->taken[word]);

    if (lane >= limit)
        return CT_NO_LANE;
    lanes->taken[word] |= bit(lane);
    return lane;
}

bool ct_lane_allocator_retake(struct ct_lane_allocator *lanes, uint32_t lane)
{
    if (lane / 64 >= lanes->words || (lanes->taken[lane / 64] & bit(lane)))
        return false;
    lanes->taken[lane / 64] |= bit(lane);
    return true;
}

void ct_lane_allocator_release(struct ct_lane_allocator *lanes, uint32_t lane)
{
    if (lane / 64 < lanes->words)
        lanes->taken[lane / 64] &= ~bit(lane);
}

void ct_lane_allocator_free(struct ct_lane_allocator *lanes)
{
    ct_free(lanes->taken);
    *lanes = (struct ct_lane_allocator){0};
}
