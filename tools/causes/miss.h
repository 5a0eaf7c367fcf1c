/* A missed deadline, and where its time went. All text is interned, so a copy is self-contained. */
#pragma once

#include "stream/evidence.h"
#include "symbols/symbols.h"

#define CT_PARTS_MAX 8

/* Users' scripts rely on their names. docs/why.md says what each means. */
enum ct_cause {
    CT_CAUSE_UNKNOWN,
    CT_CAUSE_LOCK,
    CT_CAUSE_ALLOCATION,
    CT_CAUSE_PAGE_FAULT,
    CT_CAUSE_CALL,
    CT_CAUSE_PREEMPTED,
    CT_CAUSE_LATE_WAKE,
    CT_CAUSE_STOLEN,
    CT_CAUSE_CODE,
    CT_CAUSE_COUNT
};

static inline const char *ct_cause_name(enum ct_cause cause)
{
    static const char *const names[CT_CAUSE_COUNT] = {"unknown",    "lock",   "allocation",
                                                      "page_fault", "call",   "preempted",
                                                      "late_wake",  "stolen", "code"};

    return names[cause];
}

/* Equal texts give the same pointer, which is never freed. */
static inline const char *ct_intern(const char *text)
{
    return text ? ct_site(ct_site_named(text))->name : NULL;
}

struct ct_preemptor {
    const char *name; /* or NULL */
    int32_t pid;      /* 0 unless it is another process */
};

/* A call of a wrapped function. What the trace does not say is 0. */
struct ct_wrapped_call {
    enum ct_cause cause; /* lock, allocation or call */
    bool is_sleep;
    const char *function;
    const struct ct_call_stack *stack;
    uint64_t bytes, address;
    struct ct_holder {
        const char *name;
        int32_t tid;
        const char *span, *call;           /* that it was in */
        const struct ct_call_stack *stack; /* where it released the lock */
        uint64_t preempted;
        struct ct_preemptor preemptor;
        bool is_inversion;
    } holder;
};

/* The time that one cause and culprit took. The details are those of its longest stretch. */
struct ct_part {
    enum ct_cause cause;
    const char *culprit; /* or NULL */
    bool is_guess;
    uint64_t time;
    uint64_t excess;  /* beyond what it takes in ticks that are on time */
    const char *span; /* for code and unknown: the innermost */
    const struct ct_call_stack *stack;
    uint32_t first_frame; /* of `stack`: those before it are left out */
    int32_t pid;          /* of a preemptor */
    uint64_t faults;
    struct ct_wrapped_call call;
};

/* Who had the deadline, and when. */
struct ct_tick_id {
    const char *span, *thread;
    int32_t pid, tid;
    const char *file; /* NULL unless several are read */
    uint64_t origin;  /* of its trace */
    uint64_t begin;
};

struct ct_miss {
    struct ct_tick_id id;
    uint64_t release; /* or its begin, if it has none or that is earlier */
    uint64_t late;
    bool is_unfinished; /* it was at least that late */
    bool never_began;
    unsigned watched; /* enum ct_watch */
    size_t part_count;
    struct ct_part parts[CT_PARTS_MAX]; /* by falling excess: the first is the cause */
};

/* A place that allocated, waited for a lock or made a blocking call inside a tick. */
struct ct_hazard {
    struct ct_tick_id id;        /* of the tick that has the longest call, with that call's begin */
    struct ct_wrapped_call call; /* the longest */
    uint64_t count, longest;
};
