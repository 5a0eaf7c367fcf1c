/* Tracy has no flows, so each branch of one is a zone on a lane: a row of its own. */
#pragma once

#include "formats/tracy/event_text.h"
#include "formats/tracy/zones.h"
#include "stream/flow_matcher.h"
#include "stream/lane_allocator.h"

#define CT_TRACY_FLOWS_MAX 4096 /* in flight; one more, and the oldest is cut */

struct ct_tracy_flow_zones {
    struct ct_tracy_zones *zones;
    struct ct_tracy_scratch *scratch;
    struct ct_flow_matcher matcher; /* each flow's note is its lane plus 1 */
    uint64_t cut_tick;              /* where a flow that is given up ends */
    struct ct_lane_allocator lanes;
    struct ct_tracy_track *lane_tracks;
    size_t lane_count;
};

/* `self` must be zeroed. */
void ct_tracy_flow_zones_init(struct ct_tracy_flow_zones *self, struct ct_tracy_zones *zones,
                              struct ct_tracy_scratch *scratch);
void ct_tracy_flow_zones_free(struct ct_tracy_flow_zones *self);

/* `process` is the key of the marker's, and `tick` its time in the capture. */
void ct_tracy_flow_zones_add(struct ct_tracy_flow_zones *self, const struct ct_event *marker,
                             uint64_t process, uint64_t tick);

/* Ends the zones of the flows in flight, and forgets all flows. */
void ct_tracy_flow_zones_cut(struct ct_tracy_flow_zones *self, uint64_t tick);
