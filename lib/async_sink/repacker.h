/*
 * Makes chunks for one output alone, where those that all outputs share will not do:
 *  - to begin and to end its window, with the tracks and spans that are open there;
 *  - while its queue is full, from the events of the shared chunks that drop_filter.h keeps.
 */
#pragma once

#include "async_sink/drop_filter.h"
#include "chunk/chunk_sink.h"
#include "chunk/decoder.h"

struct ct_repacker {
    struct ct_drop_filter filter;
    struct ct_encoder encoder; /* the owner flushes it */
    bool active;               /* the output gets its events through the filter */
    bool failed;               /* memory has run out in this window */
    /* The rest is private. */
    struct ct_stream_state state; /* of the output's own stream, while it is active */
    struct ct_decoder *decoder;
    bool needs_state; /* the decoder has not been used since the activation */
    struct ct_buffer chunk;
};

/* For a zeroed struct. The chunks go to `take`. False if memory is short. */
bool ct_repacker_init(struct ct_repacker *repacker,
                      void (*take)(void *context, const struct ct_packed_chunk *chunk),
                      void *context);
void ct_repacker_free(struct ct_repacker *repacker);

/* Begins a window, with the tracks and open spans of `state` unless that is NULL. */
void ct_repacker_start(struct ct_repacker *repacker, const struct ct_window *window,
                       const struct ct_stream_state *state);

/* Makes it active from that point on, if it is not yet. */
void ct_repacker_activate(struct ct_repacker *repacker, const struct ct_stream_point *point);

/* While it is active: each passes events through the filter. */
void ct_repacker_put(struct ct_repacker *repacker, const struct ct_event *event);
void ct_repacker_put_chunk(struct ct_repacker *repacker, const struct ct_chunk *chunk);

/* Ends the window: reports what was dropped, and cuts the open spans at `time`. */
void ct_repacker_stop(struct ct_repacker *repacker, const struct ct_stream_point *point,
                      uint64_t time);
