/* Which spans to tell about first. */
#include "analysis/analysis.h"

static size_t add_case(const struct ct_case **cases, size_t count, size_t limit,
                       const struct ct_case *it)
{
    size_t at = count;

    for (size_t i = 0; i < count; i++)
        if (cases[i]->start == it->start && cases[i]->place == it->place)
            return count;
    for (; at > 0 && it->duration > cases[at - 1]->duration; at--)
        if (at < limit)
            cases[at] = cases[at - 1];
    if (at < limit)
        cases[at] = it;
    return count + (count < limit);
}

size_t ct_span_cases(const struct ct_series *span, const struct ct_case **cases, size_t limit)
{
    const struct ct_case *cut = span->span.longest_cut;
    size_t count = 0;

    for (const struct ct_case *it = span->span.worst; it; it = it->shorter)
        count = add_case(cases, count, limit, it);
    if (span->span.worst_miss)
        count = add_case(cases, count, limit, span->span.worst_miss);
    if (cut && cut->duration > span->values.max)
        count = add_case(cases, count, limit, cut);
    return count;
}

/* 0 for a span that is of interest only if there is no other. */
static int rank_of(const struct ct_series *series)
{
    const struct ct_span_figures *span = &series->span;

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

size_t ct_analysis_headlines(const struct ct_analysis *analysis, const struct ct_series **spans,
                             size_t limit)
{
    const struct ct_catalog *catalog = &analysis->of[CT_OF_SPAN];
    size_t count = 0;

    for (size_t i = 0; i < catalog->count; i++) {
        const struct ct_series *series = catalog->all[i];
        size_t at = count;

        if ((!series->span.worst && !series->span.misses) || series == catalog->other)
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
