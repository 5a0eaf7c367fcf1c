/*
 * Records every kind of event, the same each time, for each output's real reader to check.
 * The threads "main" and "worker" take turns, so the order of all events is fixed.
 */
#define CACTUS_TRACE_CATEGORY "scenario"
#include <cactus_trace/cactus_trace.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>

#define FLOW 0x8000000000000007
#define FIBER 42

static void pause_for(long microseconds)
{
    nanosleep(&(struct timespec){.tv_nsec = microseconds * 1000}, NULL);
}

static void *worker(void *unused)
{
    (void)unused;
    cactus_trace_thread_register("worker", 0);
    {
        CACTUS_TRACE_SCOPE("work");
        CACTUS_TRACE_FLOW_STEP("receive", FLOW);
        CACTUS_TRACE_ASYNC_END("upload", 1);
        pause_for(200);
    }
    CACTUS_TRACE_FIBER_ENTER("fiber", FIBER);
    CACTUS_TRACE_INSTANT("resumed");
    pause_for(200);
    CACTUS_TRACE_END(); /* "job", which began on the main thread */
    CACTUS_TRACE_FIBER_LEAVE();
    return NULL;
}

static void tick(int number)
{
    CACTUS_TRACE_FRAME("loop");
    CACTUS_TRACE_SCOPE("tick");
    CACTUS_TRACE_ARG("number", number);
    CACTUS_TRACE_BEGIN("sense");
    pause_for(100);
    CACTUS_TRACE_NEXT("act");
    pause_for(100);
    CACTUS_TRACE_END();
    CACTUS_TRACE_COUNTER("count", number - 1);
    CACTUS_TRACE_COUNTER("level", 0.1 + number);
}

static void details(void)
{
    char name[16];

    CACTUS_TRACE_FUNCTION();
    CACTUS_TRACE_ARG("ratio", 0.25);
    CACTUS_TRACE_ARG("who", "caf\xC3\xA9");
    CACTUS_TRACE_ARG("huge", UINT64_MAX);
    CACTUS_TRACE_COUNTER("big", INT64_C(9007199254740993));
    CACTUS_TRACE_INSTANT("moment");
    CACTUS_TRACE_LOG(CACTUS_TRACE_INFO, "%d of %u at %.2f", -3, 4U, 0.5);
    CACTUS_TRACE_LOG(CACTUS_TRACE_ERROR, "motor %s stalled", "left");
    snprintf(name, sizeof name, "joint %d", 7);
    CACTUS_TRACE_SCOPE_DYNAMIC(name);
    pause_for(100);
}

static void late(void)
{
    CACTUS_TRACE_SCOPE_BUDGET("late", 1000);
    pause_for(300);
}

int main(void)
{
    pthread_t thread;

    if (cactus_trace_init(NULL) != 0 || cactus_trace_thread_register("main", 0) != 0)
        return 1;
    for (int number = 0; number < 3; number++)
        tick(number);
    details();
    late();

    CACTUS_TRACE_ASYNC_BEGIN("upload", 1);
    CACTUS_TRACE_ASYNC_BEGIN("download", 2);
    CACTUS_TRACE_FIBER_ENTER("fiber", FIBER);
    CACTUS_TRACE_BEGIN("job");
    pause_for(200);
    CACTUS_TRACE_FIBER_LEAVE();
    CACTUS_TRACE_FLOW_BEGIN("send", FLOW);
    if (pthread_create(&thread, NULL, worker, NULL) != 0 || pthread_join(thread, NULL) != 0)
        return 1;
    CACTUS_TRACE_FLOW_END("done", FLOW);
    CACTUS_TRACE_ASYNC_END("download", 2);
    cactus_trace_snapshot("the end");
    CACTUS_TRACE_BEGIN("unfinished");
    return 0;
}
