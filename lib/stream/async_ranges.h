/*
 * Turns one process's async ranges into spans on lanes. Each range takes the lowest lane that is
 * free, so that ranges that overlap are on different lanes. They must come in time order.
 */
#pragma once

#include "base/hash_table.h"
#include "stream/lane_set.h"

#define CT_RANGES_MAX 4096 /* open at once; one more, and the oldest is cut */

/* Set `builder`, and zero the rest. */
struct ct_async_ranges {
    struct ct_stream_builder *builder;
    struct ct_hash_table open; /* from a range's id and name to its lane */
    struct ct_lane_set set;
    uint64_t cut; /* how many never got their end */
};

/*
 * `event` gives the time, site, id and recording thread; its kind and track are set here. Each
 * returns false if it added nothing. An end matches the open range with its id and name, or else
 * the oldest with its id.
 */
bool ct_async_ranges_begin(struct ct_async_ranges *ranges, struct ct_event *event);
bool ct_async_ranges_end(struct ct_async_ranges *ranges, struct ct_event *event);

bool ct_async_ranges_is_open(const struct ct_async_ranges *ranges, uint64_t id);

/* Ends every open range, with a cut end. */
void ct_async_ranges_cut(struct ct_async_ranges *ranges, uint64_t time);
void ct_async_ranges_free(struct ct_async_ranges *ranges); /* leaves it empty and usable */
