/*
 * Turns the kernel's records of one thread into events on its lane, in time order: when it was off
 * the CPU and who had that, its page faults, samples of its stack, and time that was stolen from
 * it.
 */
#pragma once

#include "collect/context_switches.h"
#include "collect/drain_state.h"
#include "collect/thread_clocks.h"

/* A thread's running totals. */
struct ct_sched_totals {
    uint64_t off[2]; /* ns, by CT_SWITCH_PREEMPTED and CT_SWITCH_BLOCKED */
    uint64_t page_faults;
};

struct ct_sched_lane {
    uint32_t track, thread;
    /* From these times on no record is missing. The second is CT_NEVER if there are no samples. */
    uint64_t switches_known_from, samples_known_from;
    struct ct_context_switch last_wake; /* the last CT_SWITCH_RESUMED after it had blocked */
    uint64_t last_block;                /* and when it had */
    struct ct_thread_clocks clocks;
    /* The rest is private. */
    struct ct_perf_buffer switches, timer_samples, fault_samples;
    struct ct_context_switch last_switch;
    uint64_t state_known_from; /* whether it is off the CPU is known only from its first switch */
    struct ct_sched_totals totals;
    struct ct_page_faults faults; /* the run that has yet to be written */
    struct ct_context_switch last_fault;
    uint64_t last_fault_sample;
};

/* `thread` is the thread's track. Returns 0 or a negative errno. */
int ct_sched_lane_open(struct ct_sched_lane *lane, struct ct_drain *drain, uint32_t thread,
                       const char *title);
void ct_sched_lane_close(struct ct_sched_lane *lane, struct ct_drain *drain);

/* Writes all up to that time, and returns the totals as of then. */
struct ct_sched_totals ct_sched_lane_advance(struct ct_sched_lane *lane, struct ct_drain *drain,
                                             uint64_t until);
