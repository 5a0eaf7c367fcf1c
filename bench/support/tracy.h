/*
 * The stock Tracy client, or our own Tracy output, under one loop (bench/tracy/loop.c). Each run is
 * in a network namespace of its own, since the stock client listens and broadcasts everywhere.
 * A benchmark that uses this needs $(TRACY_BENCH).
 */
#ifndef CT_BENCH_SUPPORT_TRACY_H
#define CT_BENCH_SUPPORT_TRACY_H

#include "support/bench.h"

struct ct_bench_tracy_run {
    bool stock;
    bool viewer; /* one that decompresses all it gets, and keeps none of it */
    bool cold;   /* 20 zones a tick at 1 kHz, with 4 MiB touched between; else 1,000 a tick */
};

struct ct_bench_tracy_result {
    struct ct_bench_summary ns; /* hot: per zone, in groups of 100; cold: per tick */
    uint64_t page_faults;       /* of the recording thread */
    double background_ns;       /* CPU time per zone of all other threads */
    double growth_mib;          /* of resident memory */
};

/* NULL, or the reason why it cannot be measured here. */
const char *ct_bench_tracy(struct ct_bench_tracy_run run, struct ct_bench_tracy_result *result);

#endif
