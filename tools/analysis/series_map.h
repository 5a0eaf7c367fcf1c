/* The series of one type, by name and scope. Their number has a limit, whatever the trace. */
#pragma once

#include "analysis/series.h"
#include "base/hash_table.h"
#include "base/strview.h"

/* Names from the source and run-time names each have this limit, independently. */
#define CT_NAMES_MAX 32768
#define CT_OTHER_NAMES "(other names)"

/* Set the first three fields, and zero the rest. */
struct ct_series_map {
    enum ct_series_type type;
    const struct ct_strview *pinned; /* names that get a series even past the limit */
    size_t pinned_count;

    struct ct_series **all; /* in order of appearance */
    size_t count;
    struct ct_series *other; /* CT_OTHER_NAMES, shared by all names past the limit; or NULL */
    /* The rest is private. */
    size_t capacity, site_capacity;
    size_t used[2];             /* names from the source, and run-time names */
    struct ct_series **by_site; /* a cache: the series last looked up for each site */
    struct ct_hash_table by_hash;
};

void ct_series_map_free(struct ct_series_map *map);

struct ct_series *ct_series_map_find(const struct ct_series_map *map, struct ct_strview name,
                                     uint64_t scope);

/* The next three find a series or add it. */
struct ct_series *ct_series_of_name(struct ct_series_map *map, struct ct_strview name,
                                    bool run_time, uint64_t scope,
                                    const struct ct_analysed_thread *thread);
struct ct_series *ct_series_of_site(struct ct_series_map *map, uint32_t site, uint64_t scope,
                                    const struct ct_analysed_thread *thread);

CT_INLINE struct ct_series *ct_series_of_event(struct ct_series_map *map,
                                               const struct ct_event *event, uint64_t scope,
                                               const struct ct_analysed_thread *thread)
{
    if (CT_UNLIKELY(event->flags & CT_TEXT))
        return ct_series_of_name(map, (struct ct_strview){event->value.text, event->length}, true,
                                 scope, thread);

    struct ct_series *series = event->site < map->site_capacity ? map->by_site[event->site] : NULL;

    if (CT_LIKELY(series && series->scope == scope))
        return series;
    return ct_series_of_site(map, event->site, scope, thread);
}

static inline struct ct_strview ct_series_name(const struct ct_series *series)
{
    return (struct ct_strview){series->name, series->length};
}

static inline bool ct_same_name(struct ct_strview a, struct ct_strview b)
{
    return a.length == b.length && __builtin_memcmp(a.text, b.text, a.length) == 0;
}
