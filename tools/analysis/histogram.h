/*
 * The distribution of a run of durations, in bounded memory. The first few hundred are kept as they
 * are. After that they are counted in 512 buckets to each power of two, whose middle is within
 * 1/1024 of all that they hold. A zeroed struct is an empty histogram.
 */
#ifndef CT_ANALYSIS_HISTOGRAM_H
#define CT_ANALYSIS_HISTOGRAM_H

#include <stdbool.h>
#include <stdint.h>

#include "base/compiler.h"

#define CT_OCTAVE_BITS 9
#define CT_PAGE_BUCKETS 64

struct ct_histogram {
    uint64_t count, total, min, max;
    uint64_t **pages;        /* of buckets; NULL while there are only samples */
    uint64_t min_at, max_at; /* when each was first reached */
    uint64_t *samples;       /* sorted */
    size_t capacity;
};

CT_INLINE unsigned ct_bucket_of(uint64_t value)
{
    unsigned shift = 63 - CT_OCTAVE_BITS - (unsigned)__builtin_clzll(value | 1U << CT_OCTAVE_BITS);

    return (shift << CT_OCTAVE_BITS) + (unsigned)(value >> shift);
}

bool ct_histogram_store(struct ct_histogram *histogram, uint64_t value, uint64_t time);

/* False if memory is short. */
CT_INLINE bool ct_histogram_add(struct ct_histogram *histogram, uint64_t value, uint64_t time)
{
    unsigned bucket = ct_bucket_of(value);
    uint64_t *page = histogram->pages ? histogram->pages[bucket / CT_PAGE_BUCKETS] : NULL;

    if (CT_UNLIKELY(!page || value < histogram->min || value > histogram->max))
        return ct_histogram_store(histogram, value, time);
    page[bucket % CT_PAGE_BUCKETS]++;
    histogram->count++;
    histogram->total += value;
    return true;
}

/* Which of `count` sorted values, from 1, is the first with `percent` of them at or below it. */
uint64_t ct_nearest_rank(uint64_t count, double percent);

/* Both are 0 if it is empty. */
uint64_t ct_histogram_percentile(const struct ct_histogram *histogram, double percent);
uint64_t ct_histogram_mean(const struct ct_histogram *histogram);

/* Steps through the values in rising order. Start with a zeroed cursor. */
struct ct_histogram_cursor {
    uint64_t value, count;
    size_t next;
};

bool ct_histogram_next(const struct ct_histogram *histogram, struct ct_histogram_cursor *cursor);

void ct_histogram_free(struct ct_histogram *histogram);

#endif
