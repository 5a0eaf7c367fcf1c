/*
 * Predicts the gap in time between two events, so that only the error need be stored. A loop takes
 * about as long between the same two steps each time, so the guess is the gap when they last met.
 */
#pragma once

#include "chunk/varint.h"

#define CT_PREDICTOR_SLOTS 256
#define CT_PREDICTION_MIN 1024 /* ns; a shorter gap is stored as it is */

/* Zeroed for each chunk. */
struct ct_delta_predictor {
    uint64_t gaps[CT_PREDICTOR_SLOTS];
    uint32_t step; /* of the last event */
};

CT_INLINE uint64_t *ct_delta_predictor_slot(struct ct_delta_predictor *predictor,
                                            uint32_t last_step, uint32_t step)
{
    return &predictor->gaps[(16 * last_step + step) % CT_PREDICTOR_SLOTS];
}

/* A short gap does not touch the predictor, which keeps the drain's hot loop short. */
CT_INLINE uint8_t *ct_store_gap(uint8_t *out, struct ct_delta_predictor *predictor,
                                uint32_t last_step, uint32_t step, uint64_t gap)
{
    if (CT_LIKELY(gap < CT_PREDICTION_MIN))
        return ct_store_uint(out, gap);

    uint64_t *guess = ct_delta_predictor_slot(predictor, last_step, step);
    uint64_t error = gap - *guess;

    *guess = gap;
    return ct_store_uint(out, CT_PREDICTION_MIN + ct_zigzag((int64_t)error));
}

/* In version 1 of .ctrace, it is the guess that decides how the gap is stored. */
CT_INLINE uint64_t ct_read_gap(struct ct_byte_reader *in, uint64_t guess, bool is_version_1)
{
    uint64_t stored = ct_read_uint(in);

    if (CT_LIKELY((is_version_1 ? guess : stored) < CT_PREDICTION_MIN))
        return stored;
    return guess + (uint64_t)ct_unzigzag(stored - (is_version_1 ? 0 : CT_PREDICTION_MIN));
}

/* Once the event of a gap that was read has been accepted. */
CT_INLINE void ct_delta_predictor_update(uint64_t *guess, uint64_t gap, bool is_version_1)
{
    if (CT_UNLIKELY((gap | (is_version_1 ? *guess : 0)) >= CT_PREDICTION_MIN))
        *guess = gap;
}
