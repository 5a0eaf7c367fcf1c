/*
 * Converts ticks to CLOCK_MONOTONIC. The drain reads both clocks at each pass, and interpolates on
 * the line through the last two readings. So there is no calibration that could go stale.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/wide.h"

#define CT_SCALE_BITS 48

struct ct_clock_sample {
    uint64_t tick;
    uint64_t ns;
};

struct ct_timebase {
    struct ct_clock_sample from;
    struct ct_clock_sample to;
    uint64_t span;  /* ticks on the line; 0 if the counter jumped, as it does across a suspend */
    uint64_t scale; /* ns per tick on the line; like `rate`, times 2^CT_SCALE_BITS */
    uint64_t rate;  /* ns per tick lately, or 0 */
    unsigned jumps; /* in a row */
    struct ct_clock_sample rate_from; /* where the next measurement of the rate begins */
    uint64_t rate_stretch;            /* how long it must be, in ns, to be no worse than the last */
};

/* Reads both clocks as nearly at once as it can. */
struct ct_clock_sample ct_clock_sample_now(void);

/* Starts afresh, with no line; and draws the next line, from the last reading to `now`. */
void ct_timebase_reset(struct ct_timebase *timebase, struct ct_clock_sample now);
void ct_timebase_advance(struct ct_timebase *timebase, struct ct_clock_sample now);

/* After a reset: takes a first, rough measurement of the rate, which takes 0.2 ms. */
void ct_timebase_calibrate(struct ct_timebase *timebase);

/* Ticks to ns, for `ticks` below `span`. Taking the product's high half saves a slow shift. */
CT_INLINE uint64_t ct_scale(uint64_t ticks, uint64_t scale)
{
    return ct_multiply(ticks << (64 - CT_SCALE_BITS), scale).high;
}

/* Any tick. The result is never after the last reading. */
uint64_t ct_timebase_ns(const struct ct_timebase *timebase, uint64_t tick);
