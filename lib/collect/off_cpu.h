/*
 * Shows when registered threads were off their CPUs, and how much of an overrun that explains.
 * All but the first function do nothing for a thread whose context switches are not followed.
 */
#pragma once

#include "collect/drain_state.h"

/* Starts following the thread if CACTUS_TRACE_SCHED is on. Called again, it renames the lane. */
void ct_off_cpu_start(struct ct_drain *drain, struct ct_ring_reader *reader);
void ct_off_cpu_stop(struct ct_drain *drain, struct ct_ring_reader *reader);

/* Turns the thread's context switches up to that time into spans. */
void ct_off_cpu_advance(struct ct_drain *drain, struct ct_ring_reader *reader, uint64_t until);

/* For a span with a budget: saves the thread's totals at its begin, and forgets them at its end. */
void ct_off_cpu_span_began(struct ct_drain *drain, struct ct_ring_reader *reader,
                           const struct ct_event *begin);
void ct_off_cpu_span_ended(struct ct_ring_reader *reader, const struct ct_event *begin);

/* Fills in the overrun's cause, if it is known. `reader` may be NULL. */
void ct_off_cpu_explain(struct ct_drain *drain, struct ct_ring_reader *reader,
                        const struct ct_event *begin, struct ct_overrun *overrun);
