#include "analysis/catalog.h"

#include <string.h>

#include "base/alloc.h"
#include "stream/site.h"

void ct_catalog_init(struct ct_catalog *catalog, enum ct_subject subject,
                     const struct ct_strview *pinned, size_t pinned_count)
{
    *catalog = (struct ct_catalog){
        .subject = subject,
        .pinned = pinned,
        .pinned_count = pinned_count,
        .by_hash = CT_HASH_TABLE_OF(struct ct_series *),
    };
}

static void free_cases(struct ct_case *list)
{
    while (list) {
        struct ct_case *shorter = list->shorter;

        ct_free(list);
        list = shorter;
    }
}

void ct_catalog_free(struct ct_catalog *catalog)
{
    for (size_t i = 0; i < catalog->count; i++) {
        struct ct_series *series = catalog->all[i];

        if (catalog->subject == CT_OF_SPAN) {
            free_cases(series->span.worst);
            free_cases(series->span.worst_miss);
            free_cases(series->span.longest_cut);
        }
        ct_histogram_free(&series->values);
        ct_free(series);
    }
    ct_free(catalog->all);
    ct_free(catalog->by_site);
    ct_hash_table_free(&catalog->by_hash);
}

/* Entries with equal hashes are numbered; `collisions` ends at the first number that is free. */
static struct ct_series *find(const struct ct_catalog *catalog, struct ct_strview name,
                              uint64_t scope, uint64_t hash, uint64_t *collisions)
{
    for (struct ct_series **entry;
         (entry = ct_hash_table_find(&catalog->by_hash, hash, *collisions)); ++*collisions)
        if ((*entry)->scope == scope && ct_same_name(ct_series_name(*entry), name))
            return *entry;
    return NULL;
}

static uint64_t hash_of(struct ct_strview name, uint64_t scope)
{
    return ct_hash_bytes(ct_hash(scope), name.text, name.length);
}

struct ct_series *ct_catalog_find(const struct ct_catalog *catalog, struct ct_strview name,
                                  uint64_t scope)
{
    return find(catalog, name, scope, hash_of(name, scope), &(uint64_t){0});
}

static struct ct_series *add(struct ct_catalog *catalog, struct ct_strview name, uint64_t scope,
                             const struct ct_analysed_thread *place)
{
    if (!CT_RESERVE(catalog->all, catalog->capacity, catalog->count + 1))
        return NULL;

    struct ct_series *series = ct_alloc(sizeof *series + name.length + 1);

    if (!series)
        return NULL;
    series->scope = scope;
    series->place = place;
    series->number = (uint32_t)catalog->count;
    series->subject = catalog->subject;
    series->length = name.length;
    memcpy(series->name, name.text, name.length);
    return catalog->all[catalog->count++] = series;
}

static bool is_pinned(const struct ct_catalog *catalog, struct ct_strview name)
{
    for (size_t i = 0; i < catalog->pinned_count; i++)
        if (ct_same_name(catalog->pinned[i], name))
            return true;
    return false;
}

struct ct_series *ct_catalog_named(struct ct_catalog *catalog, struct ct_strview name,
                                   bool run_time, uint64_t scope,
                                   const struct ct_analysed_thread *place)
{
    uint64_t hash = hash_of(name, scope);
    uint64_t collisions = 0;
    struct ct_series *series = find(catalog, name, scope, hash, &collisions);

    if (series)
        return series;
    if (catalog->used[run_time] >= CT_NAMES_MAX && !is_pinned(catalog, name)) {
        if (!catalog->other)
            catalog->other = add(catalog, ct_strview(CT_OTHER_NAMES), scope, place);
        return catalog->other;
    }
    if (!(series = add(catalog, name, scope, place)))
        return NULL;

    struct ct_series **entry = ct_hash_table_add(&catalog->by_hash, hash, collisions);

    catalog->used[run_time]++;
    return entry ? *entry = series : NULL;
}

struct ct_series *ct_catalog_look_up(struct ct_catalog *catalog, uint32_t site, uint64_t scope,
                                     const struct ct_analysed_thread *place)
{
    const char *name = ct_site(site)->name;

    if (!CT_RESERVE(catalog->by_site, catalog->site_capacity, site + 1))
        return NULL;
    return catalog->by_site[site] = ct_catalog_named(
               catalog, (struct ct_strview){name, strlen(name)}, false, scope, place);
}
