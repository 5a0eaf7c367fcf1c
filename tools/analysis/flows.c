#include "analysis/flows.h"

/* A flow's `note` is the number of its series. */
static struct ct_series *series_of(struct ct_analysis *analysis, const struct ct_flow *flow)
{
    return analysis->series[CT_SERIES_FLOW].all[flow->note];
}

static void note_no_end(struct ct_flow_stats *stats, const struct ct_flow *flow)
{
    if (stats->unfinished + stats->evicted == 0 || flow->begin_time < stats->first_unfinished_at)
        stats->first_unfinished_at = flow->begin_time;
}

static void count_unfinished(const struct ct_flow *flow, void *analysis)
{
    struct ct_flow_stats *stats = &series_of(analysis, flow)->flow;

    note_no_end(stats, flow);
    stats->unfinished++;
}

static void count_evicted(const struct ct_flow *flow, void *context)
{
    struct ct_analysis *analysis = context;
    struct ct_flow_stats *stats = &series_of(analysis, flow)->flow;

    if (analysis->flows.evictions == 1)
        analysis->first_eviction = flow->begin_time;
    note_no_end(stats, flow);
    stats->evicted++;
}

void ct_flows_init(struct ct_analysis *analysis)
{
    analysis->flows.abandoned = count_unfinished;
    analysis->flows.evicted = count_evicted;
    analysis->flows.context = analysis;
}

static void add_latency(struct ct_series *series, const struct ct_flow *flow)
{
    uint64_t latency = flow->last_time - CT_MIN(flow->begin_time, flow->last_time);

    if (series->values.count == 0 || latency > series->values.max)
        series->flow.max_id = flow->id;
    ct_histogram_add(&series->values, latency, flow->begin_time);
}

static struct ct_series *series_named_by(struct ct_analysis *analysis,
                                         const struct ct_analysed_event *marker)
{
    return ct_series_of_event(&analysis->series[CT_SERIES_FLOW], marker->event, 0, marker->thread);
}

void ct_flows_add_marker(struct ct_analysis *analysis, struct ct_analysed_event *analysed)
{
    const struct ct_event *event = analysed->event;
    const uint32_t process = (uint32_t)analysed->thread->pid;
    const bool is_cut =
        ct_gap_index_cuts_flow(&analysis->gap_index, &analysis->flows, event, process);
    struct ct_flow *flow = ct_flow_matcher_match(&analysis->flows, event, process);

    /* An end with no begin counts under its own name, unless that may have been evicted. */
    if (!flow && event->kind == CT_FLOW_END && !analysis->flows.evictions)
        series_named_by(analysis, analysed)->flow.unmatched++;
    if (!flow)
        return;
    if (event->kind == CT_FLOW_BEGIN)
        flow->note = series_named_by(analysis, analysed)->number;

    struct ct_series *series = series_of(analysis, flow);

    if (is_cut)
        series->flow.cut++;
    else if (event->kind == CT_FLOW_END)
        add_latency(series, flow);
    analysed->series = is_cut ? NULL : series;
    analysed->flow = flow->serial;
    analysed->start = flow->begin_time;
}

uint64_t ct_flows_finish(struct ct_analysis *analysis)
{
    const struct ct_series_map *map = &analysis->series[CT_SERIES_FLOW];
    const uint64_t lost = ct_flow_matcher_lost(&analysis->flows);

    ct_flow_matcher_clear(&analysis->flows);
    for (size_t i = 0; i < map->count; i++) {
        struct ct_flow_stats *stats = &map->all[i]->flow;

        *(lost ? &stats->cut : &stats->unfinished) += stats->evicted;
        stats->evicted = 0;
    }
    return lost;
}
