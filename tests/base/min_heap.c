/* The min-heap, against a linear search. */
#include "base/min_heap.h"

#include "support/test.h"

#define STEPS 5000

static struct ct_min_heap_entry entries[STEPS];
static size_t count;

/* Removes the earliest of `entries`, and checks that it is the heap's first. */
static void remove_earliest(const struct ct_min_heap *heap)
{
    size_t earliest = 0;

    for (size_t i = 1; i < count; i++)
        if (entries[i].time < entries[earliest].time ||
            (entries[i].time == entries[earliest].time && entries[i].tie < entries[earliest].tie))
            earliest = i;
    cr_assert_eq(heap->count, count);
    cr_assert_arr_eq(&heap->entries[0], &entries[earliest], sizeof entries[0]);
    entries[earliest] = entries[--count];
}

Test(min_heap, gives_the_earliest_first_and_breaks_ties_by_the_second_key)
{
    struct ct_min_heap heap = {0};
    struct ct_prng random = {.state = 5};
    size_t before = ct_heap_in_use();

    for (int step = 0; step < STEPS; step++) {
        struct ct_min_heap_entry entry = {.time = ct_prng_below(&random, 50) << 58};
        uint64_t choice = count ? ct_prng_below(&random, 4) : 0;

        entry.tie = ct_prng_next(&random);
        if (choice < 2) {
            cr_assert(ct_min_heap_push(&heap, entry));
            entries[count++] = entry;
        } else if (choice == 2) {
            remove_earliest(&heap);
            ct_min_heap_replace_first(&heap, entry);
            entries[count++] = entry;
        } else {
            remove_earliest(&heap);
            ct_min_heap_pop(&heap);
        }
    }
    cr_assert_gt(count, STEPS / 8);
    while (count) {
        remove_earliest(&heap);
        ct_min_heap_pop(&heap);
    }
    cr_assert_eq(heap.count, 0);
    ct_min_heap_free(&heap);
    cr_assert_eq(ct_heap_in_use(), before);
}
