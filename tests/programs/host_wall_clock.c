/* A program whose wall clock is set a day ahead while it runs. Only this process sees that. */
#include <cactus_trace/cactus_trace.h>

#include "programs/host.h"
#include "support/kernel_clock.h"

static int step_s, files_written;

/* It takes the place of the C library's, for the tracer too. */
__attribute__((visibility("default"))) int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    const int result = ct_kernel_clock_gettime(clock_id, tp);

    if (clock_id == CLOCK_REALTIME)
        tp->tv_sec += GET(step_s);
    return result;
}

static void record(void)
{
    for (int i = 1; i <= 2000; i++) {
        CACTUS_TRACE_INSTANT("tick");
        if (i % 100 == 0)
            REQUIRE(cactus_trace_flush() == 0);
    }
    cactus_trace_snapshot("done");
    REQUIRE(cactus_trace_flush() == 0);
}

static void count_file(const char *message, void *unused)
{
    (void)unused;
    ADD(files_written, strstr(message, "wrote") != NULL);
}

static void step(const char *unused)
{
    (void)unused;
    cactus_trace_set_message_handler(count_file, NULL);
    REQUIRE(cactus_trace_init(NULL) == 0 && cactus_trace_thread_register("main", 0) == 0);
    record();
    AWAIT(GET(files_written));
    ADD(step_s, 86400);
    record();
}

SCENARIOS({"step", step})
