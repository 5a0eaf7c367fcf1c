#include "async_sink/chunk_queue.h"

static size_t *total_for(struct ct_chunk_queue *queue, const struct ct_queue_item *item)
{
    return item->kind == CT_ITEM_PAST_CHUNK ? &queue->past_bytes : &queue->bytes;
}

void ct_chunk_queue_put(struct ct_chunk_queue *queue, struct ct_queue_item *item)
{
    if (item->chunk)
        *total_for(queue, item) += ct_chunk_cost(item->chunk);
    *(queue->last ? &queue->last->next : &queue->first) = item;
    queue->last = item;
    queue->added++;
}

struct ct_queue_item *ct_chunk_queue_take(struct ct_chunk_queue *queue)
{
    struct ct_queue_item *item = queue->first;

    if (item && !(queue->first = item->next))
        queue->last = NULL;
    return item;
}

void ct_chunk_queue_finish(struct ct_chunk_queue *queue, struct ct_queue_item *item)
{
    if (item->chunk)
        *total_for(queue, item) -= ct_chunk_cost(item->chunk);
    ct_chunk_unref(item->chunk);
    ct_free(item);
    queue->finished++;
}
