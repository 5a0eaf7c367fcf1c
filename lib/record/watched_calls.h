/*
 * The records of the watch library, and the hooks that write them; watch_interface.h describes
 * those. A black box stores the records, so their layout may never change.
 */
#pragma once

#include "record/watch_interface.h"

/* CT_WATCHED_CALL, up to the stack's last slot in use. An ordinary end follows it. */
struct ct_watched_call {
    uint64_t subject, holder;
    struct ct_stack stack;
};

/*
 * CT_CALL_RESULT may come just before that end. For an allocation it has only the address. For a
 * lock it has the thread that released it and that thread's stack, and its site is of its call.
 */
struct ct_call_result {
    uint64_t address_or_tid;
    struct ct_stack stack;
};

/* CT_LOOP_WAKE. CT_LOOP_SLEEP has one word: the next release. */
struct ct_loop_wake {
    uint64_t release, budget;
    uint64_t has_markers; /* the program may have spans of its own, with which ticks may not nest */
};

uint32_t ct_record_call(const struct cactus_trace_site_ *site, const struct ct_caller *caller,
                        uint64_t subject, int32_t holder);
void ct_record_call_end(uint32_t token, const void *memory, const struct ct_lock_release *release);
void ct_describe_lock_release(struct ct_lock_release *release, const struct ct_caller *caller);
void ct_record_loop_wake(const struct cactus_trace_site_ *site, const struct ct_loop_wake *wake);
void ct_record_loop_sleep(uint64_t next_release);
