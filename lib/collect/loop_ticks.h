/*
 * The ticks of a loop that has no markers: a span from each wake-up to the next sleep. They are on
 * the thread's own track, unless the program has markers, with whose spans they may not nest.
 */
#pragma once

#include "collect/drain_state.h"
#include "record/watched_calls.h"

void ct_loop_tick_begin(struct ct_drain *drain, struct ct_ring_reader *reader, uint64_t time,
                        uint32_t site, const struct ct_loop_wake *wake);
void ct_loop_tick_end(struct ct_drain *drain, struct ct_ring_reader *reader, uint64_t time,
                      uint64_t next_release);

/* Cuts the thread's last tick, and ends its lane. */
void ct_loop_ticks_stop(struct ct_drain *drain, struct ct_ring_reader *reader, uint64_t time);
