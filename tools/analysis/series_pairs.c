#include "analysis/series_pairs.h"

#include <math.h>
#include <stdlib.h>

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

/* Sorts both lists by key, and walks them side by side. */
static void merge(struct ct_series_pairs *pairs, const struct ct_section *section,
                  struct ct_series_list a, struct ct_series_list b)
{
    qsort(a.series, a.count, sizeof(void *), by_key);
    qsort(b.series, b.count, sizeof(void *), by_key);
    for (size_t i = 0, k = 0; i < a.count || k < b.count;) {
        int order = i == a.count ? 1 : k == b.count ? -1 : compare_keys(a.series[i], b.series[k]);
        struct ct_series_pair pair = {order <= 0 ? a.series[i++] : NULL,
                                      order >= 0 ? b.series[k++] : NULL};

        if (is_shown(section, &pair))
            pairs->all[pairs->count++] = pair;
    }
    qsort(pairs->all, pairs->count, sizeof *pairs->all, by_impact);
}

int ct_series_pairs_match(struct ct_series_pairs *pairs, const struct ct_section *section,
                          const struct ct_analysis *a, const struct ct_analysis *b,
                          struct ct_error *error)
{
    struct ct_section candidates = *section;
    struct ct_series_list rows_a = {0}, rows_b = {0};

    *pairs = (struct ct_series_pairs){0};
    /* A loop that is regular in only one run must still be paired: that is a change to show. */
    if (section->type == CT_SERIES_LOOP)
        candidates.weight = ct_weight_of_any_loop;

    int code = ct_section_rows(&candidates, a, &rows_a, error);

    if (code == 0)
        code = ct_section_rows(&candidates, b, &rows_b, error);
    if (code == 0 && !(pairs->all = ct_alloc((rows_a.count + rows_b.count) * sizeof *pairs->all)))
        code = CT_FAIL_MEMORY(error);
    if (code == 0)
        merge(pairs, section, rows_a, rows_b);
    ct_free(rows_a.series);
    ct_free(rows_b.series);
    return code;
}
