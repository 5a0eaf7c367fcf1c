#include "base/hash_table.h"

#include <stdbool.h>
#include <string.h>

#include "base/alloc.h"
#include "base/compiler.h"

/* Each is followed by its value. Only the id is hashed, so all its scopes share a bucket. */
struct entry {
    uint64_t id;
    uint64_t scope;
    uint32_t self;  /* its own number */
    uint32_t chain; /* the next in the bucket, oldest first, or in the free list */
    uint32_t older;
    uint32_t newer;
};

uint64_t ct_hash(uint64_t value)
{
    value = (value ^ value >> 32) * UINT64_C(0x9E3779B97F4A7C15);
    value = (value ^ value >> 29) * UINT64_C(0xD6E8FEB86659FD93);
    return value ^ value >> 32;
}

uint64_t ct_hash_bytes(uint64_t seed, const void *data, size_t length)
{
    uint64_t hash = ct_hash(seed + length);

    for (size_t at = 0; at < length; at += sizeof hash) {
        uint64_t word = 0;

        memcpy(&word, (const char *)data + at, CT_MIN(sizeof word, length - at));
        hash = ct_hash(hash ^ word);
    }
    return hash;
}

static struct entry *entry_at(const struct ct_hash_table *table, uint32_t number)
{
    return (void *)(table->entries + (number - 1) * table->stride);
}

static void *value_at(const struct ct_hash_table *table, uint32_t number)
{
    return number ? entry_at(table, number) + 1 : NULL;
}

static const struct entry *entry_of(const void *value)
{
    return (const struct entry *)value - 1;
}

static uint32_t *bucket(const struct ct_hash_table *table, uint64_t id)
{
    return &table->buckets[ct_hash(id) & (table->capacity - 1)];
}

/* The link in the id's bucket that points at entry `number`; with 0, the link at the end. */
static uint32_t *link_to(const struct ct_hash_table *table, uint64_t id, uint32_t number)
{
    uint32_t *link = bucket(table, id);

    while (*link != number)
        link = &entry_at(table, *link)->chain;
    return link;
}

static void *find(const struct ct_hash_table *table, uint64_t id, const uint64_t *scope)
{
    if (table->count == 0)
        return NULL;
    for (uint32_t number = *bucket(table, id); number;) {
        struct entry *entry = entry_at(table, number);

        if (entry->id == id && (!scope || entry->scope == *scope))
            return entry + 1;
        number = entry->chain;
    }
    return NULL;
}

void *ct_hash_table_find(const struct ct_hash_table *table, uint64_t id, uint64_t scope)
{
    return find(table, id, &scope);
}

void *ct_hash_table_find_any(const struct ct_hash_table *table, uint64_t id)
{
    return find(table, id, NULL);
}

void *ct_hash_table_oldest(const struct ct_hash_table *table)
{
    return value_at(table, table->oldest);
}

void *ct_hash_table_newer(const struct ct_hash_table *table, const void *value)
{
    return value_at(table, entry_of(value)->newer);
}

static bool grow(struct ct_hash_table *table, size_t value_size)
{
    table->stride = sizeof(struct entry) + CT_ROUND_UP(value_size, 8);

    uint32_t capacity = table->capacity ? 2 * table->capacity : 16;
    char *entries = capacity ? ct_alloc(capacity * (table->stride + sizeof(uint32_t))) : NULL;

    if (!entries)
        return false;
    if (table->entries)
        memcpy(entries, table->entries, table->used * table->stride);
    ct_free(table->entries);
    table->entries = entries;
    table->buckets = (void *)(entries + capacity * table->stride);
    table->capacity = capacity;
    for (uint32_t number = table->newest; number; number = entry_at(table, number)->older) {
        uint32_t *first = bucket(table, entry_at(table, number)->id);

        entry_at(table, number)->chain = *first;
        *first = number;
    }
    return true;
}

void *ct_hash_table_add(struct ct_hash_table *table, uint64_t id, uint64_t scope, size_t size)
{
    uint32_t number = table->free;

    if (number)
        table->free = entry_at(table, number)->chain;
    else if (table->used < table->capacity || grow(table, size))
        number = ++table->used;
    else
        return NULL;

    struct entry *entry = entry_at(table, number);

    *entry = (struct entry){.id = id, .scope = scope, .self = number, .older = table->newest};
    *link_to(table, id, 0) = number;
    *(entry->older ? &entry_at(table, entry->older)->newer : &table->oldest) = number;
    table->newest = number;
    table->count++;
    return memset(entry + 1, 0, size);
}

void *ct_hash_table_get(struct ct_hash_table *table, uint64_t id, uint64_t scope, size_t size)
{
    void *value = find(table, id, &scope);

    return value ? value : ct_hash_table_add(table, id, scope, size);
}

void ct_hash_table_remove(struct ct_hash_table *table, void *value)
{
    struct entry *entry = (struct entry *)value - 1;

    *link_to(table, entry->id, entry->self) = entry->chain;
    *(entry->older ? &entry_at(table, entry->older)->newer : &table->oldest) = entry->newer;
    *(entry->newer ? &entry_at(table, entry->newer)->older : &table->newest) = entry->older;
    entry->chain = table->free;
    table->free = entry->self;
    table->count--;
}

uint64_t ct_hash_table_id(const void *value)
{
    return entry_of(value)->id;
}

uint64_t ct_hash_table_scope(const void *value)
{
    return entry_of(value)->scope;
}

void ct_hash_table_clear(struct ct_hash_table *table)
{
    while (table->oldest)
        ct_hash_table_remove(table, value_at(table, table->oldest));
}

void ct_hash_table_free(struct ct_hash_table *table)
{
    ct_free(table->entries);
    *table = (struct ct_hash_table){0};
}
