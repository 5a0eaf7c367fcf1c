/*
 * Measurements in a live LTTng session, made by a separate program with a private session daemon.
 * A benchmark that uses them has $(LTTNG_BENCH) among its NEEDS.
 */
#ifndef CT_BENCH_SUPPORT_LTTNG_H
#define CT_BENCH_SUPPORT_LTTNG_H

#include "support/bench.h"

/* One pair of direct tracepoints, each with a name, less the time of the two clock reads. */
struct ct_bench_lttng_pair {
    struct ct_bench_summary ns;
    uint64_t page_faults;
};

/* CPU time for each span, in ns. */
struct ct_bench_lttng_cost {
    double direct; /* two tracepoints with just a name */
    double sink;   /* the LTTng sink alone */
};

/*
 * Each returns NULL, or the reason to skip the measurement: LTTng cannot run here, or it discarded
 * events in every attempt. Hot is back to back; cold is 20 pairs in each tick of a 1 kHz loop that
 * touches 4 MiB between ticks.
 */
const char *ct_bench_lttng_hot(struct ct_bench_lttng_pair *pair);
const char *ct_bench_lttng_cold(struct ct_bench_lttng_pair *pair);
const char *ct_bench_lttng_cost(struct ct_bench_lttng_cost *cost);

#endif
