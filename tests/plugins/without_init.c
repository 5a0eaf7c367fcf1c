/* A plugin that has markers, and leaves init to a host that may know nothing of tracing. */
#include <cactus_trace/cactus_trace.h>

void plugin_work(void);

__attribute__((constructor)) static void load(void)
{
    CACTUS_TRACE_INSTANT("loaded");
}

void plugin_work(void)
{
    CACTUS_TRACE_SCOPE("work");
}
