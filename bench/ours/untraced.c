/* The tick of tick.h, with its markers compiled out. */
#define CACTUS_TRACE_DISABLE
#include "ours/tick.h"

void ct_bench_untraced_tick(void)
{
    ct_bench_tick();
}
