/* A binary heap that gives the earliest entry first. A zeroed struct is empty. */
#ifndef CT_INPUT_QUEUE_H
#define CT_INPUT_QUEUE_H

#include <stdint.h>

#include "base/compiler.h"
#include "base/heap.h"

struct ct_queued {
    uint64_t time;
    uint64_t tie; /* of equal times the lower comes first; it also says what the entry is for */
};

struct ct_queue {
    struct ct_queued *entries; /* the first is the earliest */
    size_t count;
    size_t capacity;
};

CT_INLINE bool ct_queued_precedes(struct ct_queued a, struct ct_queued b)
{
    return a.time != b.time ? a.time < b.time : a.tie < b.tie;
}

static inline bool ct_queue_push(struct ct_queue *queue, struct ct_queued entry)
{
    if (!CT_RESERVE(queue->entries, queue->capacity, queue->count + 1))
        return false;

    size_t at = queue->count++;

    for (; at && ct_queued_precedes(entry, queue->entries[(at - 1) / 2]); at = (at - 1) / 2)
        queue->entries[at] = queue->entries[(at - 1) / 2];
    queue->entries[at] = entry;
    return true;
}

static inline void ct_queue_replace_first(struct ct_queue *queue, struct ct_queued entry)
{
    struct ct_queued *entries = queue->entries;
    size_t at = 0;

    for (size_t child; (child = 2 * at + 1) < queue->count; at = child) {
        child += child + 1 < queue->count && ct_queued_precedes(entries[child + 1], entries[child]);
        if (!ct_queued_precedes(entries[child], entry))
            break;
        entries[at] = entries[child];
    }
    entries[at] = entry;
}

static inline void ct_queue_pop(struct ct_queue *queue)
{
    queue->count--;
    ct_queue_replace_first(queue, queue->entries[queue->count]);
}

static inline void ct_queue_free(struct ct_queue *queue)
{
    ct_free(queue->entries);
    *queue = (struct ct_queue){0};
}

#endif
