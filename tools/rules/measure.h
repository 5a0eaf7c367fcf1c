/* The figures of a series that a rule can be about, such as "p99.9" or "jitter". */
#ifndef CT_RULES_MEASURE_H
#define CT_RULES_MEASURE_H

#include "analysis/analysis.h"

enum ct_statistic {
    CT_COUNT_OF,
    CT_TOTAL,
    CT_SELF,
    CT_MINIMUM,
    CT_MEAN,
    CT_PERCENTILE,
    CT_MAXIMUM,
    CT_MISSES,
    CT_CUT_COUNT,
    CT_JITTER,
    CT_UNFINISHED,
    CT_LAST,
    /* These are of the whole trace. */
    CT_ALL_DROPS,
    CT_ALL_MISSES,
    CT_ALL_ERRORS,
    CT_ALL_WARNINGS,
};

#define CT_ABOUT(subject) (1U << (subject))

struct ct_measure {
    enum ct_statistic figure;
    double percent;
    unsigned subjects; /* those that have it, as CT_ABOUT() bits */
    bool is_count;     /* or else a duration, or a counter's value */
};

/* False unless the word is a figure of a series; or with `whole`, of the whole trace. */
bool ct_measure_parse(struct ct_strview word, bool whole, struct ct_measure *measure);

/* The names of a subject's figures, with commas between them. */
const char *ct_measure_names(enum ct_subject subject);

/* False if the series has no such figure, as a span has no maximum if all were cut. */
bool ct_measure_of(const struct ct_measure *measure, const struct ct_series *series,
                   long double *value);
bool ct_measure_of_trace(const struct ct_measure *measure, const struct ct_analysis *analysis,
                         long double *value);

#endif
