/* The figures of a series that a rule can be about, such as "p99.9" or "jitter". */
#ifndef CT_RULES_METRIC_H
#define CT_RULES_METRIC_H

#include "analysis/analysis.h"

enum ct_statistic {
    CT_STAT_COUNT,
    CT_STAT_TOTAL,
    CT_STAT_SELF,
    CT_STAT_MIN,
    CT_STAT_MEAN,
    CT_STAT_PERCENTILE,
    CT_STAT_MAX,
    CT_STAT_MISSES,
    CT_STAT_CUT,
    CT_STAT_JITTER,
    CT_STAT_UNFINISHED,
    CT_STAT_LAST,
    /* These are of the whole trace. */
    CT_STAT_TRACE_DROPS,
    CT_STAT_TRACE_MISSES,
    CT_STAT_TRACE_ERRORS,
    CT_STAT_TRACE_WARNINGS,
};

#define CT_TYPE_BIT(type) (1U << (type))

struct ct_metric {
    enum ct_statistic statistic;
    double percent;
    unsigned types; /* those that have it, as CT_TYPE_BIT() bits */
    bool is_count;  /* or else a duration, or a counter's value */
};

/* False unless the word is a figure of a series; or with `whole`, of the whole trace. */
bool ct_metric_parse(struct ct_strview word, bool whole, struct ct_metric *metric);

/* The names of a subject's figures, with commas between them. */
const char *ct_metric_names(enum ct_series_type type);

/* False if the series has no such figure, as a span has no maximum if all were cut. */
bool ct_metric_of_series(const struct ct_metric *metric, const struct ct_series *series,
                         long double *value);
bool ct_metric_of_trace(const struct ct_metric *metric, const struct ct_analysis *analysis,
                        long double *value);

#endif
