#include "noisy.h"

#define CACTUS_TRACE_CATEGORY "noisy"
#include <cactus_trace/cactus_trace.h>

void ct_noisy_around(void (*inside)(void))
{
    CACTUS_TRACE_SCOPE("noise");
    CACTUS_TRACE_ARG("level", 11);
    CACTUS_TRACE_COUNTER("hum", 50);
    inside();
    CACTUS_TRACE_NEXT("echo");
    CACTUS_TRACE_LOG(CACTUS_TRACE_ERROR, "bang");
}

void ct_noisy_begin(void)
{
    CACTUS_TRACE_BEGIN("by hand");
}

void ct_noisy_end(void)
{
    CACTUS_TRACE_END();
}

void ct_noisy_range(bool begin)
{
    if (begin)
        CACTUS_TRACE_ASYNC_BEGIN("range", 1);
    else
        CACTUS_TRACE_ASYNC_END("range", 1);
}

bool ct_noisy_is_on(void)
{
    return cactus_trace_is_on();
}
