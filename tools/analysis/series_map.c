#include "analysis/series_map.h"

#include <string.h>

#include "cli/xalloc.h"
#include "stream/site.h"

static void free_cases(struct ct_worst_case *list)
{
    while (list) {
        struct ct_worst_case *shorter = list->shorter;

        ct_free(list->hops);
        ct_free(list);
        list = shorter;
    }
}

void ct_series_map_free(struct ct_series_map *map)
{
    for (size_t i = 0; i < map->count; i++) {
        struct ct_series *series = map->all[i];

        free_cases(series->worst.longest);
        if (map->type == CT_SERIES_SPAN) {
            free_cases(series->span.worst_miss);
            free_cases(series->span.longest_cut);
        }
        ct_histogram_free(&series->values);
        ct_free(series);
    }
    ct_free(map->all);
    ct_free(map->by_site);
    ct_hash_table_free(&map->by_hash);
}

/*
 * The hash table's key is the hash, and a number that tells apart the series that share it. If none
 * matches, `*collisions` is left at the first free number.
 */
static struct ct_series *find(const struct ct_series_map *map, struct ct_strview name,
                              uint64_t scope, uint64_t hash, uint64_t *collisions)
{
    for (struct ct_series **entry; (entry = ct_hash_table_find(&map->by_hash, hash, *collisions));
         ++*collisions)
        if ((*entry)->scope == scope && ct_same_name(ct_series_name(*entry), name))
            return *entry;
    return NULL;
}

static uint64_t hash_of(struct ct_strview name, uint64_t scope)
{
    return ct_hash_bytes(ct_hash(scope), name.text, name.length);
}

struct ct_series *ct_series_map_find(const struct ct_series_map *map, struct ct_strview name,
                                     uint64_t scope)
{
    return find(map, name, scope, hash_of(name, scope), &(uint64_t){0});
}

static struct ct_series *add(struct ct_series_map *map, struct ct_strview name, uint64_t scope,
                             const struct ct_analysed_thread *thread)
{
    struct ct_series *series = ct_xalloc(sizeof *series + name.length + 1);

    CT_XRESERVE(map->all, map->capacity, map->count + 1);
    series->scope = scope;
    series->thread = thread;
    series->number = (uint32_t)map->count;
    series->type = map->type;
    series->length = name.length;
    memcpy(series->name, name.text, name.length);
    return map->all[map->count++] = series;
}

static bool is_pinned(const struct ct_series_map *map, struct ct_strview name)
{
    for (size_t i = 0; i < map->pinned_count; i++)
        if (ct_same_name(map->pinned[i], name))
            return true;
    return false;
}

struct ct_series *ct_series_of_name(struct ct_series_map *map, struct ct_strview name,
                                    bool run_time, uint64_t scope,
                                    const struct ct_analysed_thread *thread)
{
    uint64_t hash = hash_of(name, scope);
    uint64_t collisions = 0;
    struct ct_series *series = find(map, name, scope, hash, &collisions);

    if (series)
        return series;
    if (map->used[run_time] >= CT_NAMES_MAX && !is_pinned(map, name)) {
        if (!map->other)
            map->other = add(map, ct_strview(CT_OTHER_NAMES), scope, thread);
        return map->other;
    }
    struct ct_series **entry =
        ct_allocated(ct_hash_table_add(&map->by_hash, hash, collisions, sizeof(void *)));
    map->used[run_time]++;
    return *entry = add(map, name, scope, thread);
}

struct ct_series *ct_series_of_site(struct ct_series_map *map, uint32_t site, uint64_t scope,
                                    const struct ct_analysed_thread *thread)
{
    const char *name = ct_site(site)->name;

    CT_XRESERVE(map->by_site, map->site_capacity, site + 1);
    return map->by_site[site] = ct_series_of_name(map, (struct ct_strview){name, strlen(name)},
                                                  false, scope, thread);
}
