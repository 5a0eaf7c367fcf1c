/* Reads one thread's context switches and page faults from the kernel, through perf_event_open. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum ct_context_switch_kind {
    CT_SWITCH_PREEMPTED,
    CT_SWITCH_BLOCKED,
    CT_SWITCH_RESUMED,
    CT_SWITCH_PAGE_FAULT,
    CT_SWITCH_LOST, /* the kernel had no room for some */
};

struct ct_context_switch {
    enum ct_context_switch_kind kind;
    uint64_t time;
};

struct ct_context_switches {
    int fd;
    struct perf_event_mmap_page *header;
    size_t mapped;
    uint64_t full_at; /* where the records stopped when the buffer was last seen full, or 0 */
};

/* 0 or a negative errno. */
int ct_context_switches_open(struct ct_context_switches *switches, int32_t tid);
void ct_context_switches_close(struct ct_context_switches *switches);

/* Takes the next, unless there is none or it is after `until`. */
bool ct_context_switches_next(struct ct_context_switches *switches, uint64_t until,
                              struct ct_context_switch *next);
