/*
 * How late a 1 kHz loop wakes: with its markers compiled out and no library running, with tracing
 * on, and with CACTUS_TRACE_SCHED on as well.
 */
#include <pthread.h>
#include <sys/prctl.h>

#include "base/compiler.h"
#include "base/time.h"
#include "ours/session.h"
#include "ours/tick.h"

#define ROUNDS 8
#define TICKS 500

/* The untraced loop runs twice, and the difference between the two is the run's noise. */
enum variant {
    UNTRACED,
    TRACED,
    UNTRACED_AGAIN,
    TRACED_WITH_SCHED,
    VARIANT_COUNT
};

static const char *const labels[VARIANT_COUNT] = {
    "compiled out",
    "tracing on",
    "compiled out, again",
    "tracing on, with SCHED",
};

static double samples[VARIANT_COUNT][ROUNDS * TICKS];
static uint64_t cpu[VARIANT_COUNT], faults[VARIANT_COUNT];

static void run(enum variant variant, size_t round)
{
    bool traced = variant == TRACED || variant == TRACED_WITH_SCHED;

    if (traced)
        ct_bench_session_start(
            "jitter.json",
            (struct cactus_trace_options){.sched = variant == TRACED_WITH_SCHED ? "on" : "off"});
    ct_bench_pin(0);

    uint64_t wake = ct_now();

    cpu[variant] -= ct_bench_thread_cpu_ns();
    faults[variant] -= ct_bench_page_faults();
    for (size_t tick = 0; tick < TICKS; tick++) {
        struct timespec until = ct_timespec(wake = CT_MAX(wake + CT_MS, ct_now()));

        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
        samples[variant][round * TICKS + tick] = (double)(ct_now() - wake);
        if (traced)
            ct_bench_tick();
        else
            ct_bench_untraced_tick();
    }
    faults[variant] += ct_bench_page_faults();
    cpu[variant] += ct_bench_thread_cpu_ns();
    if (traced)
        ct_bench_session_stop();
}

static void compare(const char *label, double traced, double first, double second)
{
    double low = CT_MIN(first, second);
    double high = CT_MAX(first, second);

    /* Two runs give a poor idea of the noise, so it is taken to be at least a twentieth. */
    ct_bench_ratio(label, traced, high, CT_BENCH_AT_MOST, CT_MAX(high / low, 1.05));
}

int main(void)
{
    bool real_time = !pthread_setschedparam(pthread_self(), SCHED_FIFO, &(struct sched_param){50});
    struct ct_bench_summary late[VARIANT_COUNT];

    prctl(PR_SET_TIMERSLACK, 1);
    for (size_t round = 0; round < ROUNDS; round++)
        for (int variant = 0; variant < VARIANT_COUNT; variant++)
            run((enum variant)variant, round);
    ct_bench_title("Wake-up delay of a 1 kHz loop, %s", real_time ? "SCHED_FIFO" : "SCHED_OTHER");
    for (int variant = 0; variant < VARIANT_COUNT; variant++) {
        late[variant] = ct_bench_summarize(samples[variant], CT_COUNT(samples[variant]));
        ct_bench_latency_row(labels[variant], &late[variant], faults[variant]);
    }
    ct_bench_row("what SCHED adds to the loop's CPU time a tick",
                 ((double)cpu[TRACED_WITH_SCHED] - (double)cpu[TRACED]) / (ROUNDS * TICKS), "ns");
    compare("median, on / compiled out", late[TRACED].median, late[UNTRACED].median,
            late[UNTRACED_AGAIN].median);
    compare("p99, on / compiled out", late[TRACED].p99, late[UNTRACED].p99,
            late[UNTRACED_AGAIN].p99);
    return 0;
}
