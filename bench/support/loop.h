/*
 * One way to time what a tracer costs the thread that records, for us and for the peers alike.
 * The results are plain data, so a peer's own program can hand them over in a file.
 */
#ifndef CT_BENCH_SUPPORT_LOOP_H
#define CT_BENCH_SUPPORT_LOOP_H

#include "support/bench.h"

#define CT_BENCH_CURVE_POINTS 81

/* Does the thing `count` times. */
typedef void ct_bench_work(size_t count);

/* Two bare reads of the CPU's counter; one; and one that waits for the loads before it. */
ct_bench_work ct_bench_two_reads, ct_bench_one_read, ct_bench_one_fenced_read;

struct ct_bench_spread {
    struct ct_bench_summary ns;
    uint64_t page_faults;
    double curve[CT_BENCH_CURVE_POINTS]; /* at ct_bench_curve_percent() */
};

/* From 0 to 99.99, ever closer together. */
double ct_bench_curve_percent(size_t point);

/* Medians, in ns each. */
struct ct_bench_cost {
    double work;
    double floor;
};

/* Batches of the work and of the floor in turns, at a million a second for `seconds`. */
struct ct_bench_cost ct_bench_cost(ct_bench_work *work, ct_bench_work *floor, double seconds);

struct ct_bench_hot {
    struct ct_bench_cost cost; /* against two reads */
    /* Each timed by itself, less the timer's own median. Coarse, but it shows the tail. */
    struct ct_bench_spread single;
};

struct ct_bench_hot ct_bench_hot(ct_bench_work *work);

/* In ns each, over the ticks of a 1 kHz loop that does 20 a tick and touches 4 MiB in between. */
struct ct_bench_cold {
    struct ct_bench_spread first; /* three seconds */
    struct ct_bench_spread warm;  /* the last four of twelve */
    struct ct_bench_spread floor; /* two reads instead, in every fourth tick of those four */
};

struct ct_bench_cold ct_bench_cold(ct_bench_work *work);

/* Writes a line of each point's percentage and value into DIRECTORY/NAME.dat, unless that is NULL.
 */
void ct_bench_save_curve(const char *directory, const char *name,
                         const struct ct_bench_spread *spread);

/* Goes through memory as a loop's real work would, and sleeps until `wake`. */
void ct_bench_chill(uint64_t wake);

#endif
