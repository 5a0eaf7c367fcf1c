/*
 * The distribution of a series of durations, in bounded memory. The first few hundred values are
 * kept exactly. After that all are counted in buckets, 512 for each power of two, so that a
 * bucket's middle is within 1/1024 of each value in it. A zeroed struct is an empty histogram.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/compiler.h"

#define CT_OCTAVE_BITS 9
#define CT_PAGE_BUCKETS 64

struct ct_histogram {
    uint64_t count, total, min, max;
    uint64_t **pages;        /* the buckets, allocated a page at a time; NULL at first */
    uint64_t min_at, max_at; /* when each was first reached */
    uint64_t *samples;       /* the exact values, sorted, until there are pages */
    size_t capacity;
};

CT_INLINE unsigned ct_bucket_of(uint64_t value)
{
    unsigned shift = 63 - CT_OCTAVE_BITS - (unsigned)__builtin_clzll(value | 1U << CT_OCTAVE_BITS);

    return (shift << CT_OCTAVE_BITS) + (unsigned)(value >> shift);
}

void ct_histogram_add_slow(struct ct_histogram *histogram, uint64_t value, uint64_t time);

/* `time` is when the value occurred. */
CT_INLINE void ct_histogram_add(struct ct_histogram *histogram, uint64_t value, uint64_t time)
{
    unsigned bucket = ct_bucket_of(value);
    uint64_t *page = histogram->pages ? histogram->pages[bucket / CT_PAGE_BUCKETS] : NULL;

    if (CT_UNLIKELY(!page || value < histogram->min || value > histogram->max)) {
        ct_histogram_add_slow(histogram, value, time);
        return;
    }
    page[bucket % CT_PAGE_BUCKETS]++;
    histogram->count++;
    histogram->total += value;
}

/* The position, from 1, of the least of `count` sorted values with `percent` at or below it. */
uint64_t ct_nearest_rank(uint64_t count, double percent);

/* Both are 0 for an empty histogram. */
uint64_t ct_histogram_percentile(const struct ct_histogram *histogram, double percent);
uint64_t ct_histogram_mean(const struct ct_histogram *histogram);

/* Steps through the values in rising order. Start with a zeroed cursor. */
struct ct_histogram_cursor {
    uint64_t value, count;
    size_t next;
};

bool ct_histogram_next(const struct ct_histogram *histogram, struct ct_histogram_cursor *cursor);

void ct_histogram_free(struct ct_histogram *histogram);
