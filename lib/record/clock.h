/* The ticks that records carry: the CPU's counter, or CLOCK_MONOTONIC nanoseconds. */
#ifndef CT_RECORD_CLOCK_H
#define CT_RECORD_CLOCK_H

#include <cactus_trace/abi.h>
#include <stdbool.h>

#include "base/time.h"

/* Whether it keeps time by the CPU's counter; `unknown` if it will not say, as in a chroot. */
bool ct_kernel_trusts_counter(bool unknown);

/* Changed only while every gate is closed. */
extern bool ct_ticks_are_counted;

static inline bool ct_ticks_use_counter(void)
{
    /* Relaxed: the gate that opens afterwards orders it. */
    return __atomic_load_n(&ct_ticks_are_counted, __ATOMIC_RELAXED);
}

static inline void ct_ticks_choose(bool counter)
{
    __atomic_store_n(&ct_ticks_are_counted, counter, __ATOMIC_RELAXED);
}

static inline uint64_t ct_tick(void)
{
    return ct_ticks_use_counter() ? cactus_trace_tick_() : ct_now();
}

/* A tick that is later than every load before it. */
static inline uint64_t ct_fenced_tick(void)
{
    cactus_trace_fence_();
    return ct_tick();
}

#endif
