/* A binary heap that gives the earliest entry first. A zeroed struct is empty. */
#ifndef CT_BASE_MIN_HEAP_H
#define CT_BASE_MIN_HEAP_H

#include <stdint.h>

#include "base/alloc.h"
#include "base/compiler.h"

struct ct_due {
    uint64_t time;
    uint64_t tie; /* of equal times the lower comes first; it also says what the entry is for */
};

struct ct_agenda {
    struct ct_due *entries; /* the first is the earliest */
    size_t count;
    size_t capacity;
};

CT_INLINE bool ct_due_precedes(struct ct_due a, struct ct_due b)
{
    return a.time != b.time ? a.time < b.time : a.tie < b.tie;
}

static inline bool ct_agenda_push(struct ct_agenda *agenda, struct ct_due entry)
{
    if (!CT_RESERVE(agenda->entries, agenda->capacity, agenda->count + 1))
        return false;

    size_t at = agenda->count++;

    for (; at && ct_due_precedes(entry, agenda->entries[(at - 1) / 2]); at = (at - 1) / 2)
        agenda->entries[at] = agenda->entries[(at - 1) / 2];
    agenda->entries[at] = entry;
    return true;
}

static inline void ct_agenda_replace_first(struct ct_agenda *agenda, struct ct_due entry)
{
    struct ct_due *entries = agenda->entries;
    size_t at = 0;

    for (size_t child; (child = 2 * at + 1) < agenda->count; at = child) {
        child += child + 1 < agenda->count && ct_due_precedes(entries[child + 1], entries[child]);
        if (!ct_due_precedes(entries[child], entry))
            break;
        entries[at] = entries[child];
    }
    entries[at] = entry;
}

static inline void ct_agenda_pop(struct ct_agenda *agenda)
{
    agenda->count--;
    ct_agenda_replace_first(agenda, agenda->entries[agenda->count]);
}

static inline void ct_agenda_free(struct ct_agenda *agenda)
{
    ct_free(agenda->entries);
    *agenda = (struct ct_agenda){0};
}

#endif
