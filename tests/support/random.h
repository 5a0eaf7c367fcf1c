/* A seeded generator (SplitMix64), so that a property test fails the same way every time. */
#pragma once

#include <stdint.h>

/* Any seed will do: struct ct_prng random = {.state = 1}; */
struct ct_prng {
    uint64_t state;
};

static inline uint64_t ct_prng_next(struct ct_prng *random)
{
    uint64_t bits = random->state += 0x9e3779b97f4a7c15;

    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

/* From 0 to limit - 1. */
static inline uint64_t ct_prng_below(struct ct_prng *random, uint64_t limit)
{
    return ct_prng_next(random) % limit;
}
