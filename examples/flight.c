/*
 * A 1 kHz loop that misses one deadline: once, it needs a lock that a slow thread holds. Run it
 * with CACTUS_TRACE_FLIGHT=1s, and the missed deadline saves the second before it to a file.
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <cactus_trace/cactus_trace.h>
#include <pthread.h>
#include <time.h>

#define MS 1000000L
#define BUDGET_NS (20 * MS) /* generous, so that a busy machine causes no miss of its own */
#define TICKS 3000

static pthread_mutex_t gains_lock = PTHREAD_MUTEX_INITIALIZER;
static double gain = 0.01;

static void sleep_ms(long ms)
{
    nanosleep(&(struct timespec){ms / 1000, ms % 1000 * MS}, NULL);
}

/* The mistake: it holds the loop's lock while it waits for the disk. */
static void *reload_gains(void *unused)
{
    cactus_trace_thread_register("settings", 0);
    sleep_ms(2000);
    pthread_mutex_lock(&gains_lock);
    {
        CACTUS_TRACE_SCOPE("reload gains");
        sleep_ms(40);
        gain = 0.02;
    }
    pthread_mutex_unlock(&gains_lock);
    return unused;
}

static void tick(double *position)
{
    CACTUS_TRACE_SCOPE_BUDGET("tick", BUDGET_NS);

    CACTUS_TRACE_BEGIN("read gains");
    pthread_mutex_lock(&gains_lock);
    double present_gain = gain;
    pthread_mutex_unlock(&gains_lock);

    CACTUS_TRACE_NEXT("control");
    *position += present_gain * (1 - *position);
    CACTUS_TRACE_COUNTER("position", *position);
    CACTUS_TRACE_END();
}

int main(void)
{
    pthread_t settings;
    double position = 0;

    if (cactus_trace_init(NULL) != 0 || pthread_create(&settings, NULL, reload_gains, NULL) != 0)
        return 1;
    cactus_trace_thread_register("control", 0);
    for (int i = 0; i < TICKS; i++) {
        tick(&position);
        sleep_ms(1);
    }
    pthread_join(settings, NULL);
    return 0;
}
