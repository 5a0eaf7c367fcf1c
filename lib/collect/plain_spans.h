/*
 * The drain's hot loop, for plain spans: those with no budget or run-time name, whose ends match
 * their begins. It goes from their records straight to the columns of the open chunk.
 */
#pragma once

#include "collect/drain_state.h"
#include "record/record_types.h"

/* Packs the plain begins and ends from `at` on, and returns the first record that needs more. */
const uint64_t *ct_plain_spans_pack(struct ct_drain *drain, const struct ct_ring_reader *reader,
                                    const uint64_t *at);

/* Whether a record is an end, or a begin with neither a budget nor a run-time name. */
static inline bool ct_record_may_be_plain(const uint64_t *record)
{
    ct_take_caller(&record);

    unsigned code = *record % CACTUS_TRACE_KINDS_;

    return ct_is_end(*record) || code == CACTUS_TRACE_IS_SCOPE_ || code == CACTUS_TRACE_IS_BEGIN_;
}
