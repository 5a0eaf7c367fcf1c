#include "analysis/flow_cases.h"

#include "analysis/flow_paths.h"
#include "analysis/worst_cases.h"
#include "cli/xalloc.h"
#include "stream/site.h"

#define STAGE_ENDS_MAX 16384

static uint64_t scope_of(const struct ct_analysed_thread *thread, size_t depth)
{
    return (uint64_t)thread->number << 16 | depth;
}

void ct_stage_ends_add(struct ct_stage_ends *ends, const struct ct_analysis_track *track,
                       const struct ct_open_span *span, uint64_t time)
{
    if (ends->by_start.count == STAGE_ENDS_MAX) {
        uint64_t *oldest = ct_hash_table_oldest(&ends->by_start);

        ends->forgotten_until = CT_MAX(ends->forgotten_until, *oldest);
        ct_hash_table_remove(&ends->by_start, oldest);
    }

    uint64_t *end = ct_allocated(ct_hash_table_add(
        &ends->by_start, span->start, scope_of(track->thread, track->depth + 1), sizeof *end));

    *end = time;
}

/* The end of the span around a step: CT_NEVER if it is open, the step's time if unknown. */
static uint64_t end_of_stage(const struct ct_stage_ends *ends, const struct ct_flow_marker *step)
{
    const uint64_t *end =
        ct_hash_table_find(&ends->by_start, step->span_start, scope_of(step->thread, step->depth));

    return end ? *end : step->time > ends->forgotten_until ? CT_NEVER : step->time;
}

static bool is_in_stage(const struct ct_flow_history *history, const struct ct_flow_marker *marker)
{
    return marker != history->markers && marker->span &&
           marker->span_start >= history->markers[marker->from].time;
}

static struct ct_hop hop_to(struct ct_analysis *analysis, const struct ct_flow_history *history,
                            const struct ct_flow_marker *to)
{
    const struct ct_flow_marker *from = &history->markers[to->from];
    struct ct_hop hop = {
        .from = ct_site(from->name)->name,
        .to = ct_site(to->name)->name,
        .path = ct_flow_path_of(analysis, from->name, to->name, to->thread),
        .receiver = to->thread,
        .duration = to->time - CT_MIN(from->time, to->time),
        .work = {{.series = from->span}, {.series = to->span}},
    };

    if (to->is_in_senders_span) {
        hop.work[0].time = hop.duration;
        return hop;
    }
    if (is_in_stage(history, to))
        hop.work[1].time = CT_MIN(to->time - to->span_start, hop.duration);
    if (is_in_stage(history, from))
        hop.work[0].time = CT_MIN(end_of_stage(&analysis->stage_ends, from) - from->time,
                                  hop.duration - hop.work[1].time);
    return hop;
}

void ct_flow_case_add(struct ct_analysis *analysis, const struct ct_flow *flow,
                      const struct ct_flow_marker *end, uint64_t latency)
{
    const struct ct_flow_history *history = flow->data;
    struct ct_worst_case added = {
        .start = flow->begin_time,
        .duration = latency,
        .thread = history->markers->thread,
        .flow_id = flow->id,
        .flow_serial = flow->serial,
    };
    const struct ct_flow_marker *chain[CT_FLOW_MARKERS_KEPT];

    for (const struct ct_flow_marker *at = end; at != history->markers;
         at = &history->markers[at->from])
        chain[added.hop_count++] = at;
    added.hops = ct_xalloc(added.hop_count * sizeof *added.hops);
    for (size_t i = 0; i < added.hop_count; i++)
        added.hops[i] = hop_to(analysis, history, chain[added.hop_count - 1 - i]);
    ct_worst_list_add(analysis, history->series, added);
}
