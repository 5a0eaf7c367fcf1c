/* Maps the address of a site in the traced program to its interned number (stream/site.h). */
#pragma once

#include <cactus_trace/abi.h>

#include "base/compiler.h"
#include "base/hash_table.h"
#include "stream/site.h"

#define CT_RECENT_SITES 1024

struct ct_recent_site {
    uintptr_t address;
    uint32_t number;
};

struct ct_site_cache {
    struct ct_hash_table known;
    struct ct_recent_site recent[CT_RECENT_SITES]; /* a direct-mapped cache of `known` */
};

/* Needed whenever a module may have been unloaded. */
void ct_site_cache_clear(struct ct_site_cache *cache);

/* Here and below, `word` is the first word of a record. */
CT_INLINE uintptr_t ct_site_address(uint64_t word)
{
    return (uintptr_t)(word - word % CACTUS_TRACE_KINDS_);
}

static inline const struct cactus_trace_site_ *ct_host_site(uint64_t word)
{
    return (const void *)ct_site_address(word); /* NOLINT(performance-no-int-to-ptr) */
}

CT_INLINE struct ct_recent_site *ct_site_cache_slot(struct ct_site_cache *cache, uint64_t word)
{
    return &cache->recent[word / CACTUS_TRACE_KINDS_ % CT_RECENT_SITES];
}

/* The site that has only this name, which is a constant of the library's. */
uint32_t ct_site_cache_named(struct ct_site_cache *cache, const char *name);

uint32_t ct_site_cache_miss(struct ct_site_cache *cache, uint64_t word);

CT_INLINE uint32_t ct_site_cache_find(struct ct_site_cache *cache, uint64_t word)
{
    const struct ct_recent_site *slot = ct_site_cache_slot(cache, word);

    return slot->address == ct_site_address(word) ? slot->number : ct_site_cache_miss(cache, word);
}
