/* A binary heap that gives the earliest entry first. A zeroed struct is empty. */
#pragma once

#include <stdint.h>

#include "base/alloc.h"
#include "base/compiler.h"

struct ct_min_heap_entry {
    uint64_t time;
    uint64_t tie; /* breaks ties, lowest first; callers also identify the entry by it */
};

struct ct_min_heap {
    struct ct_min_heap_entry *entries; /* the first is the earliest */
    size_t count;
    size_t capacity;
};

CT_INLINE bool ct_min_heap_precedes(struct ct_min_heap_entry a, struct ct_min_heap_entry b)
{
    return a.time != b.time ? a.time < b.time : a.tie < b.tie;
}

/* False if memory is short. */
static inline bool ct_min_heap_push(struct ct_min_heap *heap, struct ct_min_heap_entry entry)
{
    if (!CT_RESERVE(heap->entries, heap->capacity, heap->count + 1))
        return false;

    size_t at = heap->count++;

    for (; at && ct_min_heap_precedes(entry, heap->entries[(at - 1) / 2]); at = (at - 1) / 2)
        heap->entries[at] = heap->entries[(at - 1) / 2];
    heap->entries[at] = entry;
    return true;
}

/* The same as a pop and a push, but cheaper. Here and in the next, the heap must not be empty. */
static inline void ct_min_heap_replace_first(struct ct_min_heap *heap,
                                             struct ct_min_heap_entry entry)
{
    struct ct_min_heap_entry *entries = heap->entries;
    size_t at = 0;

    for (size_t child; (child = 2 * at + 1) < heap->count; at = child) {
        child +=
            child + 1 < heap->count && ct_min_heap_precedes(entries[child + 1], entries[child]);
        if (!ct_min_heap_precedes(entries[child], entry))
            break;
        entries[at] = entries[child];
    }
    entries[at] = entry;
}

static inline void ct_min_heap_pop(struct ct_min_heap *heap)
{
    heap->count--;
    ct_min_heap_replace_first(heap, heap->entries[heap->count]);
}

static inline void ct_min_heap_free(struct ct_min_heap *heap)
{
    ct_free(heap->entries);
    *heap = (struct ct_min_heap){0};
}
