/* Pairs the series of two runs, for `diff`. */
#pragma once

#include "analysis/sections.h"

struct ct_series_pair {
    const struct ct_series *a, *b; /* either is NULL if only the other run has it */
};

struct ct_series_pairs {
    struct ct_series_pair *all; /* free it with ct_free() */
    size_t count;
};

/*
 * Pairs a section's rows by name. Loops are also paired by their thread's name, because ids differ
 * from run to run. The pairs whose change costs or saves the most time come first, and series
 * that only one run has come last.
 */
struct ct_series_pairs ct_series_pairs_match(const struct ct_section *section,
                                             const struct ct_analysis *run_a,
                                             const struct ct_analysis *run_b);

/* A weight for the section of loops that gives a row to irregular loops too. */
uint64_t ct_weight_of_any_loop(const struct ct_series *series);
