/* The data for one series' charts: its values over time, and their histogram. */
#pragma once

#include "analysis/analysis.h"

#define CT_TREND_BINS 300
#define CT_HISTOGRAM_BINS 60

struct ct_trend {
    const struct ct_series *series;

    /* Of equal length in time. */
    struct ct_trend_bin {
        double min, max, sum;
        double last; /* which a counter keeps until its next sample */
        uint64_t last_at, count, misses;
    } bins[CT_TREND_BINS];

    /* Of equal width: on a logarithmic scale if the values spread widely, else on a linear one. */
    struct {
        uint64_t count, misses;
    } histogram[CT_HISTOGRAM_BINS];
    double low, high;
    bool is_logarithmic;
};

/* `trend` must be zeroed. The series is of the finished analysis. */
void ct_trend_init(struct ct_trend *trend, const struct ct_series *series);

/* For an event of that series, from a second analysis. */
void ct_trend_add(struct ct_trend *trend, const struct ct_analysis *analysis,
                  const struct ct_analysed_event *analysed);
