/*
 * Turns each pair of "B" and "E" into one complete span, on the threads where nesting them as they
 * come could go wrong: see edge_order.h. That includes threads that also have "X" events, since of
 * two spans that start together the longer is the outer, and so both durations must be known.
 *
 * An end closes the latest open span of its name, or of any name if it has none. Among spans that
 * began together, it takes the one that is closest before it in the file. It is ambiguous if it may
 * close either a span that begins at that very time or an earlier one; those are counted.
 */
#pragma once

#include "input/json/trace.h"

/* If there is such a thread, the trace gets a new sorter. */
int ct_json_pair_spans(struct ct_json_trace *trace, struct ct_error *error);
