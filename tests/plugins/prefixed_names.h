/* A plugin whose names all start with OWNER. Two of them differ in nothing but those letters. */
#pragma once

#include <cactus_trace/cactus_trace.h>

void plugin_work(void);

__attribute__((constructor)) static void load(void)
{
    CACTUS_TRACE_INSTANT(OWNER ".load");
}

__attribute__((destructor)) static void unload(void)
{
    CACTUS_TRACE_INSTANT(OWNER ".unload");
}

/* Leaves a span open, for the host to end once the plugin is gone. */
void plugin_work(void)
{
    CACTUS_TRACE_BEGIN(OWNER ".open");
    CACTUS_TRACE_SCOPE(OWNER ".span");
    CACTUS_TRACE_ARG("owner", OWNER);
    CACTUS_TRACE_COUNTER(OWNER ".count", 1);
    CACTUS_TRACE_LOG(CACTUS_TRACE_INFO, OWNER ".log %d %s", 7, OWNER);
    CACTUS_TRACE_FLOW_END(OWNER ".flow", cactus_trace_flow_id());
}
