/* Spans with the program's own times. They lie in the past, so they go on lanes of their own. */
#pragma once

#include "collect/drain_state.h"

/* For CT_SPAN_AT. */
void ct_given_span_put(struct ct_drain *drain, struct ct_ring_reader *reader, uint32_t site,
                       uint64_t begin, uint64_t end);
