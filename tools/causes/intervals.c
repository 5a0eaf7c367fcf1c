#include "causes/intervals.h"

#include <string.h>

#include "cli/xalloc.h"

#define BYTES_MAX (4 * CT_MIB)

void ct_intervals_add(struct ct_intervals *intervals, const void *item, size_t size)
{
    intervals->item_size = size;
    if (intervals->count * size >= BYTES_MAX)
        ct_intervals_drop(intervals, 1);
    if (intervals->first > intervals->count) {
        memmove(intervals->items, intervals->items + intervals->first * size,
                intervals->count * size);
        intervals->first = 0;
    }
    CT_XRESERVE(intervals->items, intervals->capacity,
                (intervals->first + intervals->count + 1) * size);
    memcpy(intervals->items + (intervals->first + intervals->count++) * size, item, size);
}

size_t ct_intervals_after(const struct ct_intervals *intervals, uint64_t time)
{
    size_t low = 0, high = intervals->count;

    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        const struct ct_stretch *item = ct_intervals_at(intervals, middle);

        if (item->to > time)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

void ct_intervals_drop(struct ct_intervals *intervals, size_t count)
{
    const struct ct_stretch *last = count ? ct_intervals_at(intervals, count - 1) : NULL;

    if (!last)
        return;
    intervals->complete_from = last->to;
    intervals->first += count;
    intervals->count -= count;
}

void ct_intervals_free(struct ct_intervals *intervals)
{
    ct_free(intervals->items);
}
