/* What a rule can measure, such as "p99.9" or "jitter". Messages and docs call this a "figure". */
#pragma once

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
    CT_STAT_UNMATCHED,
    CT_STAT_LAST,
    /* The rest are statistics of the whole trace, and not of one series. */
    CT_STAT_TRACE_DROPS,
    CT_STAT_TRACE_GAPS,
    CT_STAT_TRACE_UNMATCHED,
    CT_STAT_TRACE_CRASHES,
    CT_STAT_TRACE_MISSES,
    CT_STAT_TRACE_HAZARDS,
    CT_STAT_TRACE_ERRORS,
    CT_STAT_TRACE_WARNINGS,
};

#define CT_TYPE_BIT(type) (1U << (type))

struct ct_metric {
    enum ct_statistic statistic;
    double percent; /* for CT_STAT_PERCENTILE */
    unsigned types; /* CT_TYPE_BIT() of each type of series that has it; 0 for the whole trace */
    bool is_count;  /* or else a duration, or a counter's value */
};

/* False unless the word names a metric: of a series, or with `of_trace` of the whole trace. */
bool ct_metric_parse(struct ct_strview word, bool of_trace, struct ct_metric *metric);

/* The metrics that a type of series has, as a list for a message. */
const char *ct_metric_names(enum ct_series_type type);

/* Each is false if there is no value: a span has no maximum if all were cut, for example. */
bool ct_metric_of_series(const struct ct_metric *metric, const struct ct_series *series,
                         long double *value);
bool ct_metric_of_trace(const struct ct_metric *metric, const struct ct_analysis *analysis,
                        long double *value);
