/* Buffers single events, with copies of their text, and writes them to a sink in batches. */
#pragma once

#include "base/compiler.h"
#include "stream/sink.h"

#define CT_BATCH_EVENTS 512

struct ct_batch {
    struct ct_sink *sink;
    size_t count;
    size_t text_used;
    int failure; /* the sink's first failure; later events are discarded */
    struct ct_error error;
    struct ct_event events[CT_BATCH_EVENTS];
    _Alignas(8) char text[2 * CT_TEXT_MAX];
};

/* Empties the batch and clears its failure. The caller keeps ownership of the sink. */
void ct_batch_init(struct ct_batch *batch, struct ct_sink *sink);

/* Writes the buffered events. Returns the first failure so far; `error` may be NULL. */
int ct_batch_send(struct ct_batch *batch, struct ct_error *error);

/* The slot for an event with no text or payload. Fill it in before the next call. */
CT_INLINE struct ct_event *ct_batch_next(struct ct_batch *batch)
{
    if (CT_UNLIKELY(batch->count == CT_BATCH_EVENTS))
        ct_batch_send(batch, NULL);
    return &batch->events[batch->count++];
}

/* The slow path of ct_batch_add(). */
void ct_batch_add_with_text(struct ct_batch *batch, const struct ct_event *event);

CT_INLINE void ct_batch_add(struct ct_batch *batch, const struct ct_event *event)
{
    if (CT_UNLIKELY(event->length))
        ct_batch_add_with_text(batch, event);
    else
        *ct_batch_next(batch) = *event;
}
