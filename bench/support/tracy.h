/*
 * Measurements of the stock Tracy client (Tracy's own library), made by a separate program in a
 * network namespace of its own, since that client listens and broadcasts everywhere. The viewer
 * decompresses all that it gets, and keeps none of it. A benchmark that uses them has
 * $(TRACY_BENCH) among its NEEDS.
 */
#pragma once

#include "support/loop.h"

/* At a million zones a second. */
struct ct_bench_tracy_load {
    double zone_ns;    /* the recording thread's median */
    double worker_ns;  /* CPU time per zone of the stock client's worker, or of all our threads */
    double growth_mib; /* of resident memory */
};

/* Each returns NULL, or the reason to skip the measurement. The cold one has a viewer. */
const char *ct_bench_tracy_hot(bool viewer, struct ct_bench_hot *hot);
const char *ct_bench_tracy_cold(struct ct_bench_cold *cold);

/* Unless `stock`, it measures our own Tracy output in the same way. */
const char *ct_bench_tracy_load(bool stock, bool viewer, struct ct_bench_tracy_load *load);

/* What the program writes to its standard output. */
struct ct_bench_tracy_report {
    uint64_t zones;
    struct ct_bench_hot hot;
    struct ct_bench_cold cold;
    struct ct_bench_tracy_load load;
};
