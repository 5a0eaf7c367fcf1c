#include "input/json/ranges.h"

#include "stream/site.h"

#define NAME_SEARCH_MAX 256 /* nested ranges that an end compares its name with */

struct ct_json_open_range {
    uint32_t process, lane, name_site;
    uint32_t outer; /* the track of the enclosing range with the same id, or CT_NO_TRACK */
    int64_t time;
};

/* The table hashes only its first key, so that one mixes the id with the scope. */
static uint64_t key_of(const struct ct_json_record *record)
{
    return record->value ^ ct_json_record_scope(record);
}

bool ct_json_ranges_begin(struct ct_json_ranges *ranges, uint32_t process,
                          const struct ct_json_record *record, struct ct_stream_builder *stream,
                          struct ct_event *begin)
{
    uint32_t *innermost = ct_hash_table_find(&ranges->innermost, key_of(record), record->value);
    uint32_t outer = innermost ? *innermost : CT_NO_TRACK;

    if (!innermost)
        innermost = ct_allocated(
            ct_hash_table_add(&ranges->innermost, key_of(record), record->value, sizeof outer));
    CT_XRESERVE(ranges->lanes, ranges->process_count, process + 1);

    struct ct_lane_set *set = &ranges->lanes[process];
    uint32_t lane =
        ct_lane_set_take(set, stream, begin->thread, CT_RANGE_LANE, "ranges", begin->time);

    if (lane == CT_NO_LANE)
        return false;
    *innermost = begin->track = set->tracks[lane];
    CT_XRESERVE(ranges->open, ranges->track_count, begin->track + 1);
    ranges->open[begin->track] = (struct ct_json_open_range){
        process, lane, ct_site(record->site)->name_site, outer, record->time};
    return true;
}

bool ct_json_ranges_are_open(const struct ct_json_ranges *ranges,
                             const struct ct_json_record *record)
{
    return ct_hash_table_find(&ranges->innermost, key_of(record), record->value) != NULL;
}

/*
 * Of the open ranges with the id, the innermost with the same name, or else of all. One that began
 * at this very time is passed over for an earlier one, since that is an id being used again.
 */
static uint32_t *find_ended(const struct ct_json_ranges *ranges, uint32_t *innermost,
                            const struct ct_json_record *record)
{
    const uint32_t name_site = ct_site(record->site)->name_site;
    uint32_t *link = innermost, *just_begun = NULL;

    for (int tries = 0; tries < NAME_SEARCH_MAX && *link != CT_NO_TRACK; tries++) {
        struct ct_json_open_range *range = &ranges->open[*link];

        if (range->name_site == name_site && range->time < record->time)
            return link;
        if (range->name_site == name_site && !just_begun)
            just_begun = link;
        link = &range->outer;
    }
    return just_begun ? just_begun : innermost;
}

uint32_t ct_json_ranges_end(struct ct_json_ranges *ranges, const struct ct_json_record *record)
{
    uint32_t *innermost = ct_hash_table_find(&ranges->innermost, key_of(record), record->value);

    if (!innermost)
        return CT_NO_TRACK;

    uint32_t *link = find_ended(ranges, innermost, record);
    uint32_t track = *link;
    const struct ct_json_open_range *range = &ranges->open[track];

    ct_lane_allocator_release(&ranges->lanes[range->process].lanes, range->lane);
    *link = range->outer;
    if (*innermost == CT_NO_TRACK)
        ct_hash_table_remove(&ranges->innermost, innermost);
    return track;
}

void ct_json_ranges_free(struct ct_json_ranges *ranges)
{
    for (size_t i = 0; i < ranges->process_count; i++)
        ct_lane_set_free(&ranges->lanes[i]);
    ct_free(ranges->lanes);
    ct_free(ranges->open);
    ct_hash_table_free(&ranges->innermost);
}
