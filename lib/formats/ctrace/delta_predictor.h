/* A loop takes about as long between two steps as it did the last time, so that is the guess. */
#ifndef CT_FORMATS_CTRACE_DELTA_PREDICTOR_H
#define CT_FORMATS_CTRACE_DELTA_PREDICTOR_H

#include "formats/ctrace/varint.h"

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

/* All short guesses act alike, and the store would hold up the loads of the next event. */
CT_INLINE void ct_pace_learn(uint64_t *guess, uint64_t gap)
{
    if (CT_UNLIKELY((*guess | gap) >= CT_PACE_GUESS_MIN))
        *guess = gap;
}

CT_INLINE uint8_t *ct_store_gap(uint8_t *out, uint64_t *guess, uint64_t gap)
{
    uint64_t last = *guess;

    ct_pace_learn(guess, gap);
    if (CT_UNLIKELY(last >= CT_PACE_GUESS_MIN))
        return ct_store_int(out, (int64_t)(gap - last));
    return ct_store_uint(out, gap);
}

/* The caller then makes it the guess. */
CT_INLINE uint64_t ct_take_gap(struct ct_bytes *in, uint64_t guess)
{
    return guess < CT_PACE_GUESS_MIN ? ct_take_uint(in) : guess + (uint64_t)ct_take_int(in);
}

#endif
