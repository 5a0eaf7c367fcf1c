/*
 * Turns other tools' async events ("b" and "e") into spans on lanes. Unlike the library's own
 * ranges, their ids have a scope, and ranges with one id nest and may end in another process.
 */
#pragma once

#include "base/hash_table.h"
#include "input/json/record.h"
#include "stream/lane_set.h"

struct ct_json_ranges {
    struct ct_lane_set *lanes; /* by process */
    size_t process_count;
    struct ct_json_open_range *open; /* by track */
    size_t track_count;
    struct ct_hash_table innermost; /* by id and scope: the track of the innermost open range */
};

/* Takes a lane for a range of that process, and sets `begin->track`. False if there is none. */
bool ct_json_ranges_begin(struct ct_json_ranges *ranges, uint32_t process,
                          const struct ct_json_record *record, struct ct_stream_builder *stream,
                          struct ct_event *begin);

/* Whether any range is open that has the record's id. */
bool ct_json_ranges_are_open(const struct ct_json_ranges *ranges,
                             const struct ct_json_record *record);

/* Frees the lane of the range that `record` ends. Returns its track, or CT_NO_TRACK if none. */
uint32_t ct_json_ranges_end(struct ct_json_ranges *ranges, const struct ct_json_record *record);

void ct_json_ranges_free(struct ct_json_ranges *ranges);
