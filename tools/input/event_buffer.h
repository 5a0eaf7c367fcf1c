/* A sink that keeps what is written to it, text and all: where a stage that pushes meets a puller.
 */
#ifndef CT_INPUT_EVENT_BUFFER_H
#define CT_INPUT_EVENT_BUFFER_H

#include "base/buffer.h"
#include "stream/batch.h"

struct ct_event_buffer {
    struct ct_sink sink; /* takes only writes */
    size_t count;
    struct ct_event *events; /* their text is usable only once they have been taken */
    /* The rest is private. */
    size_t capacity;
    struct ct_buffer text;
};

void ct_event_buffer_init(struct ct_event_buffer *buffer);
void ct_event_buffer_free(struct ct_event_buffer *buffer);

/* Empties it. The count of what it held; those events are valid until the next write. */
int ct_event_buffer_take(struct ct_event_buffer *buffer, const struct ct_event **events);

/* The same after sending `batch`, whose sink it is; or that batch's failure. */
int ct_event_buffer_take_batch(struct ct_event_buffer *buffer, struct ct_batch *batch,
                               const struct ct_event **events, struct ct_error *error);

static inline size_t ct_event_buffer_bytes(const struct ct_event_buffer *buffer)
{
    return buffer->count * sizeof *buffer->events + buffer->text.length;
}

#endif
