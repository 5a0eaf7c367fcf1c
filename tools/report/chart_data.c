#include "report/chart_data.h"

#include <stdlib.h>

#include "analysis/key_series.h"
#include "analysis/sections.h"
#include "analysis/worst_cases.h"
#include "cli/xalloc.h"

/* How many cases each of a type's key series gets. A 0 ends the list. */
static const uint8_t case_counts[][11] = {
    [CT_SERIES_SPAN] = {CT_REPORT_CASES, 3, 3, 3, 1, 1, 1, 1, 1, 1},
    [CT_SERIES_LOOP] = {2, 1, 1, 1},
    [CT_SERIES_FLOW] = {3, 1, 1},
};

static void add_trend(struct ct_chart_data *charts, const struct ct_series *series)
{
    uint8_t *trend = &charts->trend_of[series->type][series->number];

    if (*trend || series->values.count == 0 || charts->trend_count == CT_TRENDS_MAX)
        return;
    ct_trend_init(&charts->trends[charts->trend_count++], series);
    *trend = (uint8_t)charts->trend_count;
}

/* Adds up to `limit` more trends, for the first rows of a section. */
static void add_trends(struct ct_chart_data *charts, enum ct_section_id id, size_t limit)
{
    struct ct_series_list rows = ct_section_rows(&ct_sections[id], charts->analysis);

    limit += charts->trend_count;
    for (size_t i = 0; i < rows.count; i++) {
        const struct ct_series *series = rows.series[i];

        if (charts->trend_count < limit && (series->values.count > 1 || id == CT_SECTION_COUNTERS))
            add_trend(charts, series);
        charts->uncharted[series->type] += !charts->trend_of[series->type][series->number];
    }
    ct_free(rows.series);
}

static void add_excerpt(struct ct_chart_data *charts, const struct ct_series *series,
                        const struct ct_worst_case *focus)
{
    if (charts->excerpt_count < CT_EXCERPTS_MAX)
        ct_excerpt_init(&charts->excerpts[charts->excerpt_count++], charts->analysis, series,
                        focus);
}

/* The worst miss comes first, though a span with a larger budget may have been longer. */
static void add_excerpts(struct ct_chart_data *charts, const struct ct_series *series, size_t limit)
{
    const struct ct_worst_case *miss =
        series->type == CT_SERIES_SPAN ? series->span.worst_miss : NULL;
    const struct ct_worst_case *cases[CT_REPORT_CASES];
    const size_t count = ct_worst_cases_of(series, cases, limit);

    limit += charts->excerpt_count;
    if (miss)
        add_excerpt(charts, series, miss);
    for (size_t i = 0; i < count && charts->excerpt_count < limit; i++)
        if (!miss || cases[i]->start != miss->start || cases[i]->thread != miss->thread)
            add_excerpt(charts, series, cases[i]);
}

static void add_key_series(struct ct_chart_data *charts, enum ct_series_type type)
{
    const struct ct_series *series[CT_COUNT(case_counts[type])];
    const size_t count = ct_key_series(charts->analysis, type, series, CT_COUNT(series));

    for (size_t i = 0; i < count && case_counts[type][i]; i++) {
        add_excerpts(charts, series[i], case_counts[type][i]);
        add_trend(charts, series[i]);
    }
}

void ct_chart_data_plan(struct ct_chart_data *charts, const struct ct_analysis *analysis)
{
    const struct ct_series_map *wakes = &analysis->series[CT_SERIES_WAKE];

    charts->analysis = analysis;
    for (size_t i = 0; i < CT_SERIES_TYPE_COUNT; i++)
        charts->trend_of[i] = ct_xalloc(analysis->series[i].count);
    add_key_series(charts, CT_SERIES_SPAN);
    for (size_t i = 0; i < CT_MIN(wakes->count, 4); i++)
        add_trend(charts, wakes->all[i]);
    add_key_series(charts, CT_SERIES_LOOP);
    add_key_series(charts, CT_SERIES_FLOW);
    add_trends(charts, CT_SECTION_LOOPS, 2);
    add_trends(charts, CT_SECTION_FLOWS, 3);
    add_trends(charts, CT_SECTION_SPANS, 12);
    add_trends(charts, CT_SECTION_COUNTERS, 24);
}

static void add_log(struct ct_chart_data *charts, const struct ct_analysed_event *analysed)
{
    const struct ct_event *event = analysed->event;
    const bool is_error = event->flags >= CT_ERROR;

    if ((is_error ? charts->error_count : charts->log_count - charts->error_count) ==
        CT_REPORT_LOGS)
        return;

    struct ct_kept_log *log = &charts->logs[charts->log_count++];

    charts->error_count += is_error;
    log->time = event->time;
    log->thread = charts->analysis->threads[analysed->thread->number - 1];
    log->level = is_error ? CT_ERROR : CT_WARN;
    ct_put(log->text, event->value.text,
           ct_text_fit(event->value.text, event->length, sizeof log->text - 1));
}

void ct_chart_data_add_event(const struct ct_analysed_event *analysed, void *context)
{
    struct ct_chart_data *charts = context;
    const struct ct_analysis *analysis = charts->analysis;
    const struct ct_series *series = analysed->series;
    const struct ct_event *event = analysed->event;
    const uint64_t start = event->kind == CT_END ? analysed->start : event->time;

    /* A file that is still being written may have grown since the first pass. */
    if (analysed->thread->number > analysis->thread_count || analysed->start > analysis->end ||
        (series && series->number >= analysis->series[series->type].count))
        return;
    if (series && charts->trend_of[series->type][series->number])
        ct_trend_add(&charts->trends[charts->trend_of[series->type][series->number] - 1], analysis,
                     analysed);
    if (event->kind == CT_LOG && event->flags >= CT_WARN)
        add_log(charts, analysed);
    for (size_t i = 0; i < charts->excerpt_count; i++)
        if (event->time >= charts->excerpts[i].from && start <= charts->excerpts[i].to)
            ct_excerpt_add(&charts->excerpts[i], analysed);
}

static int by_time(const void *left, const void *right)
{
    const struct ct_kept_log *a = left, *b = right;

    return (a->time > b->time) - (a->time < b->time);
}

void ct_chart_data_finish(struct ct_chart_data *charts)
{
    for (size_t i = 0; i < charts->excerpt_count; i++)
        ct_excerpt_finish(&charts->excerpts[i]);
    qsort(charts->logs, charts->log_count, sizeof *charts->logs, by_time);
}

void ct_chart_data_free(struct ct_chart_data *charts)
{
    for (size_t i = 0; i < charts->excerpt_count; i++)
        ct_excerpt_free(&charts->excerpts[i]);
    for (size_t i = 0; i < CT_SERIES_TYPE_COUNT; i++)
        ct_free(charts->trend_of[i]);
}
