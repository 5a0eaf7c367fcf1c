/* Tests of the histogram's percentiles, against those of the sorted values. */
#include "analysis/histogram.h"

#include <stdlib.h>

#include "support/test.h"

static int by_value(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

    return (a > b) - (a < b);
}

Test(histogram, percentiles_are_within_a_thousandth_at_every_magnitude)
{
    static const size_t counts[] = {1, 2, 499, 500, 501, 1000, 20000};
    static const uint64_t per_10000[] = {0, 1, 2500, 5000, 9000, 9900, 9990, 9999, 10000};
    static uint64_t values[20000];
    struct ct_prng random = {.state = 1};

    for (unsigned round = 0; round < 64; round++) {
        struct ct_histogram histogram = {0};
        size_t count = counts[round % CT_COUNT(counts)];

        for (size_t i = 0; i < count; i++) {
            values[i] = ct_prng_next(&random) >> round >> ct_prng_below(&random, 1 + round % 20);
            ct_histogram_add(&histogram, values[i], i);
        }
        cr_assert_eq(values[histogram.max_at], histogram.max);
        cr_assert_eq(values[histogram.min_at], histogram.min);
        qsort(values, count, sizeof *values, by_value);
        cr_assert(histogram.count == count && histogram.min == values[0] &&
                  histogram.max == values[count - 1]);
        for (size_t i = 0; i < CT_COUNT(per_10000); i++) {
            uint64_t exact = values[CT_MAX((per_10000[i] * count + 9999) / 10000, 1) - 1];
            uint64_t given = ct_histogram_percentile(&histogram, (double)per_10000[i] / 100);
            uint64_t off = given > exact ? given - exact : exact - given;

            cr_assert_leq(off, count <= 500 ? 0 : exact / 1000, "round %u, percentile %zu", round,
                          i);
        }
        ct_histogram_free(&histogram);
    }
}

Test(histogram, a_rank_is_not_pushed_up_by_rounding)
{
    cr_assert_eq(ct_nearest_rank(1000, 99.9), 999);
    cr_assert_eq(ct_nearest_rank(1001, 99.9), 1000);
    cr_assert_eq(ct_nearest_rank(100, 7), 7);
    cr_assert_eq(ct_nearest_rank(100, 0), 1);
    cr_assert_eq(ct_nearest_rank(UINT64_MAX, 100), UINT64_MAX);
}
