/* Stores each of the drain's chunks once, and shares it among the history and the chunk sinks. */
#pragma once

#include "chunk/history.h"

/* A zeroed struct has no sinks and no history. */
struct ct_fanout {
    struct ct_history *history;  /* the caller's, or NULL. It gets chunks while it is started */
    uint64_t sequence;           /* of the latest chunk */
    struct ct_chunk_sink *sinks; /* a list of those that are connected */
    /* The rest is private. */
    struct ct_chunk **pending; /* stored, and not yet delivered */
    size_t pending_count, pending_capacity;
    bool has_gap;
};

void ct_fanout_free(struct ct_fanout *fanout);

/* Each starts or stops the sink, at the point of the last delivery. */
void ct_fanout_connect(struct ct_fanout *fanout, struct ct_chunk_sink *sink,
                       const struct ct_stream_point *point);
void ct_fanout_disconnect(struct ct_fanout *fanout, struct ct_chunk_sink *sink,
                          const struct ct_stream_point *point, uint64_t time);

/* Calls each sink's note(). Returns whether any wants a flush. */
bool ct_fanout_note(const struct ct_fanout *fanout, const struct ct_event *event);

/* An encoder's take(), with the fanout as its context. */
void ct_fanout_store(void *context, const struct ct_packed_chunk *packed);

/* Writes the chunks that were stored since the last call to each sink. */
void ct_fanout_deliver(struct ct_fanout *fanout, struct ct_stream_point point);
