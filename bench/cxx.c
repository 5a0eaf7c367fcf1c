/* What the markers of cactus_trace.hpp and Tracy's markup cost, against a plain span in C. */
#include "ours/cxx.h"

#include "ours/session.h"

#define SECONDS 0.3

int main(void)
{
    ct_bench_title("C++ and Tracy's markup, a million a second");
    for (const struct ct_bench_cxx_case *one = ct_bench_cxx_cases; one->label; one++) {
        ct_bench_session_start("cxx.ctrace", (struct cactus_trace_options){.ring = "32M"});

        const struct ct_bench_cost cost = ct_bench_cost(one->work, ct_bench_spans, SECONDS);

        ct_bench_session_stop();
        ct_bench_row(one->label, cost.work, "ns");
        ct_bench_ratio("  / plain span", cost.work, cost.floor, CT_BENCH_AT_MOST, one->most);
    }
    return 0;
}
