/* Turns the records of wrapped functions (record/watched_calls.h) into spans with arguments. */
#pragma once

#include "collect/drain_state.h"
#include "record/watched_calls.h"

/* `words` is the length of the payload, and `time` and `site` are the record's. */
void ct_call_span_begin(struct ct_drain *drain, struct ct_ring_reader *reader, uint64_t time,
                        uint32_t site, const struct ct_watched_call *call, size_t words);
void ct_call_span_add_result(struct ct_drain *drain, struct ct_ring_reader *reader, uint32_t site,
                             const struct ct_call_result *result, size_t words);

/* Before the innermost span ends by hand: if it waited for a lock, says how the holder fared. */
void ct_call_span_explain_wait(struct ct_drain *drain, struct ct_ring_reader *reader,
                               uint64_t time);
