/* Adds a gap to an analysis: one that the trace has, or one that a limit of the analysis makes. */
#pragma once

#include "analysis/analysis.h"

/* Lists the gap, once it has filled in the origin and the process, which is that of `thread`. */
void ct_count_gap(struct ct_analysis *analysis, const struct ct_analysed_thread *thread,
                  struct ct_found_gap found);
