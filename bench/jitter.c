/*
 * How late a 1 kHz loop wakes: with its markers compiled out and no library running, with tracing
 * on, with `sched` watched as well, and with everything on.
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
    EVERYTHING,
    VARIANT_COUNT
};

static const char *const labels[VARIANT_COUNT] = {
    "compiled out",
    "tracing on",
    "compiled out, again",
    "tracing on, with sched",
    "flight, black box, all watched",
};

static const struct cactus_trace_options options[VARIANT_COUNT] = {
    [TRACED_WITH_SCHED] = {.watch = "sched"},
    [EVERYTHING] = {.flight = "10s", .black_box = "on", .watch = "all"},
};

static double samples[VARIANT_COUNT][ROUNDS * TICKS];
static uint64_t faults[VARIANT_COUNT];

static void run(enum variant variant, size_t round)
{
    bool traced = variant != UNTRACED && variant != UNTRACED_AGAIN;

    if (traced)
        ct_bench_session_start("jitter.json", options[variant]);
    ct_bench_pin(0);

    uint64_t wake = ct_now();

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
    compare("median, on / compiled out", late[TRACED].median, late[UNTRACED].median,
            late[UNTRACED_AGAIN].median);
    compare("p99, on / compiled out", late[TRACED].p99, late[UNTRACED].p99,
            late[UNTRACED_AGAIN].p99);
    compare("median, everything / compiled out", late[EVERYTHING].median, late[UNTRACED].median,
            late[UNTRACED_AGAIN].median);
    compare("p99, everything / compiled out", late[EVERYTHING].p99, late[UNTRACED].p99,
            late[UNTRACED_AGAIN].p99);
    return 0;
}
