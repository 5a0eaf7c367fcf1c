#include "analysis/flows.h"

#include <stdlib.h>

#include "analysis/count_gap.h"
#include "analysis/flow_cases.h"
#include "analysis/flow_paths.h"
#include "cli/xalloc.h"
#include "stream/site.h"

#define FORGOTTEN_SLOTS 131072

static struct ct_series *series_of(const struct ct_flow *flow)
{
    return ((const struct ct_flow_history *)flow->data)->series;
}

/*
 * `forgotten_ids` has a fingerprint of the id of each flow that can branch no more, until another
 * takes its slot. That tells a branch which came too late from an end that never had a begin.
 */
static uint32_t *slot_of(const struct ct_analysis *analysis, uint64_t id, uint32_t *fingerprint)
{
    const uint64_t hash = ct_hash(id);

    *fingerprint = (uint32_t)(hash >> 32) | 1;
    return &analysis->forgotten_ids[hash % FORGOTTEN_SLOTS];
}

static void forget(const struct ct_flow *flow, void *context)
{
    struct ct_analysis *analysis = context;
    uint32_t fingerprint, *slot = slot_of(analysis, flow->id, &fingerprint);

    *slot = fingerprint;
    free(flow->data);
}

static void note_no_end(struct ct_flow_stats *stats, const struct ct_flow *flow)
{
    if (stats->unfinished + stats->evicted == 0 || flow->begin_time < stats->first_unfinished_at)
        stats->first_unfinished_at = flow->begin_time;
}

static void count_unfinished(const struct ct_flow *flow, void *analysis)
{
    struct ct_flow_stats *stats = &series_of(flow)->flow;

    (void)analysis;
    note_no_end(stats, flow);
    stats->unfinished++;
    free(flow->data);
}

static void count_evicted(const struct ct_flow *flow, void *context)
{
    struct ct_analysis *analysis = context;
    struct ct_flow_stats *stats = &series_of(flow)->flow;

    if (analysis->flows.evictions == 1)
        analysis->first_eviction = flow->begin_time;
    note_no_end(stats, flow);
    stats->evicted++;
    free(flow->data);
}

void ct_flows_init(struct ct_analysis *analysis)
{
    analysis->flows.abandoned = count_unfinished;
    analysis->flows.evicted = count_evicted;
    analysis->flows.finished = forget;
    analysis->flows.context = analysis;
    analysis->flows.ended_limit = CT_ENDED_FLOWS_MAX;
    analysis->forgotten_ids = ct_xalloc(FORGOTTEN_SLOTS * sizeof *analysis->forgotten_ids);
}

void ct_flows_free(struct ct_analysis *analysis)
{
    ct_flow_matcher_clear(&analysis->flows);
    ct_flow_matcher_free(&analysis->flows);
    ct_free(analysis->forgotten_ids);
    ct_hash_table_free(&analysis->paths);
    ct_hash_table_free(&analysis->stage_ends.by_start);
}

static struct ct_series *series_named_by(struct ct_analysis *analysis,
                                         const struct ct_analysed_event *marker)
{
    return ct_series_of_event(&analysis->series[CT_SERIES_FLOW], marker->event, CT_WHOLE_FLOW,
                              marker->thread);
}

/* From the C library's allocator, which takes no lock: this is called for every flow. */
static struct ct_flow_history *with_capacity(struct ct_flow_history *history, uint32_t capacity)
{
    history = ct_allocated(realloc(history, sizeof *history + capacity * sizeof *history->markers));
    history->capacity = capacity;
    return history;
}

static void remember(struct ct_flow *flow, struct ct_flow_marker marker)
{
    struct ct_flow_history *history = flow->data;

    if (history->count == CT_FLOW_MARKERS_KEPT) {
        if (marker.is_end)
            return;
        if (marker.from == --history->count) /* the two hops become one */
            marker.from = history->markers[marker.from].from;
    }
    if (history->count == history->capacity)
        flow->data = history = with_capacity(history, 2 * history->capacity);
    history->markers[history->count++] = marker;
}

static struct ct_flow_marker marker_on(struct ct_analysis *analysis,
                                       const struct ct_analysis_track *track,
                                       const struct ct_event *event)
{
    const struct ct_open_span *span = CT_SPAN_TOP(*track);

    return (struct ct_flow_marker){
        .serial = ++analysis->flow_markers,
        .time = event->time,
        .thread = track->thread,
        .span = span ? span->series : NULL,
        .span_start = span ? span->start : 0,
        .name = ct_site(event->site)->name_site,
        .depth = (uint16_t)track->depth,
        .is_end = event->kind == CT_FLOW_END,
    };
}

/* Finds where the marker's hop starts. If that marker is no longer kept, it is the begin. */
static void link_to_sender(struct ct_flow_marker *marker, const struct ct_analysis_track *track,
                           const struct ct_flow_hop *hop)
{
    const struct ct_flow_history *history = hop->flow->data;
    uint32_t index = history->count - 1;

    while (index && history->markers[index].serial != hop->from.place)
        index--;

    const struct ct_flow_marker *sender = &history->markers[index];

    marker->from = (uint8_t)index;
    marker->is_in_senders_span =
        sender->thread == marker->thread &&
        (sender->depth ? track->depth >= sender->depth &&
                             track->open[sender->depth - 1].start == sender->span_start
                       : track->depth == 0);
}

static void measure(struct ct_analysis *analysis, const struct ct_flow *flow,
                    const struct ct_flow_marker *marker)
{
    struct ct_series *series = series_of(flow);
    const uint64_t latency = marker->time - CT_MIN(flow->begin_time, marker->time);

    ct_flow_paths_add(analysis, flow, marker);
    if (!marker->is_end)
        return;
    ct_histogram_add(&series->values, latency, flow->begin_time);
    if (latency >= series->worst.threshold)
        ct_flow_case_add(analysis, flow, marker, latency);
}

/* An end with no begin counts under its own name, unless that begin may have been evicted. */
static void count_unmatched(struct ct_analysis *analysis, const struct ct_analysed_event *end)
{
    uint32_t fingerprint;
    const uint32_t *slot = slot_of(analysis, end->event->value.id, &fingerprint);

    if (*slot == fingerprint && analysis->late_branches++ == 0)
        analysis->first_late_branch = end->event->time;
    if (!analysis->flows.evictions)
        series_named_by(analysis, end)->flow.unmatched++;
}

void ct_flows_add_marker(struct ct_analysis *analysis, struct ct_analysis_track *track,
                         struct ct_analysed_event *analysed)
{
    const struct ct_event *event = analysed->event;
    const uint32_t process = (uint32_t)track->thread->pid;
    struct ct_flow_marker marker = marker_on(analysis, track, event);
    const struct ct_flow_hop hop =
        ct_flow_matcher_match(&analysis->flows, event, process, marker.serial);
    struct ct_flow *flow = hop.flow;

    if (!flow && marker.is_end)
        count_unmatched(analysis, analysed);
    CT_REQUIRE_MEMORY(flow ? flow != &analysis->flows.unkept : event->kind != CT_FLOW_BEGIN);
    if (!flow)
        return;
    if (event->kind == CT_FLOW_BEGIN) {
        struct ct_flow_history *history = flow->data = with_capacity(NULL, 2);

        history->count = 0;
        history->series = series_named_by(analysis, analysed);
        history->series->flow.has_begun = true;
        analysed->series = history->series;
    } else if (ct_gap_index_cuts_flow(&analysis->gap_index, flow, process)) {
        series_of(flow)->flow.cut += marker.is_end;
    } else {
        link_to_sender(&marker, track, &hop);
        measure(analysis, flow, &marker);
        analysed->series = series_of(flow);
    }
    if (event->kind == CT_FLOW_STEP && track->depth)
        CT_SPAN_TOP(*track)->flags |= CT_HAS_FLOW_STEP;
    remember(flow, marker);
    analysed->flow = flow->serial;
    analysed->start = flow->begin_time;
    analysed->hop_start = hop.from.time;
}

static void count_limit(struct ct_analysis *analysis, enum ct_gap_cause cause, uint64_t count,
                        uint64_t time)
{
    if (count)
        ct_count_gap(analysis, analysis->threads[0],
                     (struct ct_found_gap){{CT_GAP_HAS_COUNT, cause, 0, count}, .time = time});
}

void ct_flows_finish(struct ct_analysis *analysis)
{
    const struct ct_series_map *map = &analysis->series[CT_SERIES_FLOW];
    const uint64_t lost = ct_flow_matcher_lost(&analysis->flows);

    ct_flow_matcher_clear(&analysis->flows);
    for (size_t i = 0; i < map->count; i++) {
        struct ct_flow_stats *stats = &map->all[i]->flow;

        *(lost ? &stats->cut : &stats->unfinished) += stats->evicted;
        stats->evicted = 0;
        if (stats->end)
            stats->unmatched_at_ends = stats->end->flow.unmatched;
        if (stats->end && stats->end != stats->flow)
            stats->flow->flow.unmatched_at_ends += stats->end->flow.unmatched;
    }
    count_limit(analysis, CT_GAP_FLOW_LIMIT, lost, analysis->first_eviction);
    count_limit(analysis, CT_GAP_BRANCH_LIMIT, analysis->late_branches,
                analysis->first_late_branch);
}
