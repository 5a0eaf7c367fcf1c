/* Clocks and units of time, in nanoseconds. */
#pragma once

#include <stdint.h>
#include <time.h>

#include "base/compiler.h"

#define CT_US UINT64_C(1000)
#define CT_MS (1000 * CT_US)
#define CT_SECOND (1000 * CT_MS)
#define CT_NEVER UINT64_MAX

static inline uint64_t ct_nanoseconds(struct timespec time)
{
    return (uint64_t)time.tv_sec * CT_SECOND + (uint64_t)time.tv_nsec;
}

static inline uint64_t ct_time_of(clockid_t clock)
{
    struct timespec now = {0};

    clock_gettime(clock, &now);
    return ct_nanoseconds(now);
}

static inline uint64_t ct_now(void)
{
    return ct_time_of(CLOCK_MONOTONIC);
}

/* It stops at 68 years, which is the most that a kernel with 32-bit times can wait for. */
static inline struct timespec ct_timespec(uint64_t ns)
{
    return (struct timespec){.tv_sec = (time_t)CT_MIN(ns / CT_SECOND, INT32_MAX),
                             .tv_nsec = (long)(ns % CT_SECOND)};
}
