/* Reads one thread's context switches and page faults from the kernel. */
#pragma once

#include "collect/perf_buffer.h"

enum ct_context_switch_kind {
    CT_SWITCH_PREEMPTED,
    CT_SWITCH_BLOCKED,
    CT_SWITCH_RESUMED,
    CT_SWITCH_PAGE_FAULT,
    CT_SWITCH_LOST, /* the kernel had no room for some. Its time is 0 */
};

struct ct_context_switch {
    enum ct_context_switch_kind kind;
    uint32_t cpu;
    uint64_t time;
    uint64_t address; /* of a fault */
};

/* 0 or a negative errno. */
int ct_context_switches_open(struct ct_perf_buffer *buffer, int32_t tid);

/*
 * The kernel patches its own code, and interrupts every core for that, when the first event on page
 * faults is opened and when the last is closed. This opens one that counts nothing, so that the
 * others can come and go without that. Returns a descriptor, or a negative errno.
 */
int ct_page_fault_events_hold(void);

/* Takes the next, unless there is none or it is after `until`. */
bool ct_context_switches_next(struct ct_perf_buffer *buffer, uint64_t until,
                              struct ct_context_switch *next);

/* Of a PERF_RECORD_SWITCH or a PERF_RECORD_SWITCH_CPU_WIDE. */
enum ct_context_switch_kind ct_context_switch_kind_of(const struct perf_event_header *record);
