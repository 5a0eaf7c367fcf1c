/* Threads take turns, each of which is a span with a real LTTng tracepoint inside it. */
#include <cactus_trace/cactus_trace.h>
#include <lttng/tracef.h>
#include <pthread.h>
#include <time.h>

#define TURNS 20

/* Far below the drain's period, and far above the error of either tracer's clock. */
static void pause_briefly(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
}

static void *take_turn(void *number)
{
    cactus_trace_thread_register("turn", 64 << 10);
    CACTUS_TRACE_SCOPE("turn");
    pause_briefly();
    lttng_ust_tracef("%d", *(int *)number);
    pause_briefly();
    return NULL;
}

int main(void)
{
    if (cactus_trace_init(NULL) != 0)
        return 1;
    for (int number = 0; number < TURNS; number++) {
        pthread_t thread;

        if (pthread_create(&thread, NULL, take_turn, &number) != 0 ||
            pthread_join(thread, NULL) != 0)
            return 1;
    }
    return 0;
}
