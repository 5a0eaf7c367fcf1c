/* Our Tracy output against the stock client, each recording a million zones a second. */
#include "support/tracy.h"

static void compare(bool viewer)
{
    struct ct_bench_tracy_result stock;
    struct ct_bench_tracy_result ours;

    ct_bench_title("The Tracy output against the stock client 0.13.1, %s",
                   viewer ? "with a viewer connected" : "with no viewer");

    const char *reason =
        ct_bench_tracy((struct ct_bench_tracy_run){.stock = true, .viewer = viewer}, &stock);

    if (!reason)
        reason = ct_bench_tracy((struct ct_bench_tracy_run){.viewer = viewer}, &ours);
    if (reason) {
        ct_bench_skipped("Tracy", reason);
        return;
    }
    ct_bench_latency_row("stock zone, in groups of 100", &stock.ns, stock.page_faults);
    ct_bench_latency_row("our span, likewise", &ours.ns, ours.page_faults);
    ct_bench_row("stock, its threads' CPU per zone", stock.background_ns, "ns");
    ct_bench_row("ours, all our threads' CPU per span", ours.background_ns, "ns");
    ct_bench_row("stock, memory gained", stock.growth_mib, "MiB");
    ct_bench_row("ours, memory gained", ours.growth_mib, "MiB");
    ct_bench_ratio("our span / stock zone, median", ours.ns.median, stock.ns.median,
                   CT_BENCH_AT_MOST, 1);

    /* With no viewer the stock worker does nothing: it lets the queue grow. */
    if (viewer)
        ct_bench_ratio("our CPU / stock worker's", ours.background_ns, stock.background_ns,
                       CT_BENCH_AT_MOST, 1);
}

int main(void)
{
    compare(true);
    compare(false);
    return 0;
}
