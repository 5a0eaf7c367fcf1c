/*
 * Writes a stream that keeps the model's rules: it numbers the tracks, and knows what is open.
 * For whatever makes events from something else, such as the drain or a reader of a foreign format.
 */
#ifndef CT_STREAM_STREAM_BUILDER_H
#define CT_STREAM_STREAM_BUILDER_H

#include "stream/lane_allocator.h"
#include "stream/stream_state.h"

#define CT_NO_TRACK CT_NO_LANE

struct ct_stream_builder {
    struct ct_stream_state scene;
    struct ct_lane_allocator numbers;
    int32_t lane_count;
    struct ct_batch batch; /* send it when the sink should see what has been put */
};

/* `builder` is zeroed or has been used. Forgets all tracks, for a new window. */
void ct_stream_builder_reset(struct ct_stream_builder *builder, struct ct_sink *sink);
void ct_stream_builder_free(struct ct_stream_builder *builder);

/* Each gives the new track's number, or CT_NO_TRACK. */
uint32_t ct_stream_builder_add_track(struct ct_stream_builder *builder, const struct ct_track *info,
                                     uint64_t time);
uint32_t ct_stream_builder_add_lane(struct ct_stream_builder *builder,
                                    const struct ct_process *process, enum ct_track_kind kind,
                                    const char *name, uint64_t time);

void ct_stream_builder_rename(struct ct_stream_builder *builder, uint32_t track, const char *name);

/* Cuts the track's open spans, and frees its number. */
void ct_stream_builder_end_track(struct ct_stream_builder *builder, uint32_t track, uint64_t time);

/*
 * Adds an event on a live track, no earlier than the track's last. An end gets its begin's site.
 * False, with nothing added, for an end or argument outside any span, or a span too deep.
 */
bool ct_stream_builder_put(struct ct_stream_builder *builder, struct ct_event *event);

/* Ends the track's innermost span, if it has one, as cut. */
void ct_stream_builder_cut(struct ct_stream_builder *builder, uint32_t track, uint64_t time);

#endif
