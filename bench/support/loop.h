/*
 * Times what a tracer costs the thread that records, in the same way for cactus_trace, Tracy and
 * LTTng. "Hot" is a tight loop. "Cold" is a loop that sleeps, and wakes with its caches evicted.
 * The "floor" is the least that any tracer could cost: its reads of the CPU's counter.
 *
 * The results are plain data, so that another tracer's program can pass them back in a file.
 */
#pragma once

#include "support/bench.h"
#include "support/sites.h"

#define CT_BENCH_CURVE_POINTS 81

/* The floors: two reads of the CPU's counter; one; and one after a fence. */
ct_bench_work ct_bench_two_reads, ct_bench_one_read, ct_bench_one_fenced_read;

struct ct_bench_distribution {
    struct ct_bench_summary ns;
    uint64_t page_faults;
    double curve[CT_BENCH_CURVE_POINTS]; /* at ct_bench_curve_percent() */
};

/* The percentile of a point of the curve: from 0 to 99.99, closer together towards the tail. */
double ct_bench_curve_percent(size_t point);

/* The median ns of one operation. */
struct ct_bench_cost {
    double work;
    double floor;
};

/* Times alternate batches of the work and the floor, at a million a second for `seconds`. */
struct ct_bench_cost ct_bench_cost(ct_bench_work *work, ct_bench_work *floor, double seconds);

struct ct_bench_hot {
    struct ct_bench_cost cost; /* against two reads */
    /* Operations timed one by one, less the timer's overhead. Coarse, but it shows the tail. */
    struct ct_bench_distribution single;
};

struct ct_bench_hot ct_bench_hot(ct_bench_work *work);

enum ct_bench_pace {
    CT_BENCH_HOT,  /* a tick each 100 µs, spinning in between */
    CT_BENCH_COLD, /* 1 kHz, with 4 MiB of memory touched in between and then a sleep */
};

/* Runs each of `count` ticks in turn, `rounds` times. A sample is a tick's ns / CT_BENCH_SITES. */
void ct_bench_in_turns(enum ct_bench_pace pace, ct_bench_work *const *ticks, size_t count,
                       size_t rounds, struct ct_bench_distribution *results);

/* 20 sites with two counter reads each, and with no marker. */
extern const struct ct_bench_tick ct_bench_floor_tick, ct_bench_bare_tick;

/* The ticks that take turns once a cold loop is warm. */
enum ct_bench_variant {
    CT_BENCH_SPANS,          /* 20 different spans, with their work */
    CT_BENCH_FLOOR,          /* the same with two counter reads for each span */
    CT_BENCH_NO_MARKERS,     /* only the work */
    CT_BENCH_ONE_SITE,       /* one empty span 20 times, whose code is therefore fetched once */
    CT_BENCH_ONE_SITE_FLOOR, /* two counter reads 20 times */
    CT_BENCH_VARIANTS
};

/* How often ct_bench_cold() runs the tick of 20 spans. */
#define CT_BENCH_COLD_TICKS 14000

/* A cold loop has only the 20 spans for twelve seconds, and is then warm. */
struct ct_bench_cold {
    struct ct_bench_distribution first; /* the first three seconds */
    struct ct_bench_distribution warm[CT_BENCH_VARIANTS];
    double site_bytes; /* the code that a span adds to the tick */
};

struct ct_bench_cold ct_bench_cold(const struct ct_bench_tick *spans, ct_bench_work *one_site);

/* Writes DIRECTORY/NAME.dat for plot.gnuplot. Does nothing if `directory` is NULL. */
void ct_bench_save_curve(const char *directory, const char *name,
                         const struct ct_bench_distribution *distribution);

/* Evicts the caches, as a loop's real work would, and sleeps until `wake`. */
void ct_bench_evict_and_sleep(uint64_t wake);
