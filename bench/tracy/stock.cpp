// The stock Tracy client. Start it only through support/tracy.h, which keeps it off the network.
#include <tracy/Tracy.hpp>

#include "tracy/tracer.h"

const char ct_tracer_worker_name[] = "Tracy Profiler";

void ct_tracer_prepare()
{
    tracy::SetThreadName("loop");
}

void ct_tracer_record(size_t count)
{
    ct_tracer_zones += count;
    while (count--) {
        ZoneScopedN("zone");
    }
}

#define ZONE(n)                                                                                    \
    {                                                                                              \
        ZoneScopedN("step " #n);                                                                   \
        CT_BENCH_STEP(n)                                                                           \
    }

CT_BENCH_TICK(ct_bench_different_spans, ZONE);
