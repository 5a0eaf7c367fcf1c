/* Very many short-lived threads. It runs as the first process of a PID namespace. */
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

SCENARIOS({"churn", churn})
