#include <math.h>
#include <stdlib.h>

#include "analysis/sections.h"
#include "report/report.h"
#include "stream/kinds.h"
#include "stream/site.h"

#define DRAWN_MAX 1e290 /* leaves room for sums and for an axis */
#define MARGIN_MAX 100  /* on each side of an excerpt, in durations of its case */

static void add_trend(struct ct_report *report, const struct ct_series *series)
{
    uint8_t *trend = &report->trend_of[series->subject][series->number];

    if (*trend || series->values.count == 0 || report->trend_count == CT_TRENDS_MAX)
        return;
    report->trends[report->trend_count++].series = series;
    *trend = (uint8_t)report->trend_count;
}

static int add_trends(struct ct_report *report, enum ct_section_id id, size_t limit,
                      struct ct_error *error)
{
    struct ct_rows rows;
    int code = ct_section_rows(&ct_sections[id], report->analysis, &rows, error);

    limit += report->trend_count;
    for (size_t i = 0; i < rows.count && report->trend_count < limit; i++)
        if (rows.series[i]->values.count > 1 || id == CT_COUNTERS)
            add_trend(report, rows.series[i]);
    ct_free(rows.series);
    return code;
}

/* Enough to show the ticks before and after, and where most flows lead. */
static uint64_t margin_of(const struct ct_analysis *analysis, const struct ct_series *span,
                          uint64_t duration)
{
    const struct ct_catalog *flows = &analysis->of[CT_OF_FLOW];
    uint64_t margin = duration / 2;

    if (span->span.loop)
        margin = CT_MAX(margin, 2 * ct_histogram_percentile(&span->span.loop->values, 50));
    for (size_t i = 0; i < CT_MIN(flows->count, 100); i++)
        margin = CT_MAX(margin, ct_histogram_percentile(&flows->all[i]->values, 99));
    return CT_MAX(margin / MARGIN_MAX > duration ? duration * MARGIN_MAX : margin, 100);
}

static void add_excerpts(struct ct_report *report, const struct ct_series *span, size_t limit)
{
    const struct ct_case *cases[CT_REPORT_CASES];
    size_t count = ct_span_cases(span, cases, limit);

    for (size_t i = 0; i < count && report->excerpt_count < CT_EXCERPTS_MAX; i++) {
        uint64_t start = cases[i]->start, end = start + cases[i]->duration;
        uint64_t margin = margin_of(report->analysis, span, cases[i]->duration);

        report->excerpts[report->excerpt_count++] = (struct ct_excerpt){
            .span = span,
            .focus = cases[i],
            .from = start - CT_MIN(margin, start),
            .to = end + CT_MIN(margin, UINT64_MAX - end),
        };
    }
}

int ct_report_plan(struct ct_report *report, const struct ct_analysis *analysis,
                   struct ct_error *error)
{
    static const struct {
        enum ct_section_id id;
        size_t limit;
    } shares[] = {{CT_LOOPS, 4}, {CT_FLOWS, 4}, {CT_SPANS, 12}, {CT_COUNTERS, 24}};
    int code = 0;

    report->analysis = analysis;
    for (size_t i = 0; i < CT_SUBJECT_COUNT; i++)
        if (!(report->trend_of[i] = ct_alloc(analysis->of[i].count)))
            return CT_FAIL_MEMORY(error);
    report->headline_count =
        ct_analysis_headlines(analysis, report->headlines, CT_REPORT_HEADLINES);
    for (size_t i = 0; i < report->headline_count; i++) {
        add_excerpts(report, report->headlines[i], i ? 3 : CT_REPORT_CASES);
        add_trend(report, report->headlines[i]);
    }
    for (size_t i = 0; i < CT_COUNT(shares) && code == 0; i++)
        code = add_trends(report, shares[i].id, shares[i].limit, error);
    return code;
}

/* What a sighting adds to its series, or NaN if nothing. */
static double value_of(const struct ct_analysed_event *sighting)
{
    const struct ct_event *event = sighting->event;
    enum ct_subject subject = sighting->series->subject;

    if (subject == CT_OF_COUNTER)
        return (double)ct_reading_of(event).value;
    if (sighting->cut || (subject == CT_OF_FLOW && event->kind != CT_FLOW_END) ||
        (subject == CT_OF_LOOP && sighting->start == event->time))
        return NAN;
    return (double)(event->time - CT_MIN(sighting->start, event->time));
}

static void add_to_trend(struct ct_report *report, const struct ct_analysed_event *sighting)
{
    const struct ct_analysis *analysis = report->analysis;
    const struct ct_series *series = sighting->series;

    /* A file that is still being written may have grown since the first reading. */
    if (series->number >= analysis->of[series->subject].count || sighting->start > analysis->end)
        return;

    size_t number = report->trend_of[series->subject][series->number];
    double value = number ? value_of(sighting) : NAN;

    if (!isfinite(value))
        return;
    value = fmin(fmax(value, -DRAWN_MAX), DRAWN_MAX);

    double share = (double)(sighting->start - CT_MIN(analysis->start, sighting->start)) /
                   ((double)(analysis->end - analysis->start) + 1);
    struct ct_trend_bin *bin =
        &report->trends[number - 1]
             .bins[CT_MIN((size_t)(share * CT_TREND_BINS), CT_TREND_BINS - 1)];

    bin->min = bin->count && bin->min < value ? bin->min : value;
    bin->max = bin->count && bin->max > value ? bin->max : value;
    bin->sum += value;
    bin->count++;
}

/* What the chart draws for it, in the words of the page's script; or NULL for nothing. */
static const char *kind_of(const struct ct_analysed_event *sighting)
{
    static const char *const kinds[CT_KIND_LIMIT] = {
        [CT_END] = "span", [CT_INSTANT] = "instant", [CT_FRAME] = "frame",
        [CT_LOG] = "log",  [CT_DROPPED] = "drop",
    };
    const struct ct_event *event = sighting->event;

    if (sighting->series && sighting->series->subject == CT_OF_OFF_CPU)
        return strcmp(sighting->series->name, "preempted") == 0 ? "preempted" : "blocked";
    if (ct_event_is(event, CT_FLOW_MARKER))
        return ct_flow_role(event);
    if (kinds[event->kind] || event->kind == CT_OVERRUN) /* the budget's line shows an overrun */
        return kinds[event->kind];
    return ct_event_is(event, CT_GENERIC_INSTANT) ? "instant" : NULL;
}

static struct ct_strview name_of(const struct ct_analysed_event *sighting)
{
    const struct ct_event *event = sighting->event;

    if (event->kind == CT_END)
        return ct_series_name(sighting->series);
    if (event->kind == CT_DROPPED)
        return ct_strview("events were dropped");
    if (ct_event_is(event, CT_GENERIC_INSTANT) && event->kind != CT_SNAPSHOT)
        return ct_strview(ct_kinds[event->kind].name);
    return event->length ? (struct ct_strview){event->value.text, event->length}
                         : ct_strview(ct_site(event->site)->name);
}

/* By how much of the chart it fills, and far more inside the case and on its thread. */
static double weight_of(const struct ct_excerpt *excerpt, const struct ct_item *item)
{
    const struct ct_case *focus = excerpt->focus;
    bool inside = item->end >= focus->start && item->start <= focus->start + focus->duration;
    uint64_t length = CT_MIN(item->end, excerpt->to) - CT_MAX(item->start, excerpt->from);
    double weight = item->end > item->start ? (double)length : (double)focus->duration / 200;

    if (item->place == focus->place->number && item->start == focus->start &&
        item->end == focus->start + focus->duration)
        return INFINITY;
    return weight * (inside ? 30 : 1) * (item->place == focus->place->number ? 10 : 1);
}

static int by_weight(const void *left, const void *right)
{
    const struct ct_item *a = left, *b = right;

    if (a->weight != b->weight)
        return a->weight < b->weight ? 1 : -1;
    return (a->start > b->start) - (a->start < b->start);
}

static void keep_heaviest(struct ct_excerpt *excerpt)
{
    if (excerpt->count)
        qsort(excerpt->items, excerpt->count, sizeof *excerpt->items, by_weight);
    excerpt->count = CT_MIN(excerpt->count, CT_EXCERPT_ITEMS);
}

static bool add_item(struct ct_excerpt *excerpt, const struct ct_analysed_event *sighting,
                     struct ct_item item)
{
    bool was_full = excerpt->seen++ > excerpt->count;

    item.weight = weight_of(excerpt, &item);
    if (was_full && item.weight <= excerpt->items[CT_EXCERPT_ITEMS - 1].weight)
        return true;
    if (excerpt->count == 2 * (size_t)CT_EXCERPT_ITEMS)
        keep_heaviest(excerpt);
    if (!CT_RESERVE(excerpt->items, excerpt->capacity, excerpt->count + 1))
        return false;

    struct ct_strview name = name_of(sighting);

    memcpy(item.name, name.text, ct_text_fit(name.text, name.length, sizeof item.name - 1));
    excerpt->items[excerpt->count++] = item;
    return true;
}

void ct_report_watch(const struct ct_analysed_event *sighting, void *context)
{
    struct ct_report *report = context;
    uint64_t end = sighting->event->time;
    uint64_t start = sighting->event->kind == CT_END ? sighting->start : end;

    if (sighting->series)
        add_to_trend(report, sighting);
    for (size_t i = 0; i < report->excerpt_count; i++) {
        struct ct_excerpt *excerpt = &report->excerpts[i];

        if (end < excerpt->from || start > excerpt->to || !kind_of(sighting) ||
            sighting->place->number > report->analysis->place_count)
            continue;

        struct ct_item item = {
            .kind = kind_of(sighting),
            .start = start,
            .end = end,
            .flow = sighting->flow,
            .flow_age = sighting->flow ? end - CT_MIN(sighting->start, end) : 0,
            .place = sighting->place->number,
            .depth = (uint32_t)sighting->depth,
            .cut = sighting->cut,
        };

        report->short_of_memory |= !add_item(excerpt, sighting, item);
    }
}

int ct_report_settle(struct ct_report *report, struct ct_error *error)
{
    for (size_t i = 0; i < report->excerpt_count; i++)
        keep_heaviest(&report->excerpts[i]);
    return report->short_of_memory ? CT_FAIL_MEMORY(error) : 0;
}

void ct_report_free(struct ct_report *report)
{
    for (size_t i = 0; i < report->excerpt_count; i++)
        ct_free(report->excerpts[i].items);
    for (size_t i = 0; i < CT_SUBJECT_COUNT; i++)
        ct_free(report->trend_of[i]);
}
