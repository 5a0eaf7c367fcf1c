#include "async_sink/event_queue.h"

#include <string.h>

#include "base/alloc.h"

/*
 * Blocks of the pool beyond the limit, for the ends of spans, which are queued even when the queue
 * is full. If they run out, more come from the heap.
 */
#define SPARE_BLOCKS 2
#define LIMIT_MIN 2

bool ct_event_queue_init(struct ct_event_queue *queue, size_t bytes)
{
    size_t count = CT_MAX(bytes / sizeof(struct ct_event_block), LIMIT_MIN + SPARE_BLOCKS);

    *queue = (struct ct_event_queue){.limit = count - SPARE_BLOCKS};
    queue->pool = ct_alloc(count * sizeof(struct ct_event_block));
    return queue->pool != NULL;
}

void ct_event_queue_free(struct ct_event_queue *queue)
{
    for (struct ct_event_block *block; (block = ct_event_queue_take(queue));)
        ct_event_queue_finish(queue, block);
    ct_free(queue->pool);
}

struct ct_event_block *ct_event_queue_extend(struct ct_event_queue *queue)
{
    struct ct_event_block *block = queue->free;

    if (block)
        queue->free = block->next;
    else if (queue->touched < queue->limit + SPARE_BLOCKS)
        block = &queue->pool[queue->touched++];
    else if (!(block = ct_alloc(sizeof *block)))
        return NULL;
    block->next = NULL;
    block->count = 0;
    block->text = (char *)(block->events + CT_BLOCK_EVENTS);
    block->starts = block->stops = false;
    *(queue->last ? &queue->last->next : &queue->first) = block;
    queue->last = block;
    queue->added++;
    return block;
}

static size_t room_in(const struct ct_event_block *block)
{
    return block && !block->stops
               ? (size_t)(block->text - (const char *)&block->events[block->count])
               : 0;
}

bool ct_event_queue_put(struct ct_event_queue *queue, const struct ct_event *event)
{
    size_t text_size = CT_ROUND_UP((size_t)event->length, 8);

    if (room_in(queue->last) < sizeof *event + text_size && !ct_event_queue_extend(queue))
        return false;

    struct ct_event_block *block = queue->last;
    struct ct_event *copy = &block->events[block->count++];

    *copy = *event;
    if (text_size)
        copy->value.payload = memcpy(block->text -= text_size, event->value.payload, event->length);
    return true;
}

void ct_event_queue_put_stop(struct ct_event_queue *queue, uint64_t time)
{
    /* If the queue is empty, the consumer holds at most one block of the pool: another is free. */
    struct ct_event_block *block = queue->last ? queue->last : ct_event_queue_extend(queue);

    block->stops = true;
    block->stop_time = time;
}

size_t ct_event_queue_put_plain(struct ct_event_queue *queue, const struct ct_event *events,
                                size_t count)
{
    struct ct_event_block *block = queue->last;
    size_t most = CT_MIN(count, room_in(block) / sizeof *events);
    size_t done = 0;

    if (most == 0)
        return 0;
    for (struct ct_event *out = &block->events[block->count];
         done < most && !events[done].length && events[done].kind != CT_TRACK_END; done++) {
        CT_PREFETCH(out, 1);
        *out++ = events[done];
    }
    block->count += done;
    return done;
}

struct ct_event_block *ct_event_queue_take(struct ct_event_queue *queue)
{
    struct ct_event_block *block = queue->first;

    if (block && !(queue->first = block->next))
        queue->last = NULL;
    return block;
}

void ct_event_queue_finish(struct ct_event_queue *queue, struct ct_event_block *block)
{
    size_t offset = (uintptr_t)block - (uintptr_t)queue->pool;

    queue->finished++;
    if (offset < (queue->limit + SPARE_BLOCKS) * sizeof *block) {
        block->next = queue->free;
        queue->free = block;
    } else {
        ct_free(block);
    }
}
