/* The clocks, CPU pinning and percentiles of bench.h. */
#include "support/bench.h"

#include <errno.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

static cpu_set_t initial_cpus;

static uint64_t read_clock(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

uint64_t ct_bench_now_ns(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

uint64_t ct_bench_process_cpu_ns(void)
{
    return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

uint64_t ct_bench_thread_cpu_ns(void)
{
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

uint64_t ct_bench_children_cpu_ns(void)
{
    struct rusage usage;

    getrusage(RUSAGE_CHILDREN, &usage);
    return (uint64_t)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000000 +
           (uint64_t)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1000;
}

uint64_t ct_bench_page_faults(void)
{
    struct rusage usage;

    getrusage(RUSAGE_THREAD, &usage);
    return (uint64_t)(usage.ru_minflt + usage.ru_majflt);
}

__attribute__((constructor)) static void remember_cpus(void)
{
    if (sched_getaffinity(0, sizeof initial_cpus, &initial_cpus) != 0)
        ct_bench_fail("cannot list the CPUs: %s", strerror(errno));
}

static void run_on(const cpu_set_t *cpus)
{
    if (sched_setaffinity(0, sizeof *cpus, cpus) != 0)
        ct_bench_fail("cannot choose a CPU: %s", strerror(errno));
}

void ct_bench_pin(unsigned index)
{
    unsigned wanted = index % (unsigned)CPU_COUNT(&initial_cpus), seen = 0;
    cpu_set_t chosen;

    CPU_ZERO(&chosen);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &initial_cpus) && seen++ == wanted)
            CPU_SET(cpu, &chosen);
    run_on(&chosen);
}

void ct_bench_unpin(void)
{
    run_on(&initial_cpus);
}

void *ct_bench_allocate(size_t count, size_t size)
{
    void *memory = reallocarray(NULL, count, size);

    if (!memory)
        ct_bench_fail("no memory for %zu items of %zu bytes", count, size);
    /* The compiler would turn a memset into calloc, which touches nothing. */
    explicit_bzero(memory, count * size);
    return memory;
}

double ct_bench_percentile(const double *sorted, size_t count, double percent)
{
    /* The 1e-6 keeps a product that should be whole from being rounded up. */
    double rank = ceil((double)count * percent / 100 - 1e-6);

    return sorted[rank < 1 ? 0 : (size_t)rank - 1];
}

static int compare_samples(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;

    return (a > b) - (a < b);
}

struct ct_bench_summary ct_bench_summarize(double *samples, size_t count)
{
    double sum = 0;

    if (count == 0)
        ct_bench_fail("no samples were taken");
    qsort(samples, count, sizeof *samples, compare_samples);
    for (size_t i = 0; i < count; i++)
        sum += samples[i];
    return (struct ct_bench_summary){
        .minimum = samples[0],
        .median = ct_bench_percentile(samples, count, 50),
        .p99 = ct_bench_percentile(samples, count, 99),
        .p999 = ct_bench_percentile(samples, count, 99.9),
        .p9999 = ct_bench_percentile(samples, count, 99.99),
        .maximum = samples[count - 1],
        .mean = sum / (double)count,
    };
}
