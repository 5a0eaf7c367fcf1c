/*
 * Perfetto parses a time as a double of microseconds, and rounds that to nanoseconds. From about 51
 * days of uptime on, not every time survives that, and spans that touch would overlap. A duration
 * is small enough to be exact, so it is enough that each span starts at a time that survives.
 */
#pragma once

#include <stdint.h>

#define CT_DOUBLES_EXACT_UNTIL (UINT64_C(1000) << 42) /* ns */

/* The first time from `ns` on that such a reader gets exactly. */
uint64_t ct_next_time_exact_as_double(uint64_t ns);
