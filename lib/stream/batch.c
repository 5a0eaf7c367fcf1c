#include "stream/batch.h"

#include <string.h>

void ct_batch_init(struct ct_batch *batch, struct ct_sink *sink)
{
    batch->sink = sink;
    batch->count = 0;
    batch->text_used = 0;
    batch->failure = 0;
}

int ct_batch_send(struct ct_batch *batch, struct ct_error *error)
{
    if (batch->count && !batch->failure)
        batch->failure = ct_sink_write(batch->sink, batch->events, batch->count, &batch->error);
    batch->count = 0;
    batch->text_used = 0;
    if (batch->failure && error)
        *error = batch->error;
    return batch->failure;
}

void ct_batch_add_with_text(struct ct_batch *batch, const struct ct_event *event)
{
    uint16_t length = CT_MIN(event->length, CT_TEXT_MAX);

    if (batch->text_used + length > sizeof batch->text)
        ct_batch_send(batch, NULL);

    struct ct_event *copy = ct_batch_next(batch);

    *copy = *event;
    copy->length = length;
    copy->value.payload = memcpy(batch->text + batch->text_used, event->value.payload, length);
    batch->text_used += CT_ROUND_UP((size_t)length, 8);
}
