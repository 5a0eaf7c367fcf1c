/*
 * usage: span [DIRECTORY]
 * What a span costs a hot loop, against Tracy and LTTng. The curves for plot.gnuplot go into
 * DIRECTORY.
 */
#include "ours/session.h"
#include "support/lttng.h"
#include "support/tracy.h"

static void phases(size_t count)
{
    while (count--)
        CACTUS_TRACE_NEXT("phase");
}

static void print_result(const char *label, const char *name, const struct ct_bench_hot *hot,
                         const char *skipped, const char *directory)
{
    if (skipped) {
        ct_bench_skipped(label, skipped);
        return;
    }

    /* The counter is too coarse to give the median of single spans. */
    struct ct_bench_summary ns = hot->single.ns;

    ns.median = hot->cost.work;
    ct_bench_latency_row(label, &ns, hot->single.page_faults);
    ct_bench_save_curve(directory, name, &hot->single);
}

int main(int argc, char **argv)
{
    const char *directory = argc > 1 ? argv[1] : NULL;
    struct ct_bench_hot lttng, tracy, tracy_alone;

    ct_bench_session_start("span.json", (struct cactus_trace_options){0});

    struct ct_bench_hot floor = ct_bench_hot(ct_bench_two_reads);
    struct ct_bench_hot span = ct_bench_hot(ct_bench_spans);
    struct ct_bench_cost phase = ct_bench_cost(phases, ct_bench_two_reads, 0.5);

    cactus_trace_stop();

    struct ct_bench_cost off = ct_bench_cost(ct_bench_spans, ct_bench_two_reads, 0.2);

    ct_bench_session_stop();

    const char *no_lttng = ct_bench_lttng_hot(&lttng);
    const char *no_tracy = ct_bench_tracy_hot(true, &tracy);
    const char *no_tracy_alone = ct_bench_tracy_hot(false, &tracy_alone);

    ct_bench_title("A span in a hot loop, a million a second");
    print_result("two counter reads (the floor)", "hot-floor", &floor, NULL, directory);
    print_result("our span, drain writing JSON", "hot-ours", &span, NULL, directory);
    print_result("Tracy zone, viewer connected", "hot-tracy", &tracy, no_tracy, directory);
    print_result("Tracy zone, no viewer", "hot-tracy-alone", &tracy_alone, no_tracy_alone,
                 directory);
    print_result("LTTng-UST pair, live session", "hot-lttng", &lttng, no_lttng, directory);
    ct_bench_row("our phase marked with NEXT", phase.work, "ns");
    ct_bench_target("our span, tracing off", off.work, "ns", CT_BENCH_AT_MOST, 3);
    ct_bench_ratio("span / floor", span.cost.work, span.cost.floor, CT_BENCH_AT_MOST, 1.08);
    if (!no_lttng)
        ct_bench_ratio("LTTng pair / span", lttng.cost.work, span.cost.work, CT_BENCH_AT_LEAST, 8);
    if (!no_tracy) {
        ct_bench_ratio("span / Tracy zone", span.cost.work, tracy.cost.work, CT_BENCH_AT_MOST, 1);
        ct_bench_ratio("phase / Tracy zone", phase.work, tracy.cost.work, CT_BENCH_AT_MOST, 0.6);
    }
    if (!no_tracy_alone)
        ct_bench_ratio("span / Tracy zone with no viewer", span.cost.work, tracy_alone.cost.work,
                       CT_BENCH_AT_MOST, 1);
    return 0;
}
