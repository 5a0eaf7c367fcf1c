/*
 * Records values whose C types have other sizes on a 32-bit target, twice over. With an argument,
 * it stops the drain in between and is killed, so that the second set stays in the ring.
 */
#include <cactus_trace/cactus_trace.h>

#include "programs/host.h"
#include "proof/cost_probe/cost_probe.h"

#define WIDE UINT64_C(0x123456789ABCDEF0)

static void record(void)
{
    CACTUS_TRACE_SCOPE_BUDGET("tick", 600000 * MS);
    CACTUS_TRACE_ARG("long", -7L);
    CACTUS_TRACE_ARG("size", (size_t)4000000000U);
    CACTUS_TRACE_ARG("text", "seven");
    CACTUS_TRACE_COUNTER("wide", -(int64_t)WIDE);
    CACTUS_TRACE_COUNTER("real", 0.375);
    CACTUS_TRACE_FLOW_BEGIN("job", WIDE);
    {
        CACTUS_TRACE_SCOPE_DYNAMIC("inner");
        CACTUS_TRACE_FLOW_END("job", WIDE);
    }
    CACTUS_TRACE_LOG(CACTUS_TRACE_INFO, "a %ld %lx %zu %lld %s", -7L, 0xFEDCBA98UL,
                     (size_t)4000000000U, -5000000000LL, "end");
    CACTUS_TRACE_LOG(CACTUS_TRACE_INFO, "b %d %lld %td %.2Lf %p %.*s", -1, 5000000000LL,
                     (ptrdiff_t)-3, 2.25L, (void *)0x89ABCDEF, 3, "ending");
}

int main(int argc, char **argv)
{
    (void)argv;
    REQUIRE(cactus_trace_init(NULL) == 0 && cactus_trace_thread_register("control", 0) == 0);
    record();
    REQUIRE(cactus_trace_flush() == 0);
    if (argc > 1)
        freeze_drain();
    record();
    if (argc > 1)
        raise(SIGKILL);
    cactus_trace_shutdown();
}
