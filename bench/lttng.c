/* What the LTTng output costs, against tracepoints fired directly into the same live session. */
#include "support/lttng.h"

int main(void)
{
    struct ct_bench_lttng_cost cost;

    ct_bench_title("The LTTng output against direct tracepoints: CPU time per span");

    const char *reason = ct_bench_lttng_cost(&cost);

    if (reason) {
        ct_bench_skipped("LTTng", reason);
        return 0;
    }
    ct_bench_row("direct pair, a name only", cost.direct, "ns");
    ct_bench_row("the sink alone", cost.sink, "ns");
    ct_bench_row("the drain and the sink", cost.library, "ns");
    ct_bench_ratio("drain and sink / direct pair", cost.library, cost.direct, CT_BENCH_AT_MOST,
                   1.3);
    return 0;
}
