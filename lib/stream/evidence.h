/*
 * The evidence that explains a missed deadline, as the drain writes it and the command reads it.
 * Most of it is ordinary spans and arguments, so every output shows it. Files store these names,
 * and docs/evidence.md describes them, so none may change.
 */
#pragma once

#include "base/strview.h"
#include "base/time.h"

/* What CACTUS_TRACE_WATCH can list. */
enum ct_watch {
    CT_WATCH_SCHED = 1 << 0,
    CT_WATCH_LOCKS = 1 << 1,
    CT_WATCH_ALLOC = 1 << 2,
    CT_WATCH_CALLS = 1 << 3,
    CT_WATCH_STACKS = 1 << 4,
};

#define CT_WATCH_BY_KERNEL (CT_WATCH_SCHED | CT_WATCH_STACKS)
#define CT_WATCH_BY_WRAPPERS (CT_WATCH_LOCKS | CT_WATCH_ALLOC | CT_WATCH_CALLS)
#define CT_WATCH_ALL (CT_WATCH_BY_KERNEL | CT_WATCH_BY_WRAPPERS)
#define CT_WATCH_ACCEPTS "all, or a list of sched, locks, alloc, calls and stacks, or none"

struct ct_watch_list {
    char text[sizeof "sched,locks,alloc,calls,stacks"];
};

/* Takes commas or spaces between the words. False, with `watch` unchanged, if one is unknown. */
bool ct_watch_parse(struct ct_strview list, unsigned *watch);
struct ct_watch_list ct_watch_list(unsigned watch);

/* The categories of the spans that stand for a wrapped function, such as "write()". */
#define CT_CATEGORY_LOCK "cactus_trace.lock"
#define CT_CATEGORY_ALLOCATION "cactus_trace.allocation"
#define CT_CATEGORY_CALL "cactus_trace.call"
#define CT_CATEGORY_SLEEP "cactus_trace.sleep"

/* That of the ticks of a loop with no markers, and the end of the name of a lane for them. */
#define CT_CATEGORY_LOOP "cactus_trace.loop"
#define CT_LOOP_LANE_SUFFIX " (loop)"
#define CT_SCHED_LANE_SUFFIX " (off CPU)"

/* The budget of a span that has no deadline. */
#define CT_NO_DEADLINE ((uint64_t)INT64_MAX)

/* Arguments of a span with a budget. The prefix keeps them apart from the program's own. */
#define CT_ARG_PREFIX "cactus_trace."
#define CT_ARG_WAKE CT_ARG_PREFIX "wake_ns"            /* the begin less the release */
#define CT_ARG_RUNNABLE CT_ARG_PREFIX "runnable_ns"    /* how much of that it waited for a CPU */
#define CT_ARG_WATCHED CT_ARG_PREFIX "watched"         /* a list. A later one replaces it */
#define CT_ARG_UNAVAILABLE CT_ARG_PREFIX "unavailable" /* a list: asked for, and not to be had */

/* Who had the CPU: for CT_ARG_RUNNABLE, a span "preempted", or the holder of a lock. */
#define CT_ARG_PREEMPTED_BY CT_ARG_PREFIX "preempted_by"
#define CT_ARG_PREEMPTED_BY_PID CT_ARG_PREFIX "preempted_by_pid" /* only for another process */
#define CT_OUTSIDE_THE_PROCESS "outside the process"

/* Arguments of a wrapped function's span. Of two with one name, the later holds. */
#define CT_ARG_STACK "stack"
#define CT_ARG_BYTES "bytes"
#define CT_ARG_ADDRESS "address" /* of the lock, or of the memory that was allocated */
#define CT_ARG_HOLDER "holder"
#define CT_ARG_HOLDER_TID "holder_tid"
#define CT_ARG_HOLDER_CALL "holder_call"   /* the blocking call that it spent the wait in */
#define CT_ARG_HOLDER_STACK "holder_stack" /* where it unlocked */
#define CT_ARG_HOLDER_PREEMPTED "holder_preempted_ns"
#define CT_ARG_INVERSION "inversion" /* 1: the holder that was preempted has a lower priority */

#define CT_SAMPLE_PERIOD (200 * CT_US) /* of a thread's time on the CPU */

/* A run of faults. Its event is at the last of them. */
struct ct_page_faults {
    uint64_t count;
    uint64_t duration; /* an estimate of the ns that they took */
    uint64_t address;  /* of the first */
};

/* Of the `within` ns before the event, the thread had a CPU but did not run for `stolen`. */
struct ct_stolen {
    uint64_t stolen;
    uint64_t within;
};
