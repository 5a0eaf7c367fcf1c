#include "input/event_buffer.h"

/* The text moves as it grows, so an event holds an offset in place of its pointer until taken. */
int ct_event_buffer_add(struct ct_event_buffer *buffer, const struct ct_event *events, size_t count,
                        struct ct_error *error)
{
    if (!CT_RESERVE(buffer->events, buffer->capacity, buffer->count + count))
        return CT_FAIL_MEMORY(error);

    struct ct_event *copies = buffer->events;

    for (size_t i = 0, at = buffer->count; i < count; i++) {
        struct ct_event *copy = &copies[at + i];
        size_t length = events[i].length;

        *copy = events[i];
        if (CT_LIKELY(length == 0))
            continue;

        char *room = ct_buffer_room(&buffer->text, CT_ROUND_UP(length, 8));

        if (!room)
            return CT_FAIL_MEMORY(error);
        memcpy(room, events[i].value.payload, length);
        copy->value.id = buffer->text.length;
        buffer->text.length += CT_ROUND_UP(length, 8);
    }
    buffer->count += count;
    return 0;
}

static int sink_write(struct ct_sink *sink, const struct ct_event *events, size_t count,
                      struct ct_error *error)
{
    return ct_event_buffer_add(CT_CONTAINER(sink, struct ct_event_buffer, sink), events, count,
                               error);
}

struct ct_sink *ct_event_buffer_sink(struct ct_event_buffer *buffer)
{
    static const struct ct_sink_calls calls = {.write = sink_write};

    buffer->sink.calls = &calls;
    return &buffer->sink;
}

void ct_event_buffer_free(struct ct_event_buffer *buffer)
{
    ct_free(buffer->events);
    ct_buffer_free(&buffer->text);
    *buffer = (struct ct_event_buffer){0};
}

int ct_event_buffer_take(struct ct_event_buffer *buffer, const struct ct_event **events)
{
    size_t count = buffer->count;

    for (size_t i = 0; buffer->text.length && i < count; i++)
        if (buffer->events[i].length)
            buffer->events[i].value.payload = buffer->text.data + buffer->events[i].value.id;
    buffer->count = 0;
    buffer->text.length = 0;
    *events = buffer->events;
    return (int)count;
}

int ct_event_buffer_take_batch(struct ct_event_buffer *buffer, struct ct_batch *batch,
                               const struct ct_event **events, struct ct_error *error)
{
    int code = ct_batch_send(batch, error);

    return code ? code : ct_event_buffer_take(buffer, events);
}
