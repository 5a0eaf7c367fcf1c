#include "stream/flow_matcher.h"

#include <inttypes.h>

#include "base/error.h"

static void abandon(struct ct_flow_matcher *flows, struct ct_flow *flow)
{
    if (flows->abandoned)
        flows->abandoned(flow, flows->context);
    ct_flow_matcher_remove(flows, flow);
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
    ct_flow_matcher_remove(flows, oldest);
}

static struct ct_flow *begin(struct ct_flow_matcher *flows, const struct ct_event *marker,
                             uint64_t process)
{
    struct ct_flow *same_id = ct_hash_table_find(&flows->open, marker->value.id, process);

    if (same_id)
        abandon(flows, same_id);
    if (flows->open.count >= (flows->limit ? flows->limit : CT_FLOWS_MAX))
        evict_oldest(flows);

    struct ct_flow *flow = ct_hash_table_add(&flows->open, marker->value.id, process, sizeof *flow);

    if (flow)
        *flow = (struct ct_flow){
            .serial = ++flows->serials,
            .id = marker->value.id,
            .begin_time = marker->time,
            .last_time = marker->time,
            .site = marker->site,
        };
    return flow;
}

struct ct_flow *ct_flow_matcher_find(const struct ct_flow_matcher *flows, uint64_t id,
                                     uint64_t process)
{
    struct ct_flow *flow = ct_hash_table_find(&flows->open, id, process);

    return flow ? flow : ct_flow_matcher_oldest(flows, id);
}

struct ct_flow *ct_flow_matcher_match(struct ct_flow_matcher *flows, const struct ct_event *marker,
                                      uint64_t process)
{
    if (marker->kind == CT_FLOW_BEGIN)
        return begin(flows, marker, process);

    struct ct_flow *flow = ct_flow_matcher_find(flows, marker->value.id, process);

    if (!flow) {
        flows->orphaned_ends += flows->evictions && marker->kind == CT_FLOW_END;
        return NULL;
    }
    flow->last_time = marker->time;
    if (marker->kind == CT_FLOW_STEP)
        return flow;
    flows->ended = *flow;
    ct_flow_matcher_remove(flows, flow);
    return &flows->ended;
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
    flows->serials = flows->evictions = flows->orphaned_ends = 0;
}

void ct_flow_matcher_free(struct ct_flow_matcher *flows)
{
    ct_hash_table_free(&flows->open);
}
