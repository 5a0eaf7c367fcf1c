/* Starts and stops tracing many times, as fast as it can. */
#include <cactus_trace/cactus_trace.h>
#include <sched.h>

#include "programs/host.h"

#define TOGGLES 100

static int is_done;

static void toggle(void)
{
    for (int i = 0; i < TOGGLES; i++) {
        REQUIRE(cactus_trace_start() == 0);
        CACTUS_TRACE_INSTANT("on");
        REQUIRE(cactus_trace_flush() == 0 && cactus_trace_stop() == 0);
    }
}

static void *work_briefly(void *unused)
{
    REQUIRE(cactus_trace_thread_register("worker", 64 << 10) == 0);

    CACTUS_TRACE_SCOPE("work");

    /* It exits just after a stop, with no way to record the end of that span. */
    while (cactus_trace_is_on() && !GET(is_done))
        sched_yield();
    return unused;
}

static void *start_workers(void *unused)
{
    while (!GET(is_done))
        join(start(work_briefly, NULL));
    return unused;
}

static void with_exiting_threads(const char *unused)
{
    (void)unused;
    REQUIRE(cactus_trace_init(NULL) == 0);

    const pthread_t starter = start(start_workers, NULL);

    toggle();
    ADD(is_done, 1);
    join(starter);
}

/* The calls that the kernel has made on that CPU by an interrupt; -1 if it does not say. */
static long long calls_on(int cpu)
{
    FILE *file = fopen("/proc/interrupts", "re");
    char *line = NULL;
    long long count = -1;

    for (size_t size = 0; file && getline(&line, &size, file) > 0;) {
        char *at = strchr(line, ':');

        for (int i = 0; i <= cpu && at && strstr(line, "Function call interrupts"); i++)
            count = strtoll(at + 1, &at, 10);
    }
    free(line);
    if (file)
        fclose(file);
    return count;
}

/* Other programs interrupt CPU 1 too, so this waits for one round in which they do not. */
static void beside_another_cpu(const char *unused)
{
    cpu_set_t cpus;
    int tids[LIST_MAX];
    long long before;

    (void)unused;
    CPU_ZERO(&cpus);
    CPU_SET(0, &cpus);
    skip_unless(sysconf(_SC_NPROCESSORS_ONLN) > 1 && calls_on(1) >= 0 &&
                    sched_setaffinity(0, sizeof cpus, &cpus) == 0,
                "it needs CPU 0, and the count of another's interrupts");
    REQUIRE(cactus_trace_init(NULL) == 0 && cactus_trace_thread_register("main", 0) == 0);
    for (int i = threads_named("cactus-", tids); i-- > 0;) /* the library has moved them away */
        REQUIRE(sched_setaffinity(tids[i], sizeof cpus, &cpus) == 0);
    AWAIT((before = calls_on(1), toggle(), calls_on(1) - before < TOGGLES));
}

SCENARIOS({"exits", with_exiting_threads}, {"interrupts", beside_another_cpu})
