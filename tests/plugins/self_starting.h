/* A plugin that starts tracing in a host which knows nothing of it, and never shuts down. */
#pragma once

#include <cactus_trace/cactus_trace.h>

void plugin_work(void);

__attribute__((constructor)) static void load(void)
{
    cactus_trace_init(NULL);
}

void plugin_work(void)
{
    cactus_trace_thread_register("plugin", 0);
    CACTUS_TRACE_SCOPE("work");
}
