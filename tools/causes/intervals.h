/* A queue of items in time order, each of which starts with a struct ct_stretch. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct ct_stretch {
    uint64_t from, to;
};

/* A zeroed struct is empty. */
struct ct_intervals {
    uint64_t complete_from; /* nothing after this time has been dropped */
    size_t count;
    /* The rest is private. */
    char *items;
    size_t item_size, first, capacity;
};

/* Copies the item to the end. A queue that is too long loses its oldest. */
void ct_intervals_add(struct ct_intervals *intervals, const void *item, size_t size);

/* NULL past the end. */
static inline void *ct_intervals_at(const struct ct_intervals *intervals, size_t index)
{
    return index < intervals->count
               ? intervals->items + (intervals->first + index) * intervals->item_size
               : NULL;
}

/* The index of the first item that ends after that time. */
size_t ct_intervals_after(const struct ct_intervals *intervals, uint64_t time);

void ct_intervals_drop(struct ct_intervals *intervals, size_t count); /* the oldest */
void ct_intervals_free(struct ct_intervals *intervals);
