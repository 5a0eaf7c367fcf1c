/*
 * What every benchmark shares: clocks, percentiles, scratch files and the form of the report.
 * A helper that cannot do its job ends the program through ct_bench_fail().
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Makes the compiler compute a value that nothing uses. */
#define CT_BENCH_USE(value) __asm__ volatile("" : : "r,m"(value) : "memory")

uint64_t ct_bench_now_ns(void);
uint64_t ct_bench_process_cpu_ns(void);
uint64_t ct_bench_thread_cpu_ns(void);
/* Of the child processes that have been waited for. */
uint64_t ct_bench_children_cpu_ns(void);

/* The calling thread's page faults so far, minor and major. */
uint64_t ct_bench_page_faults(void);

/*
 * Pins the calling thread to one of the CPUs that the program was started on, counted from 0 and
 * wrapping around. Threads that it starts afterwards inherit that.
 */
void ct_bench_pin(unsigned index);
void ct_bench_unpin(void);

struct ct_bench_summary {
    double minimum, median, p99, p999, p9999, maximum, mean;
};

/* Sorts the samples, of which there must be at least one. */
struct ct_bench_summary ct_bench_summarize(double *samples, size_t count);

/* The nearest-rank percentile of sorted samples. */
double ct_bench_percentile(const double *sorted, size_t count, double percent);

/* Zeroed memory with every page already touched. Release it with free(). */
void *ct_bench_allocate(size_t count, size_t size);

/* Absolute paths, valid until exit. The scratch directory is removed then. */
const char *ct_bench_scratch(const char *name);
const char *ct_bench_built(const char *name);  /* "bin/cactus-trace" */
const char *ct_bench_source(const char *name); /* "README.md" */
const char *ct_bench_conda(const char *name);  /* "PACKAGE/bin/PROGRAM"; it may not exist */

/* The report: a title, then rows, then the comparisons with targets. */
void ct_bench_title(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A row of one figure: ct_bench_row("drain CPU per span", 31.5, "ns"). */
void ct_bench_row(const char *label, double value, const char *unit);

/* A row of latencies in nanoseconds. Column headings are printed above the first of a group. */
void ct_bench_latency_row(const char *label, const struct ct_bench_summary *summary,
                          uint64_t page_faults);

enum ct_bench_bound {
    CT_BENCH_AT_MOST,
    CT_BENCH_AT_LEAST,
};

/* A figure against its target, "met" or "missed". A miss does not change the exit status. */
void ct_bench_target(const char *label, double value, const char *unit, enum ct_bench_bound bound,
                     double target);

/* The same for value / reference, both measured in this run. */
void ct_bench_ratio(const char *label, double value, double reference, enum ct_bench_bound bound,
                    double target);

void ct_bench_skipped(const char *label, const char *reason);

/* For a run whose figures would be wrong. Exits with status 1. */
_Noreturn void ct_bench_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
