#include "stream/flow_matcher.h"

#include <inttypes.h>

#include "base/error.h"

size_t ct_ended_flows_in_sinks = 4096;

static void abandon(struct ct_flow_matcher *flows, struct ct_flow *flow)
{
    if (flows->abandoned)
        flows->abandoned(flow, flows->context);
    ct_hash_table_remove(&flows->open, flow);
}

static void evict_oldest(struct ct_flow_matcher *flows)
{
    struct ct_flow *oldest = ct_hash_table_oldest(&flows->open);

    flows->evictions++;
    if (!flows->evicted) {
        abandon(flows, oldest);
        return;
    }
    flows->evicted(oldest, flows->context);
    ct_hash_table_remove(&flows->open, oldest);
}

static void finish(struct ct_flow_matcher *flows, struct ct_flow *flow)
{
    if (flows->finished)
        flows->finished(flow, flows->context);
    ct_hash_table_remove(&flows->ended, flow);
}

static struct ct_flow *begin(struct ct_flow_matcher *flows, const struct ct_event *marker,
                             uint64_t process, struct ct_flow_point point)
{
    struct ct_flow *flow = ct_hash_table_find(&flows->open, marker->value.id, process);

    if (flow)
        abandon(flows, flow);
    while ((flow = ct_hash_table_find_any(&flows->ended, marker->value.id)))
        finish(flows, flow);
    if (flows->open.count >= (flows->limit ? flows->limit : CT_FLOWS_MAX))
        evict_oldest(flows);
    if ((flow = ct_hash_table_add(&flows->open, marker->value.id, process, sizeof *flow)))
        *flow = (struct ct_flow){
            .serial = ++flows->serials,
            .id = marker->value.id,
            .process = process,
            .begin_time = marker->time,
            .last_time = marker->time,
            .site = marker->site,
            .track = marker->track,
            .latest = point,
            .fork = point,
        };
    return flow;
}

static void step(struct ct_flow *flow, uint32_t track, struct ct_flow_point point)
{
    if (track != flow->track)
        flow->fork = flow->latest;
    flow->latest = point;
    flow->track = track;
}

/* Returns where the flow is kept from now on. */
static struct ct_flow *end(struct ct_flow_matcher *flows, struct ct_flow *flow,
                           const struct ct_event *marker)
{
    struct ct_flow *kept = NULL;

    if (marker->track == flow->track)
        flow->latest = flow->fork;
    flow->end_time = CT_MAX(flow->end_time, marker->time);
    if (flow->has_ended)
        return flow;
    if (flows->ended_limit && flows->ended.count >= flows->ended_limit)
        finish(flows, ct_hash_table_oldest(&flows->ended));
    if (flows->ended_limit)
        kept = ct_hash_table_add(&flows->ended, flow->id, flow->process, sizeof *kept);
    kept = kept ? kept : &flows->unkept;
    *kept = *flow;
    kept->has_ended = true;
    ct_hash_table_remove(&flows->open, flow);
    return kept;
}

struct ct_flow *ct_flow_matcher_find(const struct ct_flow_matcher *flows, uint64_t id,
                                     uint64_t process)
{
    struct ct_flow *flow = ct_hash_table_find(&flows->open, id, process);

    flow = flow ? flow : ct_hash_table_find(&flows->ended, id, process);
    flow = flow ? flow : ct_hash_table_find_any(&flows->open, id);
    return flow ? flow : ct_hash_table_find_any(&flows->ended, id);
}

struct ct_flow_hop ct_flow_matcher_match(struct ct_flow_matcher *flows,
                                         const struct ct_event *marker, uint64_t process,
                                         uint64_t place)
{
    const struct ct_flow_point point = {marker->time, place};

    if (marker->kind == CT_FLOW_BEGIN)
        return (struct ct_flow_hop){.flow = begin(flows, marker, process, point)};

    struct ct_flow_hop hop = {.flow = ct_flow_matcher_find(flows, marker->value.id, process)};

    if (!hop.flow) {
        flows->orphaned_ends += flows->evictions && marker->kind == CT_FLOW_END;
        return hop;
    }
    hop.from = hop.flow->latest;
    hop.branch = hop.flow->has_ended ? ++flows->branches : 0;
    hop.flow->last_time = marker->time;
    if (marker->kind == CT_FLOW_STEP)
        step(hop.flow, marker->track, point);
    else
        hop.flow = end(flows, hop.flow, marker);
    return hop;
}

void ct_flow_matcher_report_lost(const struct ct_flow_matcher *flows, const char *path)
{
    if (ct_flow_matcher_lost(flows))
        ct_message("%s lacks the arrows of %" PRIu64 " flows, since over %d were in flight at once",
                   path, ct_flow_matcher_lost(flows), CT_FLOWS_MAX);
}

void ct_flow_matcher_clear(struct ct_flow_matcher *flows)
{
    while (flows->open.count)
        abandon(flows, ct_hash_table_oldest(&flows->open));
    while (flows->ended.count)
        finish(flows, ct_hash_table_oldest(&flows->ended));
    flows->serials = flows->branches = flows->evictions = flows->orphaned_ends = 0;
}

void ct_flow_matcher_free(struct ct_flow_matcher *flows)
{
    ct_hash_table_free(&flows->open);
    ct_hash_table_free(&flows->ended);
}
