/* The recent past of one thread: all the evidence by which one of its ticks may be explained. */
#pragma once

#include "causes/intervals.h"
#include "causes/miss.h"

/* Each is a queue of the struct beside it. */
enum ct_evidence_list {
    CT_LIST_SPANS,         /* ct_span_item: the time in each span that is in no inner one */
    CT_LIST_CALLS,         /* ct_call_item */
    CT_LIST_OFF_CPU,       /* ct_off_cpu_item */
    CT_LIST_SAMPLES,       /* ct_sample_item */
    CT_LIST_FAULT_SAMPLES, /* ct_sample_item */
    CT_LIST_FAULTS,        /* ct_faults_item */
    CT_LIST_STOLEN,        /* ct_stolen_item */
    CT_LIST_COUNT
};

struct ct_span_item {
    struct ct_stretch when;
    const char *name; /* valid as long as the trace's analysis */
};

struct ct_call_item {
    struct ct_stretch when;
    struct ct_wrapped_call call;
    bool is_counted; /* as a hazard, which spans that nest must not do twice */
};

struct ct_off_cpu_item {
    struct ct_stretch when;
    bool is_preempted;
    struct ct_preemptor by;
};

struct ct_sample_item {
    struct ct_stretch when; /* of no length, like the next */
    const struct ct_call_stack *stack;
};

struct ct_faults_item {
    struct ct_stretch when;
    struct ct_page_faults faults;
};

struct ct_stolen_item {
    struct ct_stretch when;
    uint64_t stolen;
};

struct ct_timeline {
    struct ct_intervals lists[CT_LIST_COUNT];
};

/* A span with a budget, once it has ended. */
struct ct_tick {
    struct ct_stretch when; /* from its release, or from its begin if that is earlier */
    struct ct_tick_id id;   /* but its span is valid only as long as the trace's analysis */
    uint64_t late;
    uint64_t previous_end; /* of the loop's tick before */
    uint64_t known_from;   /* the trace has nothing before this */
    uint64_t runnable;     /* for how long it had waited for a CPU before it began */
    struct ct_preemptor preemptor;
    unsigned watched, unavailable; /* enum ct_watch */
    bool is_miss, is_unfinished, never_began;
    bool has_deadline; /* its calls are hazards */
};
