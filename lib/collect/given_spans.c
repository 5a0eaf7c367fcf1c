#include "collect/given_spans.h"

#define LANES_MAX 256

/* The first lane that has been free since `time`, or CT_NO_TRACK. Its lanes are never released. */
static uint32_t find_lane(struct ct_drain *drain, uint32_t thread, uint64_t time)
{
    struct ct_lane_set *set = &drain->given_spans;

    for (size_t lane = 0; lane < set->count; lane++)
        if (ct_track_of(drain, set->tracks[lane])->time <= time)
            return set->tracks[lane];
    if (set->count == LANES_MAX)
        return CT_NO_TRACK;

    const uint32_t lane =
        ct_lane_set_take(set, &drain->builder, thread, CT_RANGE_LANE, "spans at", time);

    return lane == CT_NO_LANE ? CT_NO_TRACK : set->tracks[lane];
}

void ct_given_span_put(struct ct_drain *drain, struct ct_ring_reader *reader, uint32_t site,
                       uint64_t begin, uint64_t end)
{
    if (end < begin || end > drain->timebase.to.ns + CT_FUTURE_MAX ||
        end + CT_FUTURE_MAX < drain->opened_at) {
        drain->misuse[CT_BAD_GIVEN_TIMES]++;
        reader->unreported.spans++;
        return;
    }
    if (end < drain->opened_at)
        return;

    struct ct_event event = {.time = CT_MAX(begin, drain->opened_at),
                             .site = site,
                             .thread = reader->thread,
                             .kind = CT_BEGIN,
                             .flags = begin < drain->opened_at ? CT_CUT : 0};

    event.track = find_lane(drain, reader->thread, event.time);
    if (!ct_drain_put(drain, &event)) {
        reader->unreported.spans++;
        return;
    }
    event.time = CT_MAX(end, event.time + 1);
    event.kind = CT_END;
    event.flags = 0;
    ct_stream_builder_put(&drain->builder, &event);
}
