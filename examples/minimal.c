/* The least that a traced program needs. Run it with CACTUS_TRACE_OUTPUT=trace.json. */
#include <cactus_trace/cactus_trace.h>
#include <stdio.h>

int main(void)
{
    double position = 0;

    /* If either fails, the program goes on untraced. */
    if (cactus_trace_init(NULL) != 0 || cactus_trace_thread_register("control", 0) != 0)
        fprintf(stderr, "running untraced: %s\n", cactus_trace_error());

    for (int i = 0; i < 100; i++) {
        CACTUS_TRACE_SCOPE("tick");
        position += 0.1 * (1 - position);
        CACTUS_TRACE_COUNTER("position", position);
    }
    return 0;
}
