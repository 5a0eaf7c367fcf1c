/* Threads that are short-lived, or that never register. */
#include <cactus_trace/cactus_trace.h>

#include "programs/host.h"

#define THREADS (CT_ANY_SANITIZER ? 2000 : 50000)
#define AT_ONCE 8
#define IDS 200

static void *live(void *mode)
{
    if (is(mode, "registered"))
        REQUIRE(cactus_trace_thread_register("brief", 0) == 0);
    CACTUS_TRACE_SCOPE("life");
    return NULL;
}

/* Runs as the first process of a PID namespace. */
static void churn(const char *mode)
{
    long long early = 0;

    REQUIRE(getpid() == 1 && cactus_trace_init(NULL) == 0);
    for (int made = 0; made < THREADS; made += AT_ONCE) {
        pthread_t threads[AT_ONCE];

        if (made % IDS == 0)
            write_file("/proc/sys/kernel/ns_last_pid", "100");
        for (int i = 0; i < AT_ONCE; i++)
            threads[i] = start(live, (void *)mode);
        for (int i = 0; i < AT_ONCE; i++)
            join(threads[i]);
        if (made == THREADS / 5) {
            REQUIRE(cactus_trace_flush() == 0);
            early = status_number(getpid(), "VmData:");
        }
    }
    REQUIRE(cactus_trace_flush() == 0);
    report("threads", THREADS);
    report("growth_kib", status_number(getpid(), "VmData:") - early);
}

static void *run_job(void *unused)
{
    CACTUS_TRACE_SCOPE("job");
    sleep_ms(1);
    return unused;
}

/* As std::async does: a new thread for each job. */
static void run_bursts(const char *unused)
{
    pthread_t threads[AT_ONCE];

    (void)unused;
    REQUIRE(cactus_trace_init(NULL) == 0);
    for (int burst = 0; burst < 10; burst++) {
        for (int i = 0; i < AT_ONCE; i++)
            threads[i] = start(run_job, NULL);
        for (int i = 0; i < AT_ONCE; i++)
            join(threads[i]);
    }
}

static void *run_loop(void *unused)
{
    for (int tick = 0; tick < 300; tick++) {
        for (int i = 0; i < 100; i++) {
            CACTUS_TRACE_SCOPE("part");
        }
        sleep_ms(1);
    }
    return unused;
}

/* Each loop fills a ring of the pool in 16 ms. */
static void run_loops(const char *unused)
{
    (void)unused;
    REQUIRE(cactus_trace_init(NULL) == 0);

    pthread_t other = start(run_loop, NULL);

    run_loop(NULL);
    join(other);
}

static void report_resident(const char *unused)
{
    (void)unused;
    REQUIRE(cactus_trace_init(NULL) == 0 && cactus_trace_thread_register("loop", 0) == 0);
    run_loop(NULL);
    REQUIRE(cactus_trace_flush() == 0);
    report("resident_kib", status_number(getpid(), "VmHWM:"));
}

SCENARIOS({"churn", churn}, {"bursts", run_bursts}, {"loops", run_loops},
          {"resident", report_resident})
