/* Our own library under measurement, with the calling thread as the loop on the first CPU. */
#ifndef CT_BENCH_OURS_SESSION_H
#define CT_BENCH_OURS_SESSION_H

#include <cactus_trace/cactus_trace.h>

#include "support/loop.h"

/* `output` is a file name in the scratch directory, or NULL for JSON into /dev/null. */
void ct_bench_begin(const char *output, struct cactus_trace_options options);

/* Shuts down and removes the file. A run that dropped events doesn't count, and ends the program.
 */
void ct_bench_end(void);

/* CPU time of every thread but the caller. */
uint64_t ct_bench_others_cpu_ns(void);

/* Empty spans, one after another. */
ct_bench_work ct_bench_spans;

/* Calls `work` for `count` in all, spread evenly at `per_second`, sleeping each millisecond. */
void ct_bench_paced(ct_bench_work *work, size_t count, size_t per_second);

#endif
