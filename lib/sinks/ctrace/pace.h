/* A loop takes about as long between two steps as it did the last time, so that is the guess. */
#ifndef CT_SINKS_CTRACE_PACE_H
#define CT_SINKS_CTRACE_PACE_H

#include "sinks/ctrace/bytes.h"

#define CT_PACE_GUESSES 256
#define CT_PACE_GUESS_MIN 1024 /* a shorter gap is stored as it is */

/* Zeroed for each block. */
struct ct_pace {
    uint64_t gaps[CT_PACE_GUESSES];
    uint32_t step; /* of the last event */
};

CT_INLINE uint64_t *ct_pace_guess(struct ct_pace *pace, uint32_t last_step, uint32_t step)
{
    return &pace->gaps[(16 * last_step + step) % CT_PACE_GUESSES];
}

CT_INLINE uint8_t *ct_store_gap(uint8_t *out, uint64_t *guess, uint64_t gap)
{
    uint64_t last = *guess;

    *guess = gap;
    return last < CT_PACE_GUESS_MIN ? ct_store_uint(out, gap)
                                    : ct_store_int(out, (int64_t)(gap - last));
}

/* The caller then makes it the guess. */
CT_INLINE uint64_t ct_take_gap(struct ct_bytes *in, uint64_t guess)
{
    return guess < CT_PACE_GUESS_MIN ? ct_take_uint(in) : guess + (uint64_t)ct_take_int(in);
}

#endif
