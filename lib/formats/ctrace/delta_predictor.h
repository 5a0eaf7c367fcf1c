/*
 * Predicts the gap in time between two events, so that only the error need be stored. A loop takes
 * about as long between the same two steps each time, so the guess is the gap when they last met.
 */
#pragma once

#include "formats/ctrace/varint.h"

#define CT_PREDICTOR_SLOTS 256
#define CT_PREDICTION_MIN 1024 /* ns; with a smaller guess, the gap itself is stored */

/* Zeroed for each block. */
struct ct_delta_predictor {
    uint64_t gaps[CT_PREDICTOR_SLOTS];
    uint32_t step; /* of the last event */
};

CT_INLINE uint64_t *ct_delta_predictor_slot(struct ct_delta_predictor *predictor,
                                            uint32_t last_step, uint32_t step)
{
    return &predictor->gaps[(16 * last_step + step) % CT_PREDICTOR_SLOTS];
}

/*
 * Makes `gap` the new guess. If both are below CT_PREDICTION_MIN they have the same effect, and the
 * store is skipped, since it would delay the loads for the next event.
 */
CT_INLINE void ct_delta_predictor_update(uint64_t *guess, uint64_t gap)
{
    if (CT_UNLIKELY((*guess | gap) >= CT_PREDICTION_MIN))
        *guess = gap;
}

/* Also updates the guess. */
CT_INLINE uint8_t *ct_store_gap(uint8_t *out, uint64_t *guess, uint64_t gap)
{
    uint64_t last = *guess;

    ct_delta_predictor_update(guess, gap);
    if (CT_UNLIKELY(last >= CT_PREDICTION_MIN))
        return ct_store_int(out, (int64_t)(gap - last));
    return ct_store_uint(out, gap);
}

/* Does not update the guess: the caller does, once it has accepted the event. */
CT_INLINE uint64_t ct_read_gap(struct ct_byte_reader *in, uint64_t guess)
{
    return guess < CT_PREDICTION_MIN ? ct_read_uint(in) : guess + (uint64_t)ct_read_int(in);
}
