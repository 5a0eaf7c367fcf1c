/* A span and a range that stay open over many short spans, and so over every rotation. */
#include <cactus_trace/cactus_trace.h>

int main(void)
{
    if (cactus_trace_init(NULL) != 0 || cactus_trace_thread_register("main", 0) != 0)
        return 1;

    CACTUS_TRACE_BEGIN("run");
    CACTUS_TRACE_ASYNC_BEGIN("upload", 1);
    for (uint64_t step = 1; step <= 30000; step++) {
        CACTUS_TRACE_SCOPE("step");
        CACTUS_TRACE_ARG("noise", step * step * step * 0x9e3779b97f4a7c15);
        if (step % 500 == 0 && cactus_trace_flush() != 0)
            return 1;
    }
    CACTUS_TRACE_ASYNC_END("upload", 1);
    CACTUS_TRACE_END();
    return 0;
}
