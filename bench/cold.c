/*
 * usage: cold [DIRECTORY]
 * What a span costs a loop that wakes with cold caches, against Tracy and LTTng. The curves for
 * plot.gnuplot go into DIRECTORY.
 */
#include <stdio.h>

#include "ours/session.h"
#include "support/lttng.h"
#include "support/tracy.h"

static void print_results(const char *tracer, const struct ct_bench_cold *cold, const char *skipped,
                          const char *directory)
{
    const struct ct_bench_distribution *distributions[] = {&cold->first, &cold->warm};
    const char *const states[] = {"first", "warm"};
    char text[64];

    if (skipped)
        ct_bench_skipped(tracer, skipped);
    for (int i = 0; i < 2 && !skipped; i++) {
        snprintf(text, sizeof text, "%s, %s", tracer, i ? "warm" : "first 3 s");
        ct_bench_latency_row(text, &distributions[i]->ns, distributions[i]->page_faults);
        snprintf(text, sizeof text, "cold-%s-%s", states[i], tracer);
        ct_bench_save_curve(directory, text, distributions[i]);
    }
}

int main(int argc, char **argv)
{
    const char *directory = argc > 1 ? argv[1] : NULL;
    struct ct_bench_cold lttng, tracy;

    ct_bench_session_start("cold.json", (struct cactus_trace_options){0});

    struct ct_bench_cold ours = ct_bench_cold(ct_bench_spans);

    ct_bench_session_stop();

    const char *no_lttng = ct_bench_lttng_cold(&lttng);
    const char *no_tracy = ct_bench_tracy_cold(&tracy);

    ct_bench_title("Cold: 20 spans a tick at 1 kHz, 4 MiB touched between; ns a span, over ticks");
    ct_bench_latency_row("two counter reads (the floor)", &ours.floor.ns, ours.floor.page_faults);
    ct_bench_save_curve(directory, "cold-floor", &ours.floor);
    print_results("ours", &ours, NULL, directory);
    print_results("Tracy", &tracy, no_tracy, directory);
    print_results("LTTng", &lttng, no_lttng, directory);
    ct_bench_ratio("median / floor", ours.warm.ns.median, ours.floor.ns.median, CT_BENCH_AT_MOST,
                   1.25);
    if (!no_tracy) {
        ct_bench_ratio("median / Tracy's", ours.warm.ns.median, tracy.warm.ns.median,
                       CT_BENCH_AT_MOST, 1);
        ct_bench_ratio("first p99 / Tracy's", ours.first.ns.p99, tracy.first.ns.p99,
                       CT_BENCH_AT_MOST, 0.1);
        ct_bench_ratio("warm p99 / Tracy's", ours.warm.ns.p99, tracy.warm.ns.p99, CT_BENCH_AT_MOST,
                       1);
    }
    if (!no_lttng)
        ct_bench_ratio("first p99 / LTTng's", ours.first.ns.p99, lttng.first.ns.p99,
                       CT_BENCH_AT_MOST, 0.1);
    return 0;
}
