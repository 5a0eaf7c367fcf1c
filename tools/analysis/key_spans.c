#include "analysis/key_spans.h"

/* A span of rank 0 is chosen only if there is no other. */
static int rank_of(const struct ct_series *series)
{
    const struct ct_span_stats *span = &series->span;

    return span->misses ? 4 : span->budgeted ? 3 : span->in_loop ? 2 : span->outermost;
}

static bool comes_before(const struct ct_series *a, const struct ct_series *b)
{
    if (rank_of(a) != rank_of(b))
        return rank_of(a) > rank_of(b);
    if (a->span.misses != b->span.misses)
        return a->span.misses > b->span.misses;
    /* The faster loop has less time to spare. Counts within a factor of 2 may be of one loop. */
    if (a->span.in_loop && b->span.in_loop &&
        (a->values.count / 2 > b->values.count || b->values.count / 2 > a->values.count))
        return a->values.count > b->values.count;
    return a->values.total > b->values.total;
}

size_t ct_key_spans(const struct ct_analysis *analysis, const struct ct_series **spans,
                    size_t limit)
{
    const struct ct_series_map *map = &analysis->series[CT_SERIES_SPAN];
    size_t count = 0;

    for (size_t i = 0; i < map->count; i++) {
        const struct ct_series *series = map->all[i];
        size_t at = count;

        if ((!series->span.worst && !series->span.misses) || series == map->other)
            continue;
        for (; at > 0 && comes_before(series, spans[at - 1]); at--)
            if (at < limit)
                spans[at] = spans[at - 1];
        if (at < limit)
            spans[at] = series;
        count += count < limit;
    }
    while (count > 1 && rank_of(spans[count - 1]) == 0)
        count--;
    return count;
}
