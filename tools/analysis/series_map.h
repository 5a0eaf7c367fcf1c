/* The series of one subject, by name and scope. Their number is bounded, whatever the trace. */
#ifndef CT_ANALYSIS_SERIES_MAP_H
#define CT_ANALYSIS_SERIES_MAP_H

#include "analysis/series.h"
#include "base/hash_table.h"
#include "base/parse.h"

/* Of names fixed in the source, and as many again of run-time names, so neither crowds out the
 * other. */
#define CT_NAMES_MAX 32768

struct ct_series_map {
    struct ct_series **all; /* in order of appearance */
    size_t count;
    struct ct_series *other; /* stands for all that came past the limit */
    /* The rest is private. */
    enum ct_series_type type;
    const struct ct_strview *pinned;
    size_t pinned_count, capacity, used[2], site_capacity;
    struct ct_series **by_site;
    struct ct_hash_table by_hash;
};

/* The pinned names, which stay the caller's, are admitted even past the limit. */
void ct_series_map_init(struct ct_series_map *map, enum ct_series_type type,
                        const struct ct_strview *pinned, size_t pinned_count);
void ct_series_map_free(struct ct_series_map *map);

struct ct_series *ct_series_map_find(const struct ct_series_map *map, struct ct_strview name,
                                     uint64_t scope);

/* These find or add a series. They give NULL if memory is short. */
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

#endif
