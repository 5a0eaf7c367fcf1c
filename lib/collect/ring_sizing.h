/*
 * Keeps the rings from filling: chooses how soon the next pass comes, and supplies a larger ring to
 * a thread whose elastic ring proves too small. Both go by what this pass found in the rings.
 */
#pragma once

#include "collect/drain_state.h"

/* At the start of a pass. */
uint64_t ct_ring_sizing_period(const struct ct_drain *drain);

/* At its end, since making a ring takes milliseconds. */
void ct_ring_sizing_supply(struct ct_drain *drain);
