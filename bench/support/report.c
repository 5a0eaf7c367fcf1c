/* Prints the titles, rows and targets of bench.h. */
#include "support/bench.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define LABEL "  %-46s"

static bool in_latency_table;

/* Flushed, so that a forked child never repeats a line and progress shows through a pipe. */
static void end_line(bool is_latency_row)
{
    in_latency_table = is_latency_row;
    putchar('\n');
    fflush(stdout);
}

static void print_figure(const char *label, double value, const char *unit)
{
    int decimals = value >= 1000 ? 0 : value >= 10 ? 1 : 2;

    printf(LABEL " %9.*f %s", label, decimals, value, unit);
}

void ct_bench_title(const char *format, ...)
{
    va_list arguments;

    putchar('\n');
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    end_line(false);
}

void ct_bench_row(const char *label, double value, const char *unit)
{
    print_figure(label, value, unit);
    end_line(false);
}

void ct_bench_latency_row(const char *label, const struct ct_bench_summary *summary,
                          uint64_t page_faults)
{
    if (!in_latency_table)
        printf(LABEL " %9s %9s %9s %9s %9s %7s\n", "nanoseconds", "median", "p99", "p99.9",
               "p99.99", "maximum", "faults");
    printf(LABEL " %9.1f %9.1f %9.0f %9.0f %9.0f %7" PRIu64, label, summary->median, summary->p99,
           summary->p999, summary->p9999, summary->maximum, page_faults);
    end_line(true);
}

void ct_bench_target(const char *label, double value, const char *unit, enum ct_bench_bound bound,
                     double target)
{
    bool at_most = bound == CT_BENCH_AT_MOST;
    bool met = at_most ? value <= target : value >= target;

    print_figure(label, value, unit);
    printf("  (target: at %s %.10g) %s", at_most ? "most" : "least", target,
           met ? "met" : "missed");
    end_line(false);
}

void ct_bench_ratio(const char *label, double value, double reference, enum ct_bench_bound bound,
                    double target)
{
    if (!(reference > 0))
        ct_bench_fail("%s: the reference measured %g", label, reference);
    ct_bench_target(label, value / reference, "x", bound, target);
}

void ct_bench_skipped(const char *label, const char *reason)
{
    printf(LABEL " skipped: %s", label, reason);
    end_line(false);
}

void ct_bench_fail(const char *format, ...)
{
    va_list arguments;

    fprintf(stderr, "%s: ", program_invocation_short_name);
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(1);
}
