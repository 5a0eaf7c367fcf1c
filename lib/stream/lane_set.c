#include "stream/lane_set.h"

#include <stdio.h>

#include "base/text.h"

#define NAME_MAX_BYTES 64

uint32_t ct_lane_set_take(struct ct_lane_set *set, struct ct_stream_builder *builder,
                          uint32_t thread, enum ct_track_kind kind, const char *name, uint64_t time)
{
    uint32_t lane = ct_lane_allocator_take(&set->lanes, CT_TRACK_MAX);

    if (lane == CT_NO_LANE || lane < set->count)
        return lane;

    struct ct_process process = builder->state.tracks[thread].info.process;
    uint32_t track = CT_NO_TRACK;
    char title[NAME_MAX_BYTES + 16];

    snprintf(title, sizeof title, "%.*s %u", (int)ct_text_fit(name, strlen(name), NAME_MAX_BYTES),
             name, lane + 1);
    if (CT_RESERVE(set->tracks, set->capacity, lane + 1))
        track = ct_stream_builder_add_lane(builder, &process, kind, title, time);
    if (track == CT_NO_TRACK) {
        ct_lane_allocator_release(&set->lanes, lane);
        return CT_NO_LANE;
    }
    set->tracks[set->count++] = track;
    return lane;
}

void ct_lane_set_free(struct ct_lane_set *set)
{
    ct_lane_allocator_free(&set->lanes);
    ct_free(set->tracks);
    *set = (struct ct_lane_set){0};
}
