/* Chooses the spans whose worst cases `stats` and the report explain unasked. */
#pragma once

#include "analysis/analysis.h"

/*
 * In this order: spans that missed their budget, others that have one, the ticks of loops, and
 * other outermost spans that repeat. Failing all of those, the one with the most time. Returns how
 * many.
 */
size_t ct_key_spans(const struct ct_analysis *analysis, const struct ct_series **spans,
                    size_t limit);
