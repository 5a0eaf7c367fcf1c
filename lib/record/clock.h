/* The ticks that records carry: the CPU's counter, or CLOCK_MONOTONIC nanoseconds. */
#pragma once

#include <cactus_trace/abi.h>
#include <stdbool.h>

#include "base/time.h"

/* Whether the kernel's clock is the CPU's counter; `unknown` if /sys is missing, as in a chroot. */
bool ct_kernel_trusts_counter(bool unknown);

/* Changed only while every gate is closed. */
extern bool ct_tick_source_is_counter;

static inline bool ct_ticks_use_counter(void)
{
    /* Relaxed: the release in set_gates() comes after any change. */
    return CACTUS_TRACE_HAS_COUNTER_ &&
           __atomic_load_n(&ct_tick_source_is_counter, __ATOMIC_RELAXED);
}

static inline void ct_ticks_choose(bool counter)
{
    __atomic_store_n(&ct_tick_source_is_counter, counter, __ATOMIC_RELAXED);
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
