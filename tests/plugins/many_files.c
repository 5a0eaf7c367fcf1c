/* Stands for one file of a large plugin: mk/features/runtime.mk links its object 100 times. */
#include <cactus_trace/cactus_trace.h>

/* At the header's own priority, so it runs after some of the plugin's files have detached. */
__attribute__((destructor(101))) static void unload(void)
{
    CACTUS_TRACE_INSTANT("late destructor");
}
