#include "report/chart_data.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/key_spans.h"
#include "analysis/sections.h"
#include "analysis/worst_cases.h"
#include "cli/xalloc.h"
#include "stream/kinds.h"
#include "stream/site.h"

#define DRAWN_MAX 1e290 /* values are clamped to this, so that sums and axes don't overflow */
#define MARGIN_MAX 100  /* on each side of an excerpt, as a multiple of its case's duration */

static void add_trend(struct ct_chart_data *charts, const struct ct_series *series)
{
    uint8_t *trend = &charts->trend_of[series->type][series->number];

    if (*trend || series->values.count == 0 || charts->trend_count == CT_TRENDS_MAX)
        return;
    charts->trends[charts->trend_count++].series = series;
    *trend = (uint8_t)charts->trend_count;
}

/* Adds up to `limit` trends, for the first rows of a section. */
static void add_trends(struct ct_chart_data *charts, enum ct_section_id id, size_t limit)
{
    struct ct_series_list rows = ct_section_rows(&ct_sections[id], charts->analysis);

    limit += charts->trend_count;
    for (size_t i = 0; i < rows.count && charts->trend_count < limit; i++)
        if (rows.series[i]->values.count > 1 || id == CT_SECTION_COUNTERS)
            add_trend(charts, rows.series[i]);
    ct_free(rows.series);
}

/* The time to show on each side of a case: enough for two periods, and for most flows. */
static uint64_t margin_of(const struct ct_analysis *analysis, const struct ct_series *span,
                          uint64_t duration)
{
    const struct ct_series_map *flows = &analysis->series[CT_SERIES_FLOW];
    uint64_t margin = duration / 2;

    if (span->span.loop)
        margin = CT_MAX(margin, 2 * ct_histogram_percentile(&span->span.loop->values, 50));
    for (size_t i = 0; i < CT_MIN(flows->count, 100); i++)
        margin = CT_MAX(margin, ct_histogram_percentile(&flows->all[i]->values, 99));
    return CT_MAX(margin / MARGIN_MAX > duration ? duration * MARGIN_MAX : margin, 100);
}

static void add_excerpts(struct ct_chart_data *charts, const struct ct_series *span, size_t limit)
{
    const struct ct_worst_case *cases[CT_REPORT_CASES];
    size_t count = ct_worst_cases_of(span, cases, limit);

    for (size_t i = 0; i < count && charts->excerpt_count < CT_EXCERPTS_MAX; i++) {
        uint64_t start = cases[i]->start, end = start + cases[i]->duration;
        uint64_t margin = margin_of(charts->analysis, span, cases[i]->duration);

        charts->excerpts[charts->excerpt_count++] = (struct ct_excerpt){
            .span = span,
            .focus = cases[i],
            .from = start - CT_MIN(margin + (uint64_t)CT_MAX(cases[i]->wake, 0), start),
            .to = end + CT_MIN(margin, UINT64_MAX - end),
        };
    }
}

void ct_chart_data_plan(struct ct_chart_data *charts, const struct ct_analysis *analysis)
{
    const struct ct_series *key_spans[CT_REPORT_KEY_SPANS];
    size_t key_span_count = ct_key_spans(analysis, key_spans, CT_REPORT_KEY_SPANS);
    charts->analysis = analysis;
    for (size_t i = 0; i < CT_SERIES_TYPE_COUNT; i++)
        charts->trend_of[i] = ct_xalloc(analysis->series[i].count);
    for (size_t i = 0; i < key_span_count; i++) {
        add_excerpts(charts, key_spans[i], i ? 3 : CT_REPORT_CASES);
        add_trend(charts, key_spans[i]);
    }
    for (size_t i = 0; i < CT_MIN(analysis->series[CT_SERIES_WAKE].count, 4); i++)
        add_trend(charts, analysis->series[CT_SERIES_WAKE].all[i]);
    add_trends(charts, CT_SECTION_LOOPS, 4);
    add_trends(charts, CT_SECTION_FLOWS, 4);
    add_trends(charts, CT_SECTION_SPANS, 12);
    add_trends(charts, CT_SECTION_COUNTERS, 24);
}

/* The value that the event adds to its series, or NaN if it adds none. */
static double value_of(const struct ct_analysed_event *analysed)
{
    const struct ct_event *event = analysed->event;
    enum ct_series_type type = analysed->series->type;

    if (type == CT_SERIES_COUNTER)
        return (double)ct_counter_sample_of(event).value;
    if (analysed->cut || (type == CT_SERIES_FLOW && event->kind != CT_FLOW_END) ||
        (type == CT_SERIES_LOOP && analysed->start == event->time))
        return NAN;
    return (double)(event->time - CT_MIN(analysed->start, event->time));
}

static void add_to_trend(struct ct_chart_data *charts, const struct ct_analysed_event *analysed)
{
    const struct ct_analysis *analysis = charts->analysis;
    const struct ct_series *series = analysed->series;

    /* A file that is still being written may have grown since the first pass. */
    if (series->number >= analysis->series[series->type].count || analysed->start > analysis->end)
        return;

    size_t number = charts->trend_of[series->type][series->number];
    double value = number ? value_of(analysed) : NAN;

    if (!isfinite(value))
        return;
    value = fmin(fmax(value, -DRAWN_MAX), DRAWN_MAX);

    double share = (double)(analysed->start - CT_MIN(analysis->start, analysed->start)) /
                   ((double)(analysis->end - analysis->start) + 1);
    struct ct_trend_bin *bin =
        &charts->trends[number - 1]
             .bins[CT_MIN((size_t)(share * CT_TREND_BINS), CT_TREND_BINS - 1)];

    bin->min = bin->count && bin->min < value ? bin->min : value;
    bin->max = bin->count && bin->max > value ? bin->max : value;
    bin->sum += value;
    bin->count++;
}

/* The Kind of page/data.js that a gantt chart draws for the event, or NULL to draw nothing. */
static const char *kind_of(const struct ct_analysed_event *analysed)
{
    static const char *const kinds[CT_KIND_LIMIT] = {
        [CT_END] = "span", [CT_INSTANT] = "instant", [CT_FRAME] = "frame",
        [CT_LOG] = "log",  [CT_DROPPED] = "drop",
    };
    const struct ct_event *event = analysed->event;

    if (analysed->series && analysed->series->type == CT_SERIES_OFF_CPU)
        return strcmp(analysed->series->name, "preempted") == 0 ? "preempted" : "blocked";
    if (ct_event_is(event, CT_FLOW_MARKER))
        return ct_flow_role(event);
    if (kinds[event->kind] || event->kind == CT_OVERRUN) /* the budget's line shows an overrun */
        return kinds[event->kind];
    return ct_event_is(event, CT_GENERIC_INSTANT) ? "instant" : NULL;
}

static struct ct_strview name_of(const struct ct_analysed_event *analysed)
{
    const struct ct_event *event = analysed->event;

    if (event->kind == CT_END)
        return ct_series_name(analysed->series);
    if (event->kind == CT_DROPPED)
        return ct_strview("events were dropped");
    if (ct_event_is(event, CT_GENERIC_INSTANT) && event->kind != CT_SNAPSHOT)
        return ct_strview(ct_kinds[event->kind].name);
    return event->length ? (struct ct_strview){event->value.text, event->length}
                         : ct_strview(ct_site(event->site)->name);
}

/* An item counts by its visible length, and far more during the case or on its thread. */
static double weight_of(const struct ct_excerpt *excerpt, const struct ct_gantt_item *item)
{
    const struct ct_worst_case *focus = excerpt->focus;
    bool inside = item->end >= focus->start && item->start <= focus->start + focus->duration;
    uint64_t length = CT_MIN(item->end, excerpt->to) - CT_MAX(item->start, excerpt->from);
    double weight = item->end > item->start ? (double)length : (double)focus->duration / 200;

    if (item->thread == focus->thread->number && item->start == focus->start &&
        item->end == focus->start + focus->duration)
        return INFINITY; /* the case itself */
    return weight * (inside ? 30 : 1) * (item->thread == focus->thread->number ? 10 : 1);
}

static int by_falling_weight(const void *left, const void *right)
{
    const struct ct_gantt_item *a = left, *b = right;

    if (a->weight != b->weight)
        return a->weight < b->weight ? 1 : -1;
    return (a->start > b->start) - (a->start < b->start);
}

static void keep_heaviest(struct ct_excerpt *excerpt)
{
    if (excerpt->count)
        qsort(excerpt->items, excerpt->count, sizeof *excerpt->items, by_falling_weight);
    excerpt->count = CT_MIN(excerpt->count, CT_EXCERPT_ITEMS);
}

/* Collects twice the limit, then keeps the heavier half. */
static void add_item(struct ct_excerpt *excerpt, const struct ct_analysed_event *analysed,
                     struct ct_gantt_item item)
{
    bool was_full = excerpt->seen++ > excerpt->count;

    item.weight = weight_of(excerpt, &item);
    if (was_full && item.weight <= excerpt->items[CT_EXCERPT_ITEMS - 1].weight)
        return;
    if (excerpt->count == 2 * (size_t)CT_EXCERPT_ITEMS)
        keep_heaviest(excerpt);
    CT_XRESERVE(excerpt->items, excerpt->capacity, excerpt->count + 1);

    struct ct_strview name = name_of(analysed);

    memcpy(item.name, name.text, ct_text_fit(name.text, name.length, sizeof item.name - 1));
    excerpt->items[excerpt->count++] = item;
}

void ct_chart_data_add_event(const struct ct_analysed_event *analysed, void *context)
{
    struct ct_chart_data *charts = context;
    uint64_t end = analysed->event->time;
    uint64_t start = analysed->event->kind == CT_END ? analysed->start : end;

    if (analysed->series)
        add_to_trend(charts, analysed);
    for (size_t i = 0; i < charts->excerpt_count; i++) {
        struct ct_excerpt *excerpt = &charts->excerpts[i];

        if (end < excerpt->from || start > excerpt->to || !kind_of(analysed) ||
            analysed->thread->number > charts->analysis->thread_count)
            continue;

        struct ct_gantt_item item = {
            .kind = kind_of(analysed),
            .start = start,
            .end = end,
            .flow = analysed->flow,
            .flow_age = analysed->flow ? end - CT_MIN(analysed->start, end) : 0,
            .thread = analysed->thread->number,
            .depth = (uint32_t)analysed->depth,
            .cut = analysed->cut,
        };

        add_item(excerpt, analysed, item);
    }
}

void ct_chart_data_finish(struct ct_chart_data *charts)
{
    for (size_t i = 0; i < charts->excerpt_count; i++)
        keep_heaviest(&charts->excerpts[i]);
}

void ct_chart_data_free(struct ct_chart_data *charts)
{
    for (size_t i = 0; i < charts->excerpt_count; i++)
        ct_free(charts->excerpts[i].items);
    for (size_t i = 0; i < CT_SERIES_TYPE_COUNT; i++)
        ct_free(charts->trend_of[i]);
}
