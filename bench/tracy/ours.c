/* The tracer.h of cactus_trace's Tracy output. */
#include <cactus_trace/cactus_trace.h>

#include "support/bench.h"
#include "tracy/tracer.h"

const char ct_tracer_worker_name[] = "cactus-";

static void ignore_message(const char *message, void *context)
{
    (void)message, (void)context;
}

void ct_tracer_prepare(void)
{
    cactus_trace_set_message_handler(ignore_message, NULL);
    if (cactus_trace_init(NULL) != 0 || cactus_trace_thread_register("loop", 0) != 0)
        ct_bench_fail("%s", cactus_trace_error());
}

void ct_tracer_record(size_t count)
{
    ct_tracer_zones += count;
    while (count--) {
        CACTUS_TRACE_SCOPE("zone");
    }
}
