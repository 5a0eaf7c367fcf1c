/*
 * usage: tracy_loop [SPANS]
 * Records SPANS spans each millisecond, inside one long span, until standard input is readable.
 * After each hundred bursts it prints the time. At the end it prints how many spans it recorded,
 * stops tracing, and exits at the end of the input.
 */
#include <cactus_trace/cactus_trace.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/time.h"

static void ticks(long count)
{
    while (count--) {
        CACTUS_TRACE_SCOPE("tick");
    }
}

int main(int argc, char **argv)
{
    long burst = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    long total = 0;

    if (cactus_trace_init(NULL) != 0 || cactus_trace_thread_register("loop", 0) != 0)
        return 1;

    CACTUS_TRACE_SCOPE("mission");
    cactus_trace_flush();
    setvbuf(stdout, NULL, _IOLBF, 0);
    puts("ready");
    while (poll(&(struct pollfd){.events = POLLIN}, 1, 1) <= 0) {
        ticks(burst);
        total += burst;
        if (total % (100 * burst) == 0)
            printf("a hundred bursts until %" PRIu64 "\n", ct_now());
    }
    printf("recorded %ld\n", total);
    cactus_trace_stop();
    while (getchar() != EOF)
        continue;
    return 0;
}
