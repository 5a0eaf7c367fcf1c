/*
 * usage: PROGRAM hot|cold
 * Records zones in a 1 kHz loop, once standard input has ended. Prints, a line each: the other
 * threads' CPU ns per zone, this thread's page faults, the MiB of memory gained, and the samples.
 */
#include "tracy/loop.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/compiler.h"
#include "base/time.h"
#include "support/bench.h"

#define WORK_BYTES (4 * CT_MIB)
#define CATCH_UP_TIME (300 * CT_MS)

static void sleep_until(uint64_t time)
{
    struct timespec until = ct_timespec(time);

    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

static double time_zones(unsigned count)
{
    uint64_t start = ct_bench_now_ns();

    ct_loop_record(count);
    return (double)(ct_bench_now_ns() - start);
}

static double *run_tick(double *sample, volatile char *work)
{
    if (!work) {
        for (unsigned done = 0; done < CT_LOOP_HOT_ZONES; done += CT_LOOP_GROUP)
            *sample++ = time_zones(CT_LOOP_GROUP) / CT_LOOP_GROUP;
        return sample;
    }
    for (size_t at = 0; at < WORK_BYTES; at += 64)
        work[at]++;
    *sample = time_zones(CT_LOOP_COLD_ZONES);
    return sample + 1;
}

static uint64_t background_cpu_ns(void)
{
    uint64_t own = ct_bench_thread_cpu_ns();

    return ct_bench_process_cpu_ns() - own;
}

static double peak_mib(void)
{
    struct rusage usage = {0};

    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_maxrss / 1024;
}

int main(int argc, char **argv)
{
    bool cold = argc > 1 && strcmp(argv[1], "cold") == 0;
    double zones = (double)CT_LOOP_TICKS * (cold ? CT_LOOP_COLD_ZONES : CT_LOOP_HOT_ZONES);
    double *samples = ct_bench_allocate(CT_LOOP_SAMPLES_MAX, sizeof *samples);
    char *work = cold ? ct_bench_allocate(WORK_BYTES, 1) : NULL;
    double *end = samples;

    ct_loop_prepare();
    while (getchar() != EOF)
        continue;
    ct_loop_record(1);
    sleep_until(ct_now() + CATCH_UP_TIME);

    double memory = peak_mib();
    uint64_t cpu = background_cpu_ns();
    uint64_t faults = ct_bench_page_faults();
    uint64_t due = ct_now();

    for (unsigned tick = 0; tick < CT_LOOP_TICKS; tick++) {
        end = run_tick(end, work);
        due = CT_MAX(due + CT_MS, ct_now());
        sleep_until(due);
    }
    faults = ct_bench_page_faults() - faults;
    sleep_until(ct_now() + CATCH_UP_TIME);
    cpu = background_cpu_ns() - cpu;
    printf("%.2f\n%.0f\n%.2f\n", (double)cpu / zones, (double)faults, peak_mib() - memory);
    for (const double *sample = samples; sample < end; sample++)
        printf("%.2f\n", *sample);

    /* Neither tracer's goodbye is wanted: this viewer would not answer it. */
    _exit(fflush(stdout) != 0);
}
