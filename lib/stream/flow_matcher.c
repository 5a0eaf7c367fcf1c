#include "stream/flow_matcher.h"

void ct_flows_init(struct ct_flows *flows)
{
    *flows = (struct ct_flows){.open = CT_TABLE_OF(struct ct_flow), .limit = CT_FLOWS_MAX};
}

static void abandon(struct ct_flows *flows, struct ct_flow *flow)
{
    if (flows->abandoned)
        flows->abandoned(flow, flows->context);
    ct_table_remove(&flows->open, flow);
}

static struct ct_flow *begin(struct ct_flows *flows, const struct ct_event *marker,
                             uint64_t process)
{
    if (flows->open.count >= flows->limit)
        abandon(flows, ct_table_oldest(&flows->open));

    struct ct_flow *flow = ct_table_add(&flows->open, marker->value.id, process);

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

struct ct_flow *ct_flows_match(struct ct_flows *flows, const struct ct_event *marker,
                               uint64_t process)
{
    struct ct_flow *flow = ct_table_find(&flows->open, marker->value.id, process);

    if (marker->kind == CT_FLOW_BEGIN) {
        if (flow)
            abandon(flows, flow);
        return begin(flows, marker, process);
    }
    if (!flow && !(flow = ct_table_find_any(&flows->open, marker->value.id)))
        return NULL;
    flow->last_time = marker->time;
    if (marker->kind == CT_FLOW_STEP)
        return flow;
    flows->ended = *flow;
    ct_table_remove(&flows->open, flow);
    return &flows->ended;
}

void ct_flows_clear(struct ct_flows *flows)
{
    while (flows->open.count)
        abandon(flows, ct_table_oldest(&flows->open));
    flows->serials = 0;
}

void ct_flows_free(struct ct_flows *flows)
{
    ct_table_free(&flows->open);
}
