/* Fills the tables of misses, hazards, gaps and paths, with the analysis that `why` makes. */
#pragma once

#include "analysis/analysis.h"
#include "sql/writer.h"

struct ct_sql_misses {
    struct ct_analysis *analysis; /* pass the trace to its sink */
    struct ct_sql_writer *writer;
    uint64_t count;
};

void ct_sql_misses_init(struct ct_sql_misses *misses, struct ct_sql_writer *writer);

/* After the sink's stop. */
void ct_sql_misses_finish(struct ct_sql_misses *misses);
void ct_sql_misses_free(struct ct_sql_misses *misses);
