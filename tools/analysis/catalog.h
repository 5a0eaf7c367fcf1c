/* The series of one subject, by name and scope. Their number is bounded, whatever the trace. */
#ifndef CT_ANALYSIS_CATALOG_H
#define CT_ANALYSIS_CATALOG_H

#include "analysis/series.h"
#include "base/hash_table.h"
#include "base/parse.h"

/* Of names fixed in the source, and as many again of run-time names, so neither crowds out the
 * other. */
#define CT_NAMES_MAX 32768

struct ct_catalog {
    struct ct_series **all; /* in order of appearance */
    size_t count;
    struct ct_series *other; /* stands for all that came past the limit */
    /* The rest is private. */
    enum ct_subject subject;
    const struct ct_strview *pinned;
    size_t pinned_count, capacity, used[2], site_capacity;
    struct ct_series **by_site;
    struct ct_hash_table by_hash;
};

/* The pinned names, which stay the caller's, are admitted even past the limit. */
void ct_catalog_init(struct ct_catalog *catalog, enum ct_subject subject,
                     const struct ct_strview *pinned, size_t pinned_count);
void ct_catalog_free(struct ct_catalog *catalog);

struct ct_series *ct_catalog_find(const struct ct_catalog *catalog, struct ct_strview name,
                                  uint64_t scope);

/* These find or add a series. They give NULL if memory is short. */
struct ct_series *ct_catalog_named(struct ct_catalog *catalog, struct ct_strview name,
                                   bool run_time, uint64_t scope,
                                   const struct ct_analysed_thread *place);
struct ct_series *ct_catalog_look_up(struct ct_catalog *catalog, uint32_t site, uint64_t scope,
                                     const struct ct_analysed_thread *place);

CT_INLINE struct ct_series *ct_catalog_of(struct ct_catalog *catalog, const struct ct_event *event,
                                          uint64_t scope, const struct ct_analysed_thread *place)
{
    if (CT_UNLIKELY(event->flags & CT_TEXT))
        return ct_catalog_named(catalog, (struct ct_strview){event->value.text, event->length},
                                true, scope, place);

    struct ct_series *series =
        event->site < catalog->site_capacity ? catalog->by_site[event->site] : NULL;

    if (CT_LIKELY(series && series->scope == scope))
        return series;
    return ct_catalog_look_up(catalog, event->site, scope, place);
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
