/*
 * The data behind a report's charts: series over time, and the events around each worst case.
 * Only a finished analysis knows which those are, so they are gathered in a second pass.
 *
 * Every part has a limit, and together these keep the page below 5 MB.
 */
#pragma once

#include "analysis/analysis.h"

#define CT_REPORT_KEY_SPANS 4
#define CT_REPORT_CASES 7 /* for the first key span; the others get fewer */
#define CT_EXCERPTS_MAX 16
#define CT_EXCERPT_ITEMS 1500
#define CT_TRENDS_MAX 48
#define CT_TREND_BINS 300

/* The values of one series over time, in bins of equal length. */
struct ct_trend {
    const struct ct_series *series;
    struct ct_trend_bin {
        double min, max, sum;
        uint64_t count;
    } bins[CT_TREND_BINS];
};

/* A bar or a mark in a gantt chart. */
struct ct_gantt_item {
    const char *kind; /* a Kind of page/data.js */
    uint64_t start, end;
    uint64_t flow;     /* for a marker: its flow's serial, or 0 */
    uint64_t flow_age; /* and the time since that flow began */
    double weight;     /* where there are too many items, the lowest weights are left out */
    uint32_t thread, depth;
    bool cut;
    char name[100];
};

/* What all threads did around one worst case, for its gantt chart. */
struct ct_excerpt {
    const struct ct_series *span;
    const struct ct_worst_case *focus;
    uint64_t from, to;
    struct ct_gantt_item *items; /* by falling weight, after ct_chart_data_finish() */
    size_t count, capacity;
    uint64_t seen; /* items, including those that were left out */
};

struct ct_chart_data {
    const struct ct_analysis *analysis;
    struct ct_excerpt excerpts[CT_EXCERPTS_MAX]; /* by key span, and then longest first */
    size_t excerpt_count;
    struct ct_trend trends[CT_TRENDS_MAX];
    size_t trend_count;
    uint8_t *trend_of[CT_SERIES_TYPE_COUNT]; /* by a series' number: its trend's index + 1, or 0 */
};

/* Chooses the trends and excerpts. `charts` must be zeroed, and the analysis must outlive it. */
void ct_chart_data_plan(struct ct_chart_data *charts, const struct ct_analysis *analysis);

/*
 * The `on_event` callback of a second analysis of the same events, with `charts` as its context.
 * That analysis gives each series and thread the same number as the first did.
 */
void ct_chart_data_add_event(const struct ct_analysed_event *analysed, void *context);

/* Call it after the second analysis. */
void ct_chart_data_finish(struct ct_chart_data *charts);

void ct_chart_data_free(struct ct_chart_data *charts);
