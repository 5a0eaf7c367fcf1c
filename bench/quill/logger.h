/* The logger Quill, with its bounded dropping queue, as a peer for CACTUS_TRACE_LOG. */
#pragma once

#include "support/sites.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The arguments of each site's message. `state` is the tick's; see support/sites.h. */
#define CT_BENCH_NUMBERS (int)(state & 7), state, (double)(uint32_t)state * 0.37
#define CT_BENCH_STRING_AND_NUMBER state & 1 ? "left" : "right", state

/*
 * Starts Quill's thread, on the caller's present CPUs, and gives its two ticks: with numbers, and
 * with a string. Returns NULL, or the reason to skip the measurement.
 */
const char *ct_bench_quill_start(ct_bench_work *ticks[2]);

/* Returns NULL, or what went wrong, such as that messages were dropped. */
const char *ct_bench_quill_stop(void);

#ifdef __cplusplus
}
#endif
