/* The hash table, against a plain array. */
#include "base/hash_table.h"

#include "base/alloc.h"
#include "support/test.h"

#define KEYS 500

Test(hash_table, agrees_with_an_array_and_keeps_its_order)
{
    struct ct_hash_table table = {0};
    struct ct_prng random = {.state = 4};
    uint64_t added_at[KEYS] = {0};
    size_t before = ct_heap_in_use();

    for (uint64_t step = 1; step < 50000; step++) {
        uint64_t key = ct_prng_below(&random, KEYS);
        uint64_t *value = ct_hash_table_find(&table, key / 2 << 50, key % 2);

        cr_assert_eq(value ? *value : 0, added_at[key]);
        added_at[key] = value ? 0 : step;
        if (value)
            ct_hash_table_remove(&table, value);
        else
            *(uint64_t *)ct_hash_table_add(&table, key / 2 << 50, key % 2, sizeof(uint64_t)) = step;
    }

    uint64_t last = 0;
    size_t count = 0;

    for (uint64_t *value = ct_hash_table_oldest(&table); value;
         value = ct_hash_table_newer(&table, value)) {
        cr_assert_gt(*value, last);
        cr_assert_leq(*(uint64_t *)ct_hash_table_find_any(&table, ct_hash_table_id(value)), *value);
        last = *value;
        count++;
    }
    cr_assert(count > 0 && count == table.count);
    ct_hash_table_free(&table);
    cr_assert_eq(ct_heap_in_use(), before);
}
