#include "collect/timebase.h"

#include "record/clock.h"

#define TRIES 3
#define NOISE (5 * CT_US)           /* the most that two readings of both clocks may be off */
#define STRETCH_MIN (100 * CT_US)   /* over less time, noise would spoil the measured rate */
#define STRETCH_ENOUGH (20 * CT_MS) /* after this long, the next measurement begins */
#define JUMPS_MAX 3                 /* any more in a row, and it is the rate that was wrong */

struct ct_clock_sample ct_clock_sample_now(void)
{
    struct ct_clock_sample best = {0};
    uint64_t narrowest = UINT64_MAX;

    /* An interrupt may come between the reads, so keep the try in which they were closest. */
    for (int i = 0; i < TRIES; i++) {
        uint64_t before = ct_fenced_tick();
        uint64_t ns = ct_now();
        uint64_t width = ct_fenced_tick() - before;

        if (width < narrowest) {
            narrowest = width;
            best = (struct ct_clock_sample){ct_ticks_use_counter() ? before + width / 2 : ns, ns};
        }
    }
    cactus_trace_fence_();
    return best;
}

void ct_timebase_reset(struct ct_timebase *timebase, struct ct_clock_sample now)
{
    *timebase = (struct ct_timebase){.from = now, .to = now};
}

/* A time daemon may slew the clock by up to a tenth. */
static bool is_plausible(uint64_t ticks, uint64_t ns, uint64_t rate)
{
    uint64_t expected = ct_multiply_shift(ticks, rate, CT_SCALE_BITS);
    uint64_t tolerance = ns / 8 + NOISE;

    return expected <= ns + tolerance && expected + tolerance >= ns;
}

static uint64_t slope(struct ct_clock_sample from, struct ct_clock_sample to)
{
    return ct_multiply_divide(to.ns - from.ns, UINT64_C(1) << CT_SCALE_BITS, to.tick - from.tick);
}

/* The rate places ticks after a jump. One short pass is too noisy to measure it by. */
static void measure_rate(struct ct_timebase *timebase)
{
    uint64_t ns = timebase->to.ns - timebase->rate_from.ns;

    if (ns < CT_MAX(timebase->rate_stretch, STRETCH_MIN))
        return;
    timebase->rate = slope(timebase->rate_from, timebase->to);
    timebase->rate_stretch = CT_MIN(ns, STRETCH_ENOUGH);
    if (ns >= STRETCH_ENOUGH)
        timebase->rate_from = timebase->to;
}

void ct_timebase_advance(struct ct_timebase *timebase, struct ct_clock_sample now)
{
    uint64_t ticks = now.tick - timebase->to.tick;
    uint64_t ns = now.ns - timebase->to.ns;
    bool trust_rate = timebase->rate && timebase->jumps < JUMPS_MAX;

    timebase->from = timebase->to;
    timebase->to = now;
    timebase->span = 0;
    if ((int64_t)ticks <= 0 || (trust_rate && !is_plausible(ticks, ns, timebase->rate))) {
        timebase->jumps++;
        timebase->rate_from = now;
        return;
    }
    timebase->span = ticks >> CT_SCALE_BITS ? 0 : ticks; /* a day or more since the last pass */
    timebase->scale = slope(timebase->from, now);
    if (!trust_rate) {
        timebase->rate_from = timebase->from;
        timebase->rate_stretch = 0;
    }
    measure_rate(timebase);
    if (ns >= STRETCH_MIN)
        timebase->jumps = 0;
}

void ct_timebase_calibrate(struct ct_timebase *timebase)
{
    struct timespec pause = ct_timespec(2 * STRETCH_MIN);

    clock_nanosleep(CLOCK_MONOTONIC, 0, &pause, NULL);
    ct_timebase_advance(timebase, ct_clock_sample_now());
}

static uint64_t distance(uint64_t a, uint64_t b)
{
    return CT_MIN(a - b, b - a);
}

uint64_t ct_timebase_ns(const struct ct_timebase *timebase, uint64_t tick)
{
    if (tick - timebase->from.tick < timebase->span)
        return timebase->from.ns + ct_scale(tick - timebase->from.tick, timebase->scale);

    /* Off the line: count from the reading on the same side of any jump, which is the nearer. */
    bool early = distance(tick, timebase->from.tick) < distance(tick, timebase->to.tick);
    struct ct_clock_sample anchor = early ? timebase->from : timebase->to;
    uint64_t rate = timebase->rate ? timebase->rate : timebase->scale; /* no rate yet */
    uint64_t ns = ct_multiply_shift(distance(tick, anchor.tick), rate, CT_SCALE_BITS);

    if ((int64_t)(tick - anchor.tick) < 0)
        return ns < anchor.ns ? anchor.ns - ns : 0;
    return ns < timebase->to.ns - anchor.ns ? anchor.ns + ns : timebase->to.ns;
}
