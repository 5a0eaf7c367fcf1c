/* cactus_trace, set up for a measurement. The calling thread records, pinned to the first CPU. */
#pragma once

#include <cactus_trace/cactus_trace.h>

#include "support/loop.h"

/* `output` is a file name in the scratch directory, or NULL for JSON into /dev/null. */
void ct_bench_session_start(const char *output, struct cactus_trace_options options);

/* Shuts down and removes the file. Fails the benchmark if the library reported a loss or error. */
void ct_bench_session_stop(void);

/* CPU time of every thread but the caller. */
uint64_t ct_bench_other_threads_cpu_ns(void);

/* Empty spans, one after another. */
ct_bench_work ct_bench_spans;

/* Does `count` operations at `per_second`: a batch each millisecond, with a sleep after it. */
void ct_bench_run_at_rate(ct_bench_work *work, size_t count, size_t per_second);
