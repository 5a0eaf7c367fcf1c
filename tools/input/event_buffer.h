/*
 * A growable array of events with copies of their text. A stage writes to it, and an input's read
 * call hands out what has gathered. A zeroed struct is empty.
 */
#pragma once

#include "base/buffer.h"
#include "stream/batch.h"

struct ct_event_buffer {
    size_t count;
    struct ct_event *events; /* their text is usable only once they have been taken */
    /* The rest is private. */
    size_t capacity;
    struct ct_buffer text;
    struct ct_sink sink;
};

int ct_event_buffer_add(struct ct_event_buffer *buffer, const struct ct_event *events, size_t count,
                        struct ct_error *error);

/* A sink that adds to the buffer. It takes only writes. */
struct ct_sink *ct_event_buffer_sink(struct ct_event_buffer *buffer);

/* Empties the buffer, and returns how many events it held. They are valid until the next add. */
int ct_event_buffer_take(struct ct_event_buffer *buffer, const struct ct_event **events);

/* The same after sending `batch`, which writes to the buffer; or the batch's failure. */
int ct_event_buffer_take_batch(struct ct_event_buffer *buffer, struct ct_batch *batch,
                               const struct ct_event **events, struct ct_error *error);

void ct_event_buffer_free(struct ct_event_buffer *buffer); /* leaves it empty and usable */

static inline size_t ct_event_buffer_bytes(const struct ct_event_buffer *buffer)
{
    return buffer->count * sizeof *buffer->events + buffer->text.length;
}
