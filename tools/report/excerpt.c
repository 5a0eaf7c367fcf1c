#include "report/excerpt.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "cli/xalloc.h"
#include "stream/kinds.h"
#include "stream/site.h"

#define MARGIN_MAX 100 /* on each side of an excerpt, as a multiple of its case's duration */

/* The time to show on each side of a case: enough for two periods, and for most flows. */
static uint64_t margin_of(const struct ct_analysis *analysis, const struct ct_series *series,
                          uint64_t duration)
{
    const struct ct_series_map *flows = &analysis->series[CT_SERIES_FLOW];
    uint64_t margin = duration / 2;

    if (series->type == CT_SERIES_SPAN && series->span.loop)
        margin = CT_MAX(margin, 2 * ct_histogram_percentile(&series->span.loop->values, 50));
    for (size_t i = 0; i < CT_MIN(flows->count, 100); i++)
        margin = CT_MAX(margin, ct_histogram_percentile(&flows->all[i]->values, 99));
    return CT_MAX(margin / MARGIN_MAX > duration ? duration * MARGIN_MAX : margin, 100);
}

void ct_excerpt_init(struct ct_excerpt *excerpt, const struct ct_analysis *analysis,
                     const struct ct_series *series, const struct ct_worst_case *focus)
{
    const uint64_t end = focus->start + focus->duration;
    const uint64_t margin = margin_of(analysis, series, focus->duration);

    *excerpt = (struct ct_excerpt){
        .series = series,
        .focus = focus,
        .from = focus->start - CT_MIN(margin + (uint64_t)CT_MAX(focus->wake, 0), focus->start),
        .to = end + CT_MIN(margin, UINT64_MAX - end),
        .has_thread = ct_xalloc(analysis->thread_count + 1),
    };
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
    if (item->flow && item->flow == focus->flow_serial)
        return INFINITY;
    return weight * (inside ? 30 : 1) * (item->thread == focus->thread->number ? 10 : 1);
}

static int by_falling_weight(const void *left, const void *right)
{
    const struct ct_gantt_item *a = left, *b = right;

    if (a->weight != b->weight)
        return a->weight < b->weight ? 1 : -1;
    return (a->start > b->start) - (a->start < b->start);
}

void ct_excerpt_finish(struct ct_excerpt *excerpt)
{
    if (excerpt->count)
        qsort(excerpt->items, excerpt->count, sizeof *excerpt->items, by_falling_weight);
    excerpt->count = CT_MIN(excerpt->count, CT_EXCERPT_ITEMS);
}

/* Collects twice the limit, then keeps the heavier half. */
void ct_excerpt_add(struct ct_excerpt *excerpt, const struct ct_analysed_event *analysed)
{
    const struct ct_event *event = analysed->event;
    const bool is_hop = analysed->flow && event->kind != CT_FLOW_BEGIN;
    struct ct_gantt_item item = {
        .kind = kind_of(analysed),
        .start = event->kind == CT_END ? analysed->start : event->time,
        .end = event->time,
        .flow = analysed->flow,
        .flow_id = analysed->flow ? event->value.id : 0,
        .flow_age = is_hop ? event->time - CT_MIN(analysed->start, event->time) : 0,
        .hop_age = is_hop ? event->time - CT_MIN(analysed->hop_start, event->time) : 0,
        .thread = analysed->thread->number,
        .depth = (uint32_t)analysed->depth,
        .cut = analysed->cut,
        .is_miss = analysed->is_miss,
    };

    if (!item.kind)
        return;

    const bool was_full = excerpt->seen++ > excerpt->count;

    excerpt->thread_count += !excerpt->has_thread[item.thread];
    excerpt->has_thread[item.thread] = true;
    item.weight = weight_of(excerpt, &item);
    if (was_full && item.weight <= excerpt->items[CT_EXCERPT_ITEMS - 1].weight)
        return;
    if (excerpt->count == 2 * (size_t)CT_EXCERPT_ITEMS)
        ct_excerpt_finish(excerpt);
    CT_XRESERVE(excerpt->items, excerpt->capacity, excerpt->count + 1);

    const struct ct_strview name = name_of(analysed);

    memcpy(item.name, name.text, ct_text_fit(name.text, name.length, sizeof item.name - 1));
    excerpt->items[excerpt->count++] = item;
}

void ct_excerpt_free(struct ct_excerpt *excerpt)
{
    ct_free(excerpt->items);
    ct_free(excerpt->has_thread);
}

struct ct_sentence ct_excerpt_anchor(const struct ct_excerpt *excerpt, uint64_t origin)
{
    const struct ct_worst_case *focus = excerpt->focus;

    return ct_sentence_of("%s-%" PRId32 "-%" PRIu64 "-%" PRIu64,
                          ct_series_type_name(excerpt->series->type), focus->thread->tid,
                          focus->start - CT_MIN(origin, focus->start), focus->duration);
}
