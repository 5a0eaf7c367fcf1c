#include "stream/lane_allocator.h"

#include "base/alloc.h"

static uint64_t bit(uint32_t lane)
{
    return UINT64_C(1) << (lane % 64);
}

uint32_t ct_lanes_take(struct ct_lanes *lanes, uint32_t limit)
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

bool ct_lanes_retake(struct ct_lanes *lanes, uint32_t lane)
{
    if (lane / 64 >= lanes->words || (lanes->taken[lane / 64] & bit(lane)))
        return false;
    lanes->taken[lane / 64] |= bit(lane);
    return true;
}

void ct_lanes_release(struct ct_lanes *lanes, uint32_t lane)
{
    if (lane / 64 < lanes->words)
        lanes->taken[lane / 64] &= ~bit(lane);
}

void ct_lanes_free(struct ct_lanes *lanes)
{
    ct_free(lanes->taken);
    *lanes = (struct ct_lanes){0};
}
