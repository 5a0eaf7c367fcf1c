#include "analysis/series_pairs.h"

#include <math.h>
#include <stdlib.h>

#include "cli/xalloc.h"

static int compare_keys(const struct ct_series *a, const struct ct_series *b)
{
    int order = memcmp(a->name, b->name, CT_MIN(a->length, b->length));

    if (order == 0)
        order = (a->length > b->length) - (a->length < b->length);
    if (order || a->type != CT_SERIES_LOOP)
        return order;
    order = strcmp(a->thread->name, b->thread->name);
    return order ? order : !a->loop.span - !b->loop.span;
}

static int by_key(const void *left, const void *right)
{
    const struct ct_series *a = *(const struct ct_series *const *)left;
    const struct ct_series *b = *(const struct ct_series *const *)right;
    int order = compare_keys(a, b);

    return order ? order : (a->number > b->number) - (a->number < b->number);
}

/* The time gained or lost. It compares means and not totals, because one run may be longer. */
static double impact_of(const struct ct_series_pair *pair)
{
    if (!pair->a || !pair->b)
        return -1;

    const struct ct_histogram *a = &pair->a->values, *b = &pair->b->values;

    return fabs((double)ct_histogram_mean(b) - (double)ct_histogram_mean(a)) *
           (double)CT_MIN(a->count, b->count);
}

static int by_impact(const void *left, const void *right)
{
    const struct ct_series_pair *a = left, *b = right;
    double first = impact_of(a), second = impact_of(b);

    if (first != second)
        return first < second ? 1 : -1;
    return by_key(a->a ? &a->a : &a->b, b->a ? &b->a : &b->b);
}

uint64_t ct_weight_of_any_loop(const struct ct_series *series)
{
    return series->loop.repeats_at_top;
}

static bool is_shown(const struct ct_section *section, const struct ct_series_pair *pair)
{
    return (pair->a && section->weight(pair->a)) || (pair->b && section->weight(pair->b));
}

static struct ct_series_list rows_by_key(struct ct_section section,
                                         const struct ct_analysis *analysis)
{
    /* A loop that is regular in only one run must still be paired: that is a change to show. */
    if (section.type == CT_SERIES_LOOP)
        section.weight = ct_weight_of_any_loop;

    struct ct_series_list rows = ct_section_rows(&section, analysis);
    qsort(rows.series, rows.count, sizeof(void *), by_key);
    return rows;
}

struct ct_series_pairs ct_series_pairs_match(const struct ct_section *section,
                                             const struct ct_analysis *run_a,
                                             const struct ct_analysis *run_b)
{
    struct ct_series_list a = rows_by_key(*section, run_a), b = rows_by_key(*section, run_b);
    struct ct_series_pairs pairs = {.all = ct_xalloc((a.count + b.count) * sizeof *pairs.all)};

    for (size_t i = 0, k = 0; i < a.count || k < b.count;) {
        int order = i == a.count ? 1 : k == b.count ? -1 : compare_keys(a.series[i], b.series[k]);
        struct ct_series_pair pair = {order <= 0 ? a.series[i++] : NULL,
                                      order >= 0 ? b.series[k++] : NULL};

        if (is_shown(section, &pair))
            pairs.all[pairs.count++] = pair;
    }
    qsort(pairs.all, pairs.count, sizeof *pairs.all, by_impact);
    ct_free(a.series);
    ct_free(b.series);
    return pairs;
}
