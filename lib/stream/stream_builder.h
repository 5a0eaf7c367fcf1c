/*
 * Builds a stream that keeps the rules of event.h: it numbers the tracks, follows the open spans,
 * and keeps time from falling. It serves whatever creates events, such as the drain or the reader
 * of a foreign format.
 */
#pragma once

#include "stream/gap.h"
#include "stream/lane_allocator.h"
#include "stream/stream_state.h"

_Static_assert(CT_NO_TRACK == CT_NO_LANE, "the numbers of tracks come from a lane allocator");

struct ct_stream_builder {
    struct ct_stream_state state;
    struct ct_lane_allocator numbers; /* of tracks */
    int32_t lane_count;               /* for made-up thread ids */
    struct ct_batch batch;            /* the output; the caller sends it with ct_batch_send() */
    /* If set, it takes each event in place of `batch`, and applies it to `state` or refuses it. */
    bool (*add)(struct ct_stream_builder *builder, const struct ct_event *event);
};

/* Removes all tracks, for a new window. Before its first use, `builder` must be zeroed. */
void ct_stream_builder_reset(struct ct_stream_builder *builder, struct ct_sink *sink);
void ct_stream_builder_free(struct ct_stream_builder *builder);

/* Each declares a track and returns its number; or CT_NO_TRACK if numbers or memory run out. */
uint32_t ct_stream_builder_add_track(struct ct_stream_builder *builder, const struct ct_track *info,
                                     uint64_t time);
uint32_t ct_stream_builder_add_lane(struct ct_stream_builder *builder,
                                    const struct ct_process *process, enum ct_track_kind kind,
                                    const char *name, uint64_t time);

void ct_stream_builder_rename(struct ct_stream_builder *builder, uint32_t track, const char *name);

/* Cuts the track's open spans, and frees its number. */
void ct_stream_builder_end_track(struct ct_stream_builder *builder, uint32_t track, uint64_t time);

/*
 * Adds an event, moved if need be to the time of its track's last one. An end gets its begin's
 * site. Returns false, and adds nothing, if the track is not live, for an end or argument outside
 * any span, and for a span that nests too deep.
 */
bool ct_stream_builder_put(struct ct_stream_builder *builder, struct ct_event *event);

/* Ends the track's innermost span, if it has one, as cut. */
void ct_stream_builder_cut(struct ct_stream_builder *builder, uint32_t track, uint64_t time);

/* Adds a gap that starts at `time`. False if memory or the numbers of tracks have run out. */
bool ct_stream_builder_add_gap(struct ct_stream_builder *builder, const struct ct_process *process,
                               uint64_t time, struct ct_gap gap);
