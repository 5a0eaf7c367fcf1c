/* Products of two 64-bit numbers, without the 128-bit type that 32-bit targets lack. */
#pragma once

#include <stdbool.h>

#include "base/compiler.h"

struct ct_wide {
    uint64_t high, low;
};

CT_INLINE struct ct_wide ct_multiply(uint64_t a, uint64_t b)
{
#ifdef __SIZEOF_INT128__
    return (struct ct_wide){(uint64_t)((ct_u128)a * b >> 64), a * b};
#else
    const uint64_t a_low = (uint32_t)a, b_low = (uint32_t)b;
    const uint64_t first = (a >> 32) * b_low + (a_low * b_low >> 32);
    const uint64_t second = a_low * (b >> 32) + (uint32_t)first;

    return (struct ct_wide){(a >> 32) * (b >> 32) + (first >> 32) + (second >> 32), a * b};
#endif
}

/* a * b >> shift, for a shift below 128. UINT64_MAX if that does not fit. */
static inline uint64_t ct_multiply_shift(uint64_t a, uint64_t b, unsigned shift)
{
    const struct ct_wide product = ct_multiply(a, b);

    if (shift >= 64)
        return product.high >> (shift - 64);
    if (product.high >> shift)
        return UINT64_MAX;
    return product.high << 1 << (63 - shift) | product.low >> shift;
}

/* a * b / divisor, rounded down. UINT64_MAX if that does not fit. */
static inline uint64_t ct_multiply_divide(uint64_t a, uint64_t b, uint64_t divisor)
{
    struct ct_wide rest = ct_multiply(a, b);

    if (rest.high >= divisor)
        return UINT64_MAX;

    /* Long division: the quotient's bits enter `low` as the dividend's leave it. */
    for (int i = 0; i < 64; i++) {
        const bool carry = rest.high >> 63;

        rest = (struct ct_wide){rest.high << 1 | rest.low >> 63, rest.low << 1};
        if (carry || rest.high >= divisor)
            rest = (struct ct_wide){rest.high - divisor, rest.low | 1};
    }
    return rest.low;
}
