/*
 * Under `cactus-trace run`: takes a thread that sleeps to an absolute time for a loop. Each wake-up
 * is a release, and its deadline is the next. Times are ns of CLOCK_MONOTONIC.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

/* A time on that clock, or 0 if it is invalid or the clock is one of CPU time. */
uint64_t ct_monotonic_time_of(clockid_t clock, const struct timespec *time);

/* Whether the thread's loop sleeps at that return address. */
bool ct_loop_sleeps_at(uintptr_t place);

/*
 * Before a sleep until `release`, which is 0 if it is not known yet. Ends the tick and returns
 * true, unless this is some other sleep inside it.
 */
bool ct_loop_before_sleep(uintptr_t place, uint64_t release);

/* After such a sleep has run its course. `period` is 0 unless the sleep itself gives it. */
void ct_loop_wake(uint64_t release, uint64_t period);
