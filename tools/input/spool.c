#include "input/spool.h"

/* The text moves as it grows, so an event holds its offset until it is taken. */
static int spool_write(struct ct_sink *sink, const struct ct_event *events, size_t count,
                       struct ct_error *error)
{
    struct ct_spool *spool = CT_CONTAINER(sink, struct ct_spool, sink);

    if (!CT_RESERVE(spool->events, spool->capacity, spool->count + count))
        return CT_FAIL_MEMORY(error);
    for (size_t i = 0; i < count; i++) {
        struct ct_event *copy = &spool->events[spool->count + i];
        size_t length = events[i].length;

        *copy = events[i];
        if (CT_LIKELY(length == 0))
            continue;

        char *room = ct_buffer_room(&spool->text, CT_ROUND_UP(length, 8));

        if (!room)
            return CT_FAIL_MEMORY(error);
        memcpy(room, events[i].value.payload, length);
        copy->value.id = spool->text.length;
        spool->text.length += CT_ROUND_UP(length, 8);
    }
    spool->count += count;
    return 0;
}

void ct_spool_init(struct ct_spool *spool)
{
    static const struct ct_sink_calls calls = {.write = spool_write};

    *spool = (struct ct_spool){.sink.calls = &calls};
}

void ct_spool_free(struct ct_spool *spool)
{
    ct_free(spool->events);
    ct_buffer_free(&spool->text);
    ct_spool_init(spool);
}

int ct_spool_take(struct ct_spool *spool, const struct ct_event **events)
{
    size_t count = spool->count;

    for (size_t i = 0; spool->text.length && i < count; i++)
        if (spool->events[i].length)
            spool->events[i].value.payload = spool->text.data + spool->events[i].value.id;
    spool->count = 0;
    spool->text.length = 0;
    *events = spool->events;
    return (int)count;
}

int ct_spool_take_batch(struct ct_spool *spool, struct ct_batch *batch,
                        const struct ct_event **events, struct ct_error *error)
{
    int code = ct_batch_send(batch, error);

    return code ? code : ct_spool_take(spool, events);
}
