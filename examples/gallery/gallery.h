/* What the gallery's loop and its faults share. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define US INT64_C(1000)
#define MS (1000 * US)

#define FAULTS 3 /* in each run */

/* The exit status where a fault needs a permission that is missing. */
#define SKIPPED 77

/* Each function may be NULL. */
struct fault {
    const char *name, *summary;
    void (*set_up)(void);
    void (*every_tick)(void);
    void (*strike)(void);       /* inside the tick that is to be late */
    void (*before_sleep)(void); /* between the tick before and that one's sleep */
    int64_t budget;             /* 0 for the usual one */
    bool counts_from_begin; /* for a stall so short that a machine's wake-up latency may hide it */
    void (*before_init)(void);
};

/* One with no name ends each. */
extern const struct fault lock_faults[], call_faults[], memory_faults[], cpu_faults[], cxx_faults[];

/* When the tick that is to be late is due to start. */
extern int64_t fault_release;

int64_t now_ns(void);
void sleep_until(int64_t time);

/* Takes that long on the CPU, with no call. It is a macro so that its user gets the samples. */
extern double rounds_per_ns;
#define COMPUTE(ns)                                                                                \
    for (uint64_t left_ = (uint64_t)(rounds_per_ns * (double)(ns)), value_ = 3; left_; left_--)    \
    __asm__ volatile("" : "=r"(value_) : "0"(value_ * value_ + 1))

/* A thread that has not registered. It runs `job` each time that it is asked to. */
struct helper;
struct helper *helper_start(const char *name, int priority, void (*job)(void));
void helper_ask(struct helper *helper);

/* A relative sleep: `run` would take a helper that sleeps to absolute times for a loop. */
void helper_sleep_until(int64_t time);

/* A helper's job calls the first once it has got somewhere, and the loop waits for that. */
void helper_reached(void);
void await_helper(void);

/* Keeps the loop, and the helpers that start after this, on one CPU. */
void share_one_cpu(void);

/*
 * Sets the calling thread's priority, from 0 to 3; the loop has 2. With the permission for it these
 * are real-time priorities. Without, 0 is the highest nice value, and the rest are alike.
 */
void set_priority(int priority);

#ifdef __cplusplus
}
#endif
