#include "formats/tracy/flow_zones.h"

#include <stdio.h>

#define LANES_TRIED 512

static struct ct_tracy_track *lane_track(struct ct_tracy_flow_zones *self, uint32_t lane)
{
    if (!CT_RESERVE(self->lane_tracks, self->lane_count, lane + 1))
        return NULL;

    struct ct_tracy_track *track = &self->lane_tracks[lane];
    char name[32];

    if (!track->row) {
        snprintf(name, sizeof name, "flows %u", lane + 1);
        track->row = ct_tracy_rows_add(&self->zones->rows, name, CT_TRACY_FLOW_LANES);
    }
    return track->row ? track : NULL;
}

/*
 * Takes a free lane whose last zone ended by `tick`, if there is one. Markers of different flows
 * may come slightly out of order, so a lane that is free may still have been busy at that time.
 */
static uint32_t take_lane(struct ct_tracy_flow_zones *self, uint64_t tick)
{
    uint32_t passed[LANES_TRIED];
    size_t count = 0;
    uint32_t lane = ct_lane_allocator_take(&self->lanes, CT_TRACY_FLOWS_MAX);

    while (count < LANES_TRIED && lane < self->lane_count && self->lane_tracks[lane].tick > tick) {
        passed[count++] = lane;
        lane = ct_lane_allocator_take(&self->lanes, CT_TRACY_FLOWS_MAX);
    }
    if (lane == CT_NO_LANE && count)
        lane = passed[--count];
    while (count)
        ct_lane_allocator_release(&self->lanes, passed[--count]);
    return lane;
}

static void begin_flow(struct ct_tracy_flow_zones *self, struct ct_flow *flow, uint64_t tick)
{
    uint32_t lane = take_lane(self, tick);
    struct ct_tracy_track *track = lane == CT_NO_LANE ? NULL : lane_track(self, lane);

    flow->note = track ? lane + 1 : 0;
    if (!track) {
        ct_lane_allocator_release(&self->lanes, lane);
        return;
    }
    ct_tracy_select(self->zones, track, tick);
    ct_tracy_begin_zone(self->zones, track, flow->site, NULL);
    ct_tracy_add_line(self->zones, track, ct_tracy_hex_text(self->scratch, "flow", flow->id));
    if (flow->has_ended && track->tick > tick)
        ct_tracy_add_line(self->zones, track, ct_strview("cut=begin"));
}

static void end_flow(struct ct_tracy_flow_zones *self, const struct ct_flow *flow, uint64_t tick,
                     bool cut)
{
    if (!flow->note)
        return;

    struct ct_tracy_track *track = &self->lane_tracks[flow->note - 1];

    ct_tracy_select(self->zones, track, CT_MAX(tick, track->tick + 1));
    ct_tracy_end_zone(self->zones, track, cut);
    ct_lane_allocator_release(&self->lanes, flow->note - 1);
}

static void cut_flow(const struct ct_flow *flow, void *context)
{
    struct ct_tracy_flow_zones *self = context;

    end_flow(self, flow, self->cut_tick, true);
}

void ct_tracy_flow_zones_init(struct ct_tracy_flow_zones *self, struct ct_tracy_zones *zones,
                              struct ct_tracy_scratch *scratch)
{
    self->zones = zones;
    self->scratch = scratch;
    self->matcher.limit = CT_TRACY_FLOWS_MAX;
    self->matcher.ended_limit = ct_ended_flows_in_sinks;
    self->matcher.abandoned = cut_flow;
    self->matcher.context = self;
}

void ct_tracy_flow_zones_free(struct ct_tracy_flow_zones *self)
{
    ct_tracy_tracks_free(self->lane_tracks, self->lane_count);
    ct_lane_allocator_free(&self->lanes);
    ct_flow_matcher_free(&self->matcher);
}

void ct_tracy_flow_zones_add(struct ct_tracy_flow_zones *self, const struct ct_event *marker,
                             uint64_t process, uint64_t tick)
{
    self->cut_tick = tick;

    const struct ct_flow_hop hop = ct_flow_matcher_match(&self->matcher, marker, process, 0);

    if (!hop.flow || marker->kind == CT_FLOW_STEP)
        return;

    const uint64_t age = marker->time - CT_MIN(hop.flow->begin_time, marker->time);

    /* A later branch's zone can only be drawn once its end is known. */
    if (marker->kind == CT_FLOW_BEGIN || hop.branch)
        begin_flow(self, hop.flow, tick - CT_MIN(age, tick));
    if (marker->kind == CT_FLOW_END)
        end_flow(self, hop.flow, tick, false);
}

void ct_tracy_flow_zones_cut(struct ct_tracy_flow_zones *self, uint64_t tick)
{
    self->cut_tick = tick;
    ct_flow_matcher_clear(&self->matcher);
}
