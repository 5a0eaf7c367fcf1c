/*
 * Times what a tracer costs the thread that records, in the same way for cactus_trace, Tracy and
 * LTTng. "Hot" is a tight loop. "Cold" is a loop that sleeps, and wakes with its caches evicted.
 * The "floor" is the least that any tracer could cost: its reads of the CPU's counter.
 *
 * The results are plain data, so that another tracer's program can pass them back in a file.
 */
#pragma once

#include "support/bench.h"

#define CT_BENCH_CURVE_POINTS 81

/* Repeats the operation under measurement `count` times. */
typedef void ct_bench_work(size_t count);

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

/*
 * A 1 kHz loop runs for twelve seconds, with 20 operations in each tick and 4 MiB of memory touched
 * between ticks. Each sample is the mean ns of an operation in one tick.
 */
struct ct_bench_cold {
    struct ct_bench_distribution first; /* the first three seconds */
    struct ct_bench_distribution warm;  /* the last four seconds */
    struct ct_bench_distribution floor; /* two counter reads, in every fourth tick of `warm` */
};

struct ct_bench_cold ct_bench_cold(ct_bench_work *work);

/* Writes DIRECTORY/NAME.dat for plot.gnuplot. Does nothing if `directory` is NULL. */
void ct_bench_save_curve(const char *directory, const char *name,
                         const struct ct_bench_distribution *distribution);

/* Evicts the caches, as a loop's real work would, and sleeps until `wake`. */
void ct_bench_evict_and_sleep(uint64_t wake);
