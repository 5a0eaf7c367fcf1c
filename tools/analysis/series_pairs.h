/* Matches the series of one run with those of another. */
#ifndef CT_ANALYSIS_SERIES_PAIRS_H
#define CT_ANALYSIS_SERIES_PAIRS_H

#include "analysis/sections.h"

struct ct_series_pair {
    const struct ct_series *a, *b; /* either is NULL if only the other run has it */
};

struct ct_series_pairs {
    struct ct_series_pair *all; /* free it with ct_free() */
    size_t count;
};

/*
 * Pairs a section's rows by name, and loops also by the name of their thread, since ids differ from
 * run to run. Those whose change costs or saves the most time come first, and the unpaired last.
 */
int ct_series_pairs_match(struct ct_series_pairs *pairs, const struct ct_section *section,
                          const struct ct_analysis *a, const struct ct_analysis *b,
                          struct ct_error *error);

/* A weight for the section of loops that also admits those that keep no regular time. */
uint64_t ct_any_loop(const struct ct_series *series);

#endif
