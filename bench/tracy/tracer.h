/* What a tracer supplies to the program that measures it. */
#pragma once

#include "support/sites.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A part of the name of each of the tracer's background threads. */
extern const char ct_tracer_worker_name[];

/* How many zones have been recorded. */
extern size_t ct_tracer_zones;

void ct_tracer_prepare(void);

/* Records that many empty zones, one after another. */
void ct_tracer_record(size_t count);

/* A tick of different zones. It leaves ct_tracer_zones alone. */
extern const struct ct_bench_tick ct_bench_different_spans;

#ifdef __cplusplus
}
#endif
