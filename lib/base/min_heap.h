/* A binary heap that gives the earliest entry first. A zeroed struct is empty. */
#ifndef CT_BASE_MIN_HEAP_H
#define CT_BASE_MIN_HEAP_H

#include <stdint.h>

#include "base/alloc.h"
#include "base/compiler.h"

struct ct_min_heap_entry {
    uint64_t time;
    uint64_t tie; /* of equal times the lower comes first; it also says what the entry is for */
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

static inline bool ct_min_heap_push(struct ct_min_heap *agenda, struct ct_min_heap_entry entry)
{
    if (!CT_RESERVE(agenda->entries, agenda->capacity, agenda->count + 1))
        return false;

    size_t at = agenda->count++;

    for (; at && ct_min_heap_precedes(entry, agenda->entries[(at - 1) / 2]); at = (at - 1) / 2)
        agenda->entries[at] = agenda->entries[(at - 1) / 2];
    agenda->entries[at] = entry;
    return true;
}

static inline void ct_min_heap_replace_first(struct ct_min_heap *agenda,
                                             struct ct_min_heap_entry entry)
{
    struct ct_min_heap_entry *entries = agenda->entries;
    size_t at = 0;

    for (size_t child; (child = 2 * at + 1) < agenda->count; at = child) {
        child +=
            child + 1 < agenda->count && ct_min_heap_precedes(entries[child + 1], entries[child]);
        if (!ct_min_heap_precedes(entries[child], entry))
            break;
        entries[at] = entries[child];
    }
    entries[at] = entry;
}

static inline void ct_min_heap_pop(struct ct_min_heap *agenda)
{
    agenda->count--;
    ct_min_heap_replace_first(agenda, agenda->entries[agenda->count]);
}

static inline void ct_min_heap_free(struct ct_min_heap *agenda)
{
    ct_free(agenda->entries);
    *agenda = (struct ct_min_heap){0};
}

#endif
