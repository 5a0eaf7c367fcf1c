#include "analysis/key_series.h"

/* A span of rank 0 is chosen only if there is no other. */
static int rank_of(const struct ct_series *series)
{
    const struct ct_span_stats *span = &series->span;

    return span->misses ? 4 : span->budgeted ? 3 : span->in_loop ? 2 : span->outermost;
}

double ct_loop_lateness(const struct ct_series *loop)
{
    return (double)loop->values.max / (double)CT_MAX(ct_histogram_percentile(&loop->values, 50), 1);
}

static bool span_comes_before(const struct ct_series *a, const struct ct_series *b)
{
    if (rank_of(a) != rank_of(b))
        return rank_of(a) > rank_of(b);
    if (a->span.misses)
        return ct_time_over_budget(a->span.worst_miss) > ct_time_over_budget(b->span.worst_miss);
    /* The faster loop has less time to spare. Counts within a factor of 2 may be of one loop. */
    if (a->span.in_loop && b->span.in_loop &&
        (a->values.count / 2 > b->values.count || b->values.count / 2 > a->values.count))
        return a->values.count > b->values.count;
    return a->values.total > b->values.total;
}

static bool comes_before(const struct ct_series *a, const struct ct_series *b)
{
    if (a->type == CT_SERIES_SPAN)
        return span_comes_before(a, b);
    return a->type == CT_SERIES_LOOP ? ct_loop_lateness(a) > ct_loop_lateness(b)
                                     : a->values.max > b->values.max;
}

static bool has_case(const struct ct_series *series)
{
    if (series->type == CT_SERIES_SPAN && series->span.misses)
        return true;
    return series->worst.longest && (series->type != CT_SERIES_LOOP || series->loop.regular);
}

size_t ct_key_series(const struct ct_analysis *analysis, enum ct_series_type type,
                     const struct ct_series **series, size_t limit)
{
    const struct ct_series_map *map = &analysis->series[type];
    size_t count = 0;

    for (size_t i = 0; i < map->count; i++) {
        const struct ct_series *next = map->all[i];
        size_t at = count;

        if (!has_case(next) ||
            (next == map->other && !(type == CT_SERIES_SPAN && next->span.misses)))
            continue;
        for (; at > 0 && comes_before(next, series[at - 1]); at--)
            if (at < limit)
                series[at] = series[at - 1];
        if (at < limit)
            series[at] = next;
        count += count < limit;
    }
    while (type == CT_SERIES_SPAN && count > 1 && rank_of(series[count - 1]) == 0)
        count--;
    return count;
}
