/*
 * Two totals that the scheduler keeps for a thread, which the drain reads at each pass. They show
 * what context switches cannot: whether a thread that woke late had been waiting for a CPU, and
 * whether it lost time while it had one.
 */
#pragma once

#include "stream/evidence.h"

#define CT_RUN_DELAYS_KEPT 4

struct ct_clock_reading {
    uint64_t time, total;
};

/* Set `tid`, and zero the rest. */
struct ct_thread_clocks {
    int32_t tid;
    struct ct_clock_reading run_delays[CT_RUN_DELAYS_KEPT]; /* newest first */
    struct ct_clock_reading cpu_time;      /* not compared yet, unless its time is 0 */
    struct ct_clock_reading last_cpu_time; /* that of the last comparison, or with time 0 */
    uint64_t last_off_cpu;
};

void ct_thread_clocks_read_run_delay(struct ct_thread_clocks *clocks);
void ct_thread_clocks_read_cpu_time(struct ct_thread_clocks *clocks);

/* The most that the thread can have waited for the CPU that it got at that time; 0 if unknown. */
uint64_t ct_thread_clocks_run_delay(const struct ct_thread_clocks *clocks, uint64_t time);

/*
 * Compares `cpu_time` with the thread's total time off the CPU as of then, which is known from
 * `known_from` on. The kernel charges a thread with neither of what a hypervisor or an interrupt
 * takes, if it was built to account for those. False if little or nothing is missing.
 */
bool ct_thread_clocks_find_stolen(struct ct_thread_clocks *clocks, uint64_t off_cpu,
                                  uint64_t known_from, struct ct_stolen *stolen);
