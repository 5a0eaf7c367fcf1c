/*
 * Measurements in a live LTTng session, made by a separate program with a private session daemon.
 * A benchmark that uses them has $(LTTNG_BENCH) among its NEEDS.
 */
#pragma once

#include "support/loop.h"

/* CPU time for each span, in ns. */
struct ct_bench_lttng_cost {
    double direct;  /* two tracepoints with just a name */
    double sink;    /* the LTTng sink alone */
    double library; /* all of the library's threads, from the ring to the tracepoints */
};

/*
 * Each returns NULL, or the reason to skip the measurement: LTTng cannot run here, or it discarded
 * events in every attempt. The first two time a pair of direct tracepoints, each with a name.
 */
const char *ct_bench_lttng_hot(struct ct_bench_hot *pair);
const char *ct_bench_lttng_cold(struct ct_bench_cold *pair);
const char *ct_bench_lttng_cost(struct ct_bench_lttng_cost *cost);
