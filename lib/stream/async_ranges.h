/* Turns one process's async ranges, given in time order, into spans on packed allocator. */
#ifndef CT_STREAM_ASYNC_RANGES_H
#define CT_STREAM_ASYNC_RANGES_H

#include "base/hash_table.h"
#include "stream/lane_set.h"

#define CT_RANGES_MAX 4096 /* open at once; one more, and the oldest is cut */

struct ct_async_ranges {
    struct ct_stream_builder *builder;
    struct ct_hash_table open; /* by id and name, to the lane */
    struct ct_lane_set set;
    uint64_t cut; /* how many never got their end */
};

void ct_async_ranges_init(struct ct_async_ranges *ranges, struct ct_stream_builder *builder);

/*
 * `event` gives the time, site, id and recording thread; its kind and track are set here. Both are
 * false if nothing was added. An end looks for its id under its own name first, then under any.
 */
bool ct_async_ranges_begin(struct ct_async_ranges *ranges, struct ct_event *event);
bool ct_async_ranges_end(struct ct_async_ranges *ranges, struct ct_event *event);

bool ct_async_ranges_is_open(const struct ct_async_ranges *ranges, uint64_t id);

/* Closes every open range as cut. */
void ct_async_ranges_cut(struct ct_async_ranges *ranges, uint64_t time);
void ct_async_ranges_free(struct ct_async_ranges *ranges);

#endif
