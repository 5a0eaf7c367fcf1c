/*
 * usage: cold [DIRECTORY]
 * What a span costs a loop that wakes with cold caches, against Tracy and LTTng. The curves for
 * plot.gnuplot go into DIRECTORY.
 */
#include <stdio.h>

#include "ours/session.h"
#include "support/lttng.h"
#include "support/tracy.h"

#define HEADER_ROUNDS 1200

/* From ours/sites.c. Release 1 had the whole record path inline at each marker. */
extern const struct ct_bench_tick ct_bench_different_spans, ct_bench_inline_spans;

static void print_row(const char *tracer, const char *what,
                      const struct ct_bench_distribution *distribution)
{
    char label[64];

    snprintf(label, sizeof label, "%s, %s", tracer, what);
    ct_bench_latency_row(label, &distribution->ns, distribution->page_faults);
}

static void print_results(const char *tracer, const struct ct_bench_cold *cold, const char *skipped,
                          const char *directory)
{
    char name[64];

    if (skipped) {
        ct_bench_skipped(tracer, skipped);
        return;
    }
    print_row(tracer, "first 3 s", &cold->first);
    print_row(tracer, "warm", &cold->warm[CT_BENCH_SPANS]);
    print_row(tracer, "warm, one site 20 times", &cold->warm[CT_BENCH_ONE_SITE]);
    snprintf(name, sizeof name, "cold-first-%s", tracer);
    ct_bench_save_curve(directory, name, &cold->first);
    snprintf(name, sizeof name, "cold-warm-%s", tracer);
    ct_bench_save_curve(directory, name, &cold->warm[CT_BENCH_SPANS]);
}

static void compare_with_floor(const struct ct_bench_cold *ours)
{
    double spans = ours->warm[CT_BENCH_SPANS].ns.median;
    double floor = ours->warm[CT_BENCH_FLOOR].ns.median;
    double work = ours->warm[CT_BENCH_NO_MARKERS].ns.median;

    ct_bench_target("code at each site", ours->site_bytes, "bytes", CT_BENCH_AT_MOST, 32);
    ct_bench_ratio("median / floor", spans, floor, CT_BENCH_AT_MOST, 1.3);
    ct_bench_row("the same, each less the tick with no markers", (spans - work) / (floor - work),
                 "x");
    ct_bench_row("one site: median / its floor",
                 ours->warm[CT_BENCH_ONE_SITE].ns.median /
                     ours->warm[CT_BENCH_ONE_SITE_FLOOR].ns.median,
                 "x");
}

static void compare_with_tracy(const struct ct_bench_cold *ours, const struct ct_bench_cold *tracy)
{
    const struct ct_bench_summary *span = &ours->warm[CT_BENCH_SPANS].ns;
    const struct ct_bench_summary *zone = &tracy->warm[CT_BENCH_SPANS].ns;

    ct_bench_row("code at each of Tracy's sites", tracy->site_bytes, "bytes");
    ct_bench_ratio("median / Tracy's", span->median, zone->median, CT_BENCH_AT_MOST, 0.25);
    ct_bench_ratio("warm p99 / Tracy's", span->p99, zone->p99, CT_BENCH_AT_MOST, 0.33);
    ct_bench_ratio("first p99 / Tracy's", ours->first.ns.p99, tracy->first.ns.p99, CT_BENCH_AT_MOST,
                   0.1);
}

int main(int argc, char **argv)
{
    /* As many take turns as in ct_bench_cold(), so that each is as cold as there. */
    ct_bench_work *const headers[CT_BENCH_VARIANTS] = {
        ct_bench_different_spans.run, ct_bench_inline_spans.run, ct_bench_floor_tick.run,
        ct_bench_bare_tick.run, ct_bench_two_reads};
    const char *directory = argc > 1 ? argv[1] : NULL;
    struct ct_bench_distribution on[CT_BENCH_VARIANTS], off[CT_BENCH_VARIANTS];
    struct ct_bench_cold lttng, tracy;

    ct_bench_session_start("cold.json", (struct cactus_trace_options){0});

    struct ct_bench_cold ours = ct_bench_cold(&ct_bench_different_spans, ct_bench_spans);

    ct_bench_in_turns(CT_BENCH_COLD, headers, CT_BENCH_VARIANTS, HEADER_ROUNDS, on);
    cactus_trace_stop();
    ct_bench_in_turns(CT_BENCH_COLD, headers, CT_BENCH_VARIANTS, HEADER_ROUNDS, off);
    ct_bench_session_stop();

    const char *no_lttng = ct_bench_lttng_cold(&lttng);
    const char *no_tracy = ct_bench_tracy_cold(&tracy);

    ct_bench_title("Cold: 20 different spans a tick at 1 kHz, 4 MiB touched between; a tick / 20");
    print_row("no markers", "only their work", &ours.warm[CT_BENCH_NO_MARKERS]);
    print_row("the floor", "two counter reads", &ours.warm[CT_BENCH_FLOOR]);
    print_row("the floor", "one site 20 times", &ours.warm[CT_BENCH_ONE_SITE_FLOOR]);
    ct_bench_save_curve(directory, "cold-floor", &ours.warm[CT_BENCH_FLOOR]);
    print_results("ours", &ours, NULL, directory);
    print_row("ours", "tracing off", &off[0]);
    print_row("release 1's header", "warm", &on[1]);
    print_row("release 1's header", "tracing off", &off[1]);
    print_results("Tracy", &tracy, no_tracy, directory);
    print_results("LTTng", &lttng, no_lttng, directory);
    compare_with_floor(&ours);
    ct_bench_row("median / release 1's header", on[0].ns.median / on[1].ns.median, "x");
    ct_bench_ratio("tracing off / release 1's header", off[0].ns.median, off[1].ns.median,
                   CT_BENCH_AT_MOST, 1);
    if (!no_tracy)
        compare_with_tracy(&ours, &tracy);
    if (!no_lttng)
        ct_bench_ratio("first p99 / LTTng's", ours.first.ns.p99, lttng.first.ns.p99,
                       CT_BENCH_AT_MOST, 0.1);
    return 0;
}
