/*
 * What a report shows beyond an analysis: series over time, the events around each worst case, and
 * log messages. Only a finished analysis knows which to take, so they are gathered in a second
 * pass.
 */
#pragma once

#include "report/excerpt.h"
#include "report/trend.h"

#define CT_REPORT_CASES 7 /* for the first key span; other series get fewer */
#define CT_EXCERPTS_MAX 32
#define CT_TRENDS_MAX 64
#define CT_REPORT_LOGS 1000 /* of errors, and as many warnings */

struct ct_kept_log {
    uint64_t time;
    const struct ct_analysed_thread *thread;
    enum ct_level level;
    char text[500];
};

struct ct_chart_data {
    const struct ct_analysis *analysis;
    struct ct_excerpt excerpts[CT_EXCERPTS_MAX]; /* by series, and then the worst first */
    size_t excerpt_count;
    struct ct_trend trends[CT_TRENDS_MAX];
    size_t trend_count;
    uint8_t *trend_of[CT_SERIES_TYPE_COUNT]; /* by a series' number: its trend's index + 1, or 0 */
    size_t uncharted[CT_SERIES_TYPE_COUNT];  /* rows of the tables that have no trend */
    struct ct_kept_log logs[2 * CT_REPORT_LOGS]; /* by time, after ct_chart_data_finish() */
    size_t log_count, error_count;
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
