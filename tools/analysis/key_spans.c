/* Which spans to tell about first. */
#include "analysis/analysis.h"

static size_t add_case(const struct ct_worst_case **cases, size_t count, size_t limit,
                       const struct ct_worst_case *worst)
{
    size_t at = count;

    for (size_t i = 0; i < count; i++)
        if (cases[i]->start == worst->start && cases[i]->thread == worst->thread)
            return count;
    for (; at > 0 && worst->duration > cases[at - 1]->duration; at--)
        if (at < limit)
            cases[at] = cases[at - 1];
    if (at < limit)
        cases[at] = worst;
    return count + (count < limit);
}

size_t ct_worst_cases_of(const struct ct_series *span, const struct ct_worst_case **cases,
                         size_t limit)
{
    const struct ct_worst_case *cut = span->span.longest_cut;
    size_t count = 0;

    for (const struct ct_worst_case *worst = span->span.worst; worst; worst = worst->shorter)
        count = add_case(cases, count, limit, worst);
    if (span->span.worst_miss)
        count = add_case(cases, count, limit, span->span.worst_miss);
    if (cut && cut->duration > span->values.max)
        count = add_case(cases, count, limit, cut);
    return count;
}

/* 0 for a span that is of interest only if there is no other. */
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
    /* The fastest loop has the least time to spare. Counts differ a little at a trace's ends. */
    if (a->values.count / 2 > b->values.count || b->values.count / 2 > a->values.count)
        if (a->span.in_loop && b->span.in_loop)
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
