/* Calls init while dlopen holds the dynamic loader's lock. */
#include <cactus_trace/cactus_trace.h>
#include <stdio.h>

__attribute__((constructor)) static void start(void)
{
    if (cactus_trace_init(NULL) != 0)
        printf("%s\n", cactus_trace_error());
}
