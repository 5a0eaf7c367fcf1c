/*
 * What a report shows beyond an analysis's figures. Which spans matter, and when they were worst,
 * is known only at a trace's end, so this is gathered on a second reading.
 *
 * Every part has a limit, and together they keep the page below 5 MB.
 */
#ifndef CT_REPORT_CHART_DATA_H
#define CT_REPORT_CHART_DATA_H

#include <stdio.h>

#include "analysis/analysis.h"

#define CT_REPORT_KEY_SPANS 4
#define CT_REPORT_CASES 7 /* of the first headline; each other gets 3 */
#define CT_EXCERPTS_MAX 16
#define CT_EXCERPT_ITEMS 1500
#define CT_TRENDS_MAX 48
#define CT_TREND_BINS 300

/* One series over time. */
struct ct_trend {
    const struct ct_series *series;
    struct ct_trend_bin {
        double min, max, sum;
        uint64_t count;
    } bins[CT_TREND_BINS];
};

/* A bar or a mark of a gantt chart. */
struct ct_gantt_item {
    const char *kind;
    uint64_t start, end;
    uint64_t flow,
        flow_age;  /* for a marker: its flow's serial or 0, and the time since its begin */
    double weight; /* the lightest are left out where there are too many */
    uint32_t thread, depth;
    bool cut;
    char name[100];
};

/* All that happened around one case. */
struct ct_excerpt {
    const struct ct_series *span;
    const struct ct_worst_case *focus;
    uint64_t from, to;
    struct ct_gantt_item *items; /* the heaviest first, once the reading is over */
    size_t count, capacity;
    uint64_t seen;
};

struct ct_chart_data {
    const struct ct_analysis *analysis;
    const struct ct_series *key_spans[CT_REPORT_KEY_SPANS];
    size_t key_span_count;
    struct ct_excerpt excerpts[CT_EXCERPTS_MAX];
    size_t excerpt_count;
    struct ct_trend trends[CT_TRENDS_MAX];
    size_t trend_count;
    uint8_t *trend_of[CT_SERIES_TYPE_COUNT]; /* by the number of a series: 1 + that of its trend */
    bool short_of_memory;
};

/* Chooses what to gather. `report` is zeroed, and the analysis must outlive it. */
int ct_chart_data_plan(struct ct_chart_data *charts, const struct ct_analysis *analysis,
                       struct ct_error *error);

/* The `watch` of a second analysis of the same events, which numbers all things as the first did.
 */
void ct_chart_data_add_event(const struct ct_analysed_event *analysed, void *context);

/* After that reading. */
int ct_chart_data_finish(struct ct_chart_data *charts, struct ct_error *error);

void ct_chart_data_free(struct ct_chart_data *charts);

/* page.c: the whole page, about a trace called `title`. */
int ct_report_write(FILE *out, const struct ct_chart_data *charts, const char *title,
                    struct ct_error *error);

/* Its parts, from verdict.c and data.c. */
void ct_report_write_verdict(FILE *out, const struct ct_chart_data *charts);
void ct_report_write_chart_json(FILE *out, const struct ct_chart_data *charts);

#endif
