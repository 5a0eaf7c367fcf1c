/*
 * Notices a loop that never starts its next tick. A span with a release is taken for a loop's tick
 * once its releases on one thread have had a steady period.
 */
#pragma once

#include "collect/drain_state.h"

void ct_periodic_span_began(struct ct_drain *drain, const struct ct_event *begin, uint64_t release);

/* Puts an overrun with CT_NOT_STARTED, once, for each tick that is `grace` ns past its deadline. */
void ct_periodic_spans_check(struct ct_drain *drain, uint64_t grace);
