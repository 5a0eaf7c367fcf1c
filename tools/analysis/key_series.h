/* Chooses the series whose worst cases `stats`, `why` and the report explain unasked. */
#pragma once

#include "analysis/analysis.h"

/*
 * Fills `series` with at most `limit` of that type, the worst first, and returns how many.
 *
 * Spans: those that missed their budget, by their largest overrun; others that have one; the ticks
 * of loops; and other outermost spans that repeat. Failing all of those, the one with the most
 * time. Loops go by ct_loop_lateness(), and flows by their maximum.
 */
size_t ct_key_series(const struct ct_analysis *analysis, enum ct_series_type type,
                     const struct ct_series **series, size_t limit);

/* A loop's longest period, as a multiple of its median. */
double ct_loop_lateness(const struct ct_series *loop);
