#include "stream/async_ranges.h"

#include "stream/site.h"

static void remove_range(struct ct_async_ranges *ranges, uint32_t *lane)
{
    ct_lane_allocator_release(&ranges->set.lanes, *lane);
    ct_hash_table_remove(&ranges->open, lane);
}

static void cut_range(struct ct_async_ranges *ranges, uint32_t *lane, uint64_t time)
{
    ct_stream_builder_cut(ranges->builder, ranges->set.tracks[*lane], time);
    remove_range(ranges, lane);
    ranges->cut++;
}

bool ct_async_ranges_begin(struct ct_async_ranges *ranges, struct ct_event *event)
{
    uint32_t name = ct_site(event->site)->name_site;
    uint32_t *lane = ct_hash_table_find(&ranges->open, event->value.id, name);

    if (!lane && ranges->open.count == CT_RANGES_MAX)
        lane = ct_hash_table_oldest(&ranges->open);
    if (lane)
        cut_range(ranges, lane, event->time);
    if (!(lane = ct_hash_table_add(&ranges->open, event->value.id, name, sizeof *lane)))
        return false;
    *lane = ct_lane_set_take(&ranges->set, ranges->builder, event->thread, CT_RANGE_LANE, "ranges",
                             event->time);
    if (*lane != CT_NO_LANE) {
        event->kind = CT_BEGIN;
        event->flags = (uint8_t)((event->flags & CT_CUT) | CT_ID);
        event->track = ranges->set.tracks[*lane];
        if (ct_stream_builder_put(ranges->builder, event))
            return true;
    }
    remove_range(ranges, lane);
    return false;
}

bool ct_async_ranges_end(struct ct_async_ranges *ranges, struct ct_event *event)
{
    uint32_t *lane =
        ct_hash_table_find(&ranges->open, event->value.id, ct_site(event->site)->name_site);

    if (!lane && !(lane = ct_hash_table_find_any(&ranges->open, event->value.id)))
        return false;
    event->kind = CT_END;
    event->flags &= CT_CUT;
    event->value.id = 0;
    event->track = ranges->set.tracks[*lane];
    remove_range(ranges, lane);
    return ct_stream_builder_put(ranges->builder, event);
}

bool ct_async_ranges_is_open(const struct ct_async_ranges *ranges, uint64_t id)
{
    return ct_hash_table_find_any(&ranges->open, id) != NULL;
}

void ct_async_ranges_cut(struct ct_async_ranges *ranges, uint64_t time)
{
    while (ranges->open.count)
        cut_range(ranges, ct_hash_table_oldest(&ranges->open), time);
}

void ct_async_ranges_free(struct ct_async_ranges *ranges)
{
    ct_hash_table_free(&ranges->open);
    ct_lane_set_free(&ranges->set);
    ranges->cut = 0;
}
