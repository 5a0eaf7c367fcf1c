/* Stands for two source files that were built with a later release's header. */
#include <cactus_trace/abi.h>

#define UNKNOWN_ABI 1000

/* Read-only, so that a library which wrote to a layout that it does not know would crash. */
static const struct cactus_trace_unit_ units[2] = {{.gate = 0}};

__attribute__((constructor)) static void attach(void)
{
    for (int i = 0; i < 2; i++)
        cactus_trace_attach_((struct cactus_trace_unit_ *)&units[i], UNKNOWN_ABI);
}

__attribute__((destructor)) static void detach(void)
{
    for (int i = 0; i < 2; i++)
        cactus_trace_detach_((struct cactus_trace_unit_ *)&units[i]);
}
