/*
 * A hash table from a key of two numbers, (id, scope), to a value of fixed size. It keeps the order
 * of insertion, so that a caller can bound it by removing the oldest entry. A pointer to a value is
 * valid until the next is added. A zeroed struct is empty.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct ct_hash_table {
    size_t count;

    /* The rest is private. Entries are numbered from 1. */
    size_t stride; /* bytes from one entry to the next */
    char *entries;
    uint32_t *buckets;
    uint32_t capacity, used, free, oldest, newest;
};

/* Each returns a value, or NULL. ct_hash_table_find_any() gives the oldest in any scope. */
void *ct_hash_table_find(const struct ct_hash_table *table, uint64_t id, uint64_t scope);
void *ct_hash_table_find_any(const struct ct_hash_table *table, uint64_t id);

/* These iterate in the order of insertion, and return NULL at the end. */
void *ct_hash_table_oldest(const struct ct_hash_table *table);
void *ct_hash_table_newer(const struct ct_hash_table *table, const void *value);

/*
 * Returns a zeroed value, or NULL if memory is short. Of equal keys, the oldest is found first.
 * `size` is the same for all values of a table, and 0 for a set.
 */
void *ct_hash_table_add(struct ct_hash_table *table, uint64_t id, uint64_t scope, size_t size);

/* Finds the value, or else adds it. */
void *ct_hash_table_get(struct ct_hash_table *table, uint64_t id, uint64_t scope, size_t size);
void ct_hash_table_remove(struct ct_hash_table *table, void *value);

/* The key of a value in the table. */
uint64_t ct_hash_table_id(const void *value);
uint64_t ct_hash_table_scope(const void *value);

void ct_hash_table_clear(struct ct_hash_table *table); /* keeps the memory */
void ct_hash_table_free(struct ct_hash_table *table);  /* leaves it empty and usable */

uint64_t ct_hash(uint64_t value);
uint64_t ct_hash_bytes(uint64_t seed, const void *data, size_t length);
