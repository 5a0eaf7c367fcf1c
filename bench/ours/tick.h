/* One tick's worth of spans, traced or compiled out as the including file chooses. */
#pragma once

#include <cactus_trace/cactus_trace.h>

#include "support/bench.h"

static inline void ct_bench_tick(void)
{
    for (int i = 0; i < 20; i++) {
        CACTUS_TRACE_SCOPE("work");
        CT_BENCH_USE(i);
    }
}

void ct_bench_untraced_tick(void);
