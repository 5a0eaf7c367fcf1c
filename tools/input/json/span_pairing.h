/*
 * On threads that mix "X" events with "B" and "E", turns each pair of the latter into one complete
 * span. Of two spans that start together the longer is the outer, so both durations must be known.
 */
#pragma once

#include "input/json/trace.h"

/* If there is such a thread, the trace gets a new sorter. */
int ct_json_pair_spans(struct ct_json_trace *trace, struct ct_error *error);
