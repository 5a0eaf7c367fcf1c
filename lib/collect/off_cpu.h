/*
 * Follows watched threads in the scheduler, and says how much of an overrun or a late start that
 * explains. All but the first function do nothing for a thread that is not followed.
 */
#pragma once

#include "collect/drain_state.h"

/* Starts following the thread, if `sched` is watched. Called again, it renames the lane. */
void ct_off_cpu_start(struct ct_drain *drain, struct ct_ring_reader *reader);
void ct_off_cpu_stop(struct ct_drain *drain, struct ct_ring_reader *reader);

/* Before a pass reads the thread's records, and after. */
void ct_off_cpu_start_pass(struct ct_ring_reader *reader);
void ct_off_cpu_finish_pass(struct ct_drain *drain, struct ct_ring_reader *reader);

/* The part of CT_WATCH_BY_KERNEL of which no record has been missing since that time. */
unsigned ct_off_cpu_watched_since(const struct ct_ring_reader *reader, uint64_t time);

/* For a span with a budget: saves the thread's totals at its begin, and forgets them at its end. */
void ct_off_cpu_span_began(struct ct_drain *drain, struct ct_ring_reader *reader,
                           const struct ct_event *begin);
void ct_off_cpu_span_ended(struct ct_drain *drain, struct ct_ring_reader *reader,
                           const struct ct_event *begin, uint64_t time);

/* Fills in the cause of an overrun at that time, if it is known. `reader` may be NULL. */
void ct_off_cpu_explain(struct ct_drain *drain, struct ct_ring_reader *reader,
                        const struct ct_event *begin, uint64_t time, struct ct_overrun *overrun);

/* Tells the span that has just begun if its thread had waited for a CPU since `release`. */
void ct_off_cpu_explain_wake(struct ct_drain *drain, struct ct_ring_reader *reader,
                             uint64_t release);
