#include "collect/site_cache.h"

#include <stdio.h>
#include <string.h>

#include "record/gates.h"

void ct_site_cache_clear(struct ct_site_cache *cache)
{
    ct_hash_table_clear(&cache->known);
    memset(cache->recent, 0, sizeof cache->recent);
}

static uint32_t intern(const struct cactus_trace_site_ *site)
{
    char category[CT_SITE_TEXT_MAX + 1];

    if (!site)
        return CT_NO_SITE;
    snprintf(category, sizeof category, "%.*s",
             CT_STRVIEW_FORMAT(ct_category_name(site->category)));
    return ct_site_intern(&(struct ct_site){
        .name = site->name,
        .category = category,
        .file = site->file,
        .function = site->function,
        .line = (uint32_t)site->line,
    });
}

uint32_t ct_site_cache_named(struct ct_site_cache *cache, const char *name)
{
    uint32_t *known = ct_hash_table_find(&cache->known, (uintptr_t)name, 0);
    uint32_t number = known ? *known : ct_site_named(name);

    if (!known && (known = ct_hash_table_add(&cache->known, (uintptr_t)name, 0, sizeof *known)))
        *known = number;
    return number;
}

uint32_t ct_site_cache_miss(struct ct_site_cache *cache, uint64_t word)
{
    uintptr_t address = ct_site_address(word);
    uint32_t *known = ct_hash_table_find(&cache->known, address, 0);
    uint32_t number = known ? *known : intern(ct_host_site(word));

    if (!known && (known = ct_hash_table_add(&cache->known, address, 0, sizeof *known)))
        *known = number;
    *ct_site_cache_slot(cache, word) = (struct ct_recent_site){address, number};
    return number;
}
