#include "analysis/histogram.h"

#include <math.h>
#include <stdlib.h>

#include "cli/xalloc.h"

#define SAMPLES_MAX 500
#define BUCKETS ((65 - CT_OCTAVE_BITS) << CT_OCTAVE_BITS)
#define PAGES (BUCKETS / CT_PAGE_BUCKETS)

static uint64_t middle_of(size_t bucket)
{
    size_t shift = CT_MAX(bucket >> CT_OCTAVE_BITS, 1) - 1;

    return ((uint64_t)(bucket - (shift << CT_OCTAVE_BITS)) << shift) + (UINT64_C(1) << shift) / 2;
}

/* Pages come from calloc: the library's heap would round each up to twice its size. */
static void count_in_bucket(struct ct_histogram *histogram, uint64_t value)
{
    unsigned bucket = ct_bucket_of(value);
    uint64_t **page = &histogram->pages[bucket / CT_PAGE_BUCKETS];

    if (!*page)
        *page = ct_allocated(calloc(CT_PAGE_BUCKETS, sizeof **page));
    (*page)[bucket % CT_PAGE_BUCKETS]++;
}

static void move_to_buckets(struct ct_histogram *histogram)
{
    histogram->pages = ct_xalloc(PAGES * sizeof *histogram->pages);
    for (size_t i = 0; i < histogram->count; i++)
        count_in_bucket(histogram, histogram->samples[i]);
    ct_free(histogram->samples);
    histogram->samples = NULL;
}

static void keep_sample(struct ct_histogram *histogram, uint64_t value)
{
    size_t at = histogram->count;

    CT_XRESERVE(histogram->samples, histogram->capacity, at + 1);
    for (; at > 0 && histogram->samples[at - 1] > value; at--)
        histogram->samples[at] = histogram->samples[at - 1];
    histogram->samples[at] = value;
}

void ct_histogram_add_slow(struct ct_histogram *histogram, uint64_t value, uint64_t time)
{
    if (histogram->count == SAMPLES_MAX && !histogram->pages)
        move_to_buckets(histogram);
    if (histogram->pages)
        count_in_bucket(histogram, value);
    else
        keep_sample(histogram, value);
    if (histogram->count == 0 || value < histogram->min) {
        histogram->min = value;
        histogram->min_at = time;
    }
    if (histogram->count == 0 || value > histogram->max) {
        histogram->max = value;
        histogram->max_at = time;
    }
    histogram->count++;
    histogram->total += value;
}

/* Uses integers, because in floating point 99.9% of 1,000 comes out above 999. */
uint64_t ct_nearest_rank(uint64_t count, double percent)
{
    const uint64_t whole = UINT64_C(100000000000); /* 100%, in billionths of a percent */
    ct_u128 share = (ct_u128)llround(percent * 1e9) * count;
    uint64_t rank = (uint64_t)((share + whole - 1) / whole);

    return CT_MIN(CT_MAX(rank, 1), count);
}

bool ct_histogram_next(const struct ct_histogram *histogram, struct ct_histogram_cursor *cursor)
{
    if (!histogram->pages) {
        if (cursor->next == histogram->count)
            return false;
        cursor->value = histogram->samples[cursor->next++];
        cursor->count = 1;
        return true;
    }
    while (cursor->next < BUCKETS) {
        const uint64_t *page = histogram->pages[cursor->next / CT_PAGE_BUCKETS];
        size_t bucket = cursor->next;

        cursor->next += page ? 1 : CT_PAGE_BUCKETS;
        if (page && (cursor->count = page[bucket % CT_PAGE_BUCKETS])) {
            uint64_t middle = middle_of(bucket);

            cursor->value = CT_MIN(CT_MAX(middle, histogram->min), histogram->max);
            return true;
        }
    }
    return false;
}

uint64_t ct_histogram_percentile(const struct ct_histogram *histogram, double percent)
{
    uint64_t rank = ct_nearest_rank(histogram->count, percent);
    struct ct_histogram_cursor cursor = {0};
    uint64_t seen = 0;

    if (rank == histogram->count)
        return histogram->max;
    if (rank == 1)
        return histogram->min;
    while (seen < rank && ct_histogram_next(histogram, &cursor))
        seen += cursor.count;
    return cursor.value;
}

uint64_t ct_histogram_mean(const struct ct_histogram *histogram)
{
    return histogram->count ? (histogram->total + histogram->count / 2) / histogram->count : 0;
}

void ct_histogram_free(struct ct_histogram *histogram)
{
    for (size_t i = 0; histogram->pages && i < PAGES; i++)
        free(histogram->pages[i]);
    ct_free(histogram->pages);
    ct_free(histogram->samples);
    *histogram = (struct ct_histogram){0};
}
