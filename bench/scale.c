/* Whether an event costs the same with ten times the events, or ten times the threads. */
#include <pthread.h>
#include <stdio.h>

#include "base/time.h"
#include "ours/session.h"

#define THREADS_MAX 20
#define RATE 1000000
#define BURST 10000 /* so that each thread works as long at a time, however many there are */
#define SAME 1.15

struct worker {
    pthread_t thread;
    size_t bursts;
    uint64_t first_wake, period;
    double *samples;
    uint64_t cpu;
};

struct cost {
    double record;
    double library;
};

static void *work(void *argument)
{
    struct worker *worker = argument;

    cactus_trace_thread_register("worker", 0);
    for (size_t i = 0; i < worker->bursts; i++) {
        struct timespec wake = ct_timespec(worker->first_wake + i * worker->period);

        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &wake, NULL);

        uint64_t before = ct_now();

        ct_bench_spans(BURST);
        worker->samples[i] = (double)(ct_now() - before) / BURST;
    }
    worker->cpu = ct_bench_thread_cpu_ns();
    return NULL;
}

static struct cost measure(size_t threads, size_t spans)
{
    static double samples[10000000 / BURST];
    const uint64_t slot = BURST * CT_SECOND / RATE;
    struct worker workers[THREADS_MAX];
    size_t bursts = spans / BURST / threads;
    char label[64];

    ct_bench_session_start("scale.ctrace", (struct cactus_trace_options){0});

    uint64_t start = ct_now() + 100 * CT_MS;
    uint64_t before = ct_bench_other_threads_cpu_ns();

    for (size_t i = 0; i < threads; i++) {
        workers[i] = (struct worker){.bursts = bursts,
                                     .first_wake = start + i * slot,
                                     .period = threads * slot,
                                     .samples = samples + i * bursts};
        if (pthread_create(&workers[i].thread, NULL, work, &workers[i]) != 0)
            ct_bench_fail("cannot start a thread");
    }
    for (size_t i = 0; i < threads; i++) {
        pthread_join(workers[i].thread, NULL);
        before += workers[i].cpu;
    }
    cactus_trace_flush();

    struct cost cost = {ct_bench_summarize(samples, bursts * threads).median,
                        (double)(ct_bench_other_threads_cpu_ns() - before) / (double)spans};

    ct_bench_session_stop();
    snprintf(label, sizeof label, "%zu threads, %zu spans: to record", threads, spans);
    ct_bench_row(label, cost.record, "ns");
    ct_bench_row("  to drain", cost.library, "ns");
    return cost;
}

int main(void)
{
    ct_bench_title("Cost a span at scale, a million a second into .ctrace");

    struct cost base = measure(2, 1000000);
    struct cost events = measure(2, 10000000);
    struct cost threads = measure(THREADS_MAX, 1000000);

    ct_bench_ratio("ten times the events: record", events.record, base.record, CT_BENCH_AT_MOST,
                   SAME);
    ct_bench_ratio("ten times the events: drain", events.library, base.library, CT_BENCH_AT_MOST,
                   SAME);
    ct_bench_ratio("ten times the threads: record", threads.record, base.record, CT_BENCH_AT_MOST,
                   SAME);
    ct_bench_ratio("ten times the threads: drain", threads.library, base.library, CT_BENCH_AT_MOST,
                   SAME);
    return 0;
}
