/* Built with today's header, into a program that was built with a released one. */
#include <cactus_trace/cactus_trace.h>

/* The linker's --wrap sends the program's call here, while tracing is on. */
int __real_cactus_trace_flush(void);
int __wrap_cactus_trace_flush(void);

int __wrap_cactus_trace_flush(void)
{
    CACTUS_TRACE_SCOPE("from today's header");
    return __real_cactus_trace_flush();
}
