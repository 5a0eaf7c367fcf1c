/* Our Tracy output against the stock client, each recording a million zones a second. */
#include "support/tracy.h"

static void compare(bool viewer)
{
    struct ct_bench_tracy_load stock;
    struct ct_bench_tracy_load ours;

    ct_bench_title("The Tracy output against the stock client 0.13.1, %s",
                   viewer ? "with a viewer connected" : "with no viewer");

    const char *reason = ct_bench_tracy_load(true, viewer, &stock);

    if (!reason)
        reason = ct_bench_tracy_load(false, viewer, &ours);
    if (reason) {
        ct_bench_skipped("Tracy", reason);
        return;
    }
    ct_bench_row("stock zone, median", stock.zone_ns, "ns");
    ct_bench_row("our span, median", ours.zone_ns, "ns");
    ct_bench_row("stock, its worker's CPU per zone", stock.worker_ns, "ns");
    ct_bench_row("ours, all our threads' CPU per span", ours.worker_ns, "ns");
    ct_bench_row("stock, memory gained", stock.growth_mib, "MiB");
    ct_bench_row("ours, memory gained", ours.growth_mib, "MiB");
    ct_bench_ratio("our span / stock zone, median", ours.zone_ns, stock.zone_ns, CT_BENCH_AT_MOST,
                   1);

    /* With no viewer the stock worker does nothing: it lets the queue grow. */
    if (viewer)
        ct_bench_ratio("our CPU / stock worker's", ours.worker_ns, stock.worker_ns,
                       CT_BENCH_AT_MOST, 0.9);
}

int main(void)
{
    compare(true);
    compare(false);
    return 0;
}
