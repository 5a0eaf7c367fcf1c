#include "support/loop.h"

#include <cactus_trace/abi.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/compiler.h"
#include "base/time.h"

#define BATCH 250       /* operations timed together, once in as many microseconds */
#define SINGLES 1000000 /* operations timed one by one */
#define HOT_PERIOD (100 * CT_US)
#define FIRST_TICKS 3000
#define WARM_ROUNDS 2000
#define TICKS_UNTIL_WARM (CT_BENCH_COLD_TICKS - WARM_ROUNDS)

#define READ_COUNTER() __asm__ volatile("" : : "r"(cactus_trace_tick_()))
#define FLOOR_SITE(n)                                                                              \
    READ_COUNTER();                                                                                \
    CT_BENCH_STEP(n) READ_COUNTER();

CT_BENCH_TICK(ct_bench_floor_tick, FLOOR_SITE);
CT_BENCH_TICK(ct_bench_bare_tick, CT_BENCH_STEP);

static uint64_t fenced_tick(void)
{
    cactus_trace_fence_();

    uint64_t tick = cactus_trace_tick_();

    cactus_trace_fence_();
    return tick;
}

void ct_bench_one_read(size_t count)
{
    while (count--)
        READ_COUNTER();
}

void ct_bench_two_reads(size_t count)
{
    while (count--) {
        READ_COUNTER();
        READ_COUNTER();
    }
}

void ct_bench_one_fenced_read(size_t count)
{
    while (count--) {
        cactus_trace_fence_();
        READ_COUNTER();
    }
}

static void spin_until(uint64_t time)
{
    while (ct_now() < time)
        continue;
}

static struct {
    double ns_per_tick;
    double overhead_ticks; /* the median of timing do_nothing() */
} timer;

static CT_NOINLINE double time_ns(ct_bench_work *work, size_t count)
{
    uint64_t before = fenced_tick();

    work(count);
    return ((double)(fenced_tick() - before) - timer.overhead_ticks) * timer.ns_per_tick /
           (double)count;
}

static void do_nothing(size_t count)
{
    CT_BENCH_USE(count);
}

static void calibrate(void)
{
    static double samples[10000];

    if (timer.ns_per_tick > 0)
        return;
    timer.ns_per_tick = 1;
    for (size_t i = 0; i < CT_COUNT(samples); i++)
        samples[i] = time_ns(do_nothing, 1);
    timer.overhead_ticks = ct_bench_summarize(samples, CT_COUNT(samples)).median;

    uint64_t ns = ct_now();
    uint64_t tick = fenced_tick();

    spin_until(ns + 50 * CT_MS);
    timer.ns_per_tick = (double)(ct_now() - ns) / (double)(fenced_tick() - tick);
}

double ct_bench_curve_percent(size_t point)
{
    return 100 - 100 * pow(10, -4.0 * (double)point / (CT_BENCH_CURVE_POINTS - 1));
}

static struct ct_bench_distribution distribution_of(double *samples, size_t count,
                                                    uint64_t page_faults)
{
    struct ct_bench_distribution distribution = {
        ct_bench_summarize(samples, count), page_faults, {0}};

    for (size_t i = 0; i < CT_BENCH_CURVE_POINTS; i++)
        distribution.curve[i] = ct_bench_percentile(samples, count, ct_bench_curve_percent(i));
    return distribution;
}

struct ct_bench_cost ct_bench_cost(ct_bench_work *work, ct_bench_work *floor, double seconds)
{
    size_t count = (size_t)(seconds * 1e6 / BATCH);
    double *samples = ct_bench_allocate(2 * count, sizeof *samples);

    calibrate();
    for (size_t i = 0; i < count; i++) {
        uint64_t next = ct_now() + BATCH * CT_US;

        samples[i] = time_ns(work, BATCH);
        samples[count + i] = time_ns(floor, BATCH);
        spin_until(next);
    }

    struct ct_bench_cost cost = {ct_bench_summarize(samples, count).median,
                                 ct_bench_summarize(samples + count, count).median};

    free(samples);
    return cost;
}

struct ct_bench_hot ct_bench_hot(ct_bench_work *work)
{
    double *samples = ct_bench_allocate(SINGLES, sizeof *samples);

    calibrate();

    uint64_t faults = ct_bench_page_faults();

    for (size_t i = 0; i < SINGLES;) {
        uint64_t next = ct_now() + BATCH * CT_US;

        for (size_t end = i + BATCH; i < end; i++)
            samples[i] = time_ns(work, 1);
        spin_until(next);
    }
    faults = ct_bench_page_faults() - faults;

    struct ct_bench_hot hot = {.cost = ct_bench_cost(work, ct_bench_two_reads, 1)};

    hot.single = distribution_of(samples, SINGLES, faults);
    free(samples);
    return hot;
}

void ct_bench_evict_and_sleep(uint64_t wake)
{
    static char memory[4 * CT_MIB];
    struct timespec until = ct_timespec(wake);

    for (size_t at = 0; at < sizeof memory; at += 64)
        memory[at]++;
    CT_BENCH_USE(&memory[0]);
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

void ct_bench_in_turns(enum ct_bench_pace pace, ct_bench_work *const *ticks, size_t count,
                       size_t rounds, struct ct_bench_distribution *results)
{
    double *samples = ct_bench_allocate(count * rounds, sizeof *samples);
    uint64_t *faults = ct_bench_allocate(count, sizeof *faults);

    calibrate();
    ct_bench_evict_and_sleep(0);

    uint64_t faults_so_far = ct_bench_page_faults();
    uint64_t wake = ct_now();

    for (size_t turn = 0; turn < count * rounds; turn++) {
        /* The order rotates, so that the kernel's timer does not always interrupt the same tick. */
        const size_t i = (turn + turn / count) % count;

        wake = CT_MAX(wake + (pace == CT_BENCH_COLD ? CT_MS : HOT_PERIOD), ct_now());
        if (pace == CT_BENCH_COLD)
            ct_bench_evict_and_sleep(wake);
        else
            spin_until(wake);
        samples[i * rounds + turn / count] = time_ns(ticks[i], CT_BENCH_SITES);

        const uint64_t added = ct_bench_page_faults() - faults_so_far;

        faults[i] += added;
        faults_so_far += added;
    }
    for (size_t i = 0; i < count; i++)
        results[i] = distribution_of(samples + i * rounds, rounds, faults[i]);
    free(faults);
    free(samples);
}

static double code_bytes(const struct ct_bench_tick *tick)
{
    return (double)((uintptr_t)tick->code_end - (uintptr_t)tick->code_start);
}

struct ct_bench_cold ct_bench_cold(const struct ct_bench_tick *spans, ct_bench_work *one_site)
{
    ct_bench_work *const ticks[CT_BENCH_VARIANTS] = {
        [CT_BENCH_SPANS] = spans->run,
        [CT_BENCH_FLOOR] = ct_bench_floor_tick.run,
        [CT_BENCH_NO_MARKERS] = ct_bench_bare_tick.run,
        [CT_BENCH_ONE_SITE] = one_site,
        [CT_BENCH_ONE_SITE_FLOOR] = ct_bench_two_reads,
    };
    struct ct_bench_cold cold = {
        .site_bytes = (code_bytes(spans) - code_bytes(&ct_bench_bare_tick)) / CT_BENCH_SITES};

    ct_bench_in_turns(CT_BENCH_COLD, &spans->run, 1, FIRST_TICKS, &cold.first);
    ct_bench_in_turns(CT_BENCH_COLD, &spans->run, 1, TICKS_UNTIL_WARM - FIRST_TICKS, cold.warm);
    ct_bench_in_turns(CT_BENCH_COLD, ticks, CT_BENCH_VARIANTS, WARM_ROUNDS, cold.warm);
    return cold;
}

void ct_bench_save_curve(const char *directory, const char *name,
                         const struct ct_bench_distribution *distribution)
{
    char path[4096];

    if (!directory)
        return;
    snprintf(path, sizeof path, "%s/%s.dat", directory, name);

    FILE *file = fopen(path, "we");

    for (size_t i = 0; file && i < CT_BENCH_CURVE_POINTS; i++)
        fprintf(file, "%.4f %.1f\n", ct_bench_curve_percent(i), distribution->curve[i]);
    if (!file || fclose(file) != 0)
        ct_bench_fail("cannot write %s", path);
}
