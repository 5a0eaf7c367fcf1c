/* A tick of 20 spans. It is compiled with today's header, and once more with that of release 1. */
#include <cactus_trace/cactus_trace.h>

#include "support/sites.h"

#define SPAN(n)                                                                                    \
    {                                                                                              \
        CACTUS_TRACE_SCOPE("step " #n);                                                            \
        CT_BENCH_STEP(n)                                                                           \
    }

#if CACTUS_TRACE_ABI_ == 1
CT_BENCH_TICK(ct_bench_inline_spans, SPAN);
#else
CT_BENCH_TICK(ct_bench_different_spans, SPAN);
#endif
