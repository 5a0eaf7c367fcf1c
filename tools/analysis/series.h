/*
 * The results of an analysis. A series holds the statistics of everything with one name: all spans
 * called "tick", or all samples of a counter. Times are in ns, on the trace's clock.
 */
#pragma once

#include "analysis/histogram.h"
#include "stream/event.h"

#define CT_CASE_INNER_MAX 6

enum ct_series_type {
    CT_SERIES_SPAN,
    CT_SERIES_LOOP,    /* one for each name and thread */
    CT_SERIES_FLOW,    /* named after the flows' begin; or a path, named FROM->TO */
    CT_SERIES_COUNTER, /* one for each name and process */
    CT_SERIES_INSTANT,
    CT_SERIES_OFF_CPU, /* "preempted" and "blocked", for each thread */
    CT_SERIES_DROPS,   /* one for each thread, with no name */
    CT_SERIES_WAKE,    /* the wake-up latency of a span, for each thread */
    CT_SERIES_TYPE_COUNT
};

/* The word that rules and tables use. NULL ends the types that a rule can have as a prefix. */
static inline const char *ct_series_type_name(enum ct_series_type type)
{
    static const char *const names[CT_SERIES_TYPE_COUNT] = {
        "span", "loop", "flow", "counter", "instant", [CT_SERIES_WAKE] = "wake-up"};

    return names[type];
}

struct ct_off_cpu_interval {
    uint64_t start, end;
    bool preempted; /* or else blocked */
};

/* A thread or a lane. A track's number may be reused, but this lasts as long as the analysis. */
struct ct_analysed_thread {
    int32_t pid, tid;
    uint32_t number; /* from 1, in order of appearance */
    enum ct_track_kind kind;
    bool has_frames, has_sched_lane;
    const char *interned_name; /* belongs to evidence.c; NULL after a change of name */
    char name[80], process_name[64];
    /* The rest belongs to worst_cases.c. */
    struct ct_off_cpu_interval *off_cpu; /* a ring buffer of the latest intervals */
    size_t off_cpu_count, off_cpu_capacity;
    struct ct_worst_case *waiting; /* the cases that a later interval may still overlap */
};

/* The summed self time of `count` spans of one series, at any depth inside another span. */
struct ct_inner_time {
    struct ct_series *series;
    uint64_t time, count;
};

/* What the scheduler did to a thread during one span. The first two are durations. */
struct ct_sched_stats {
    uint64_t preempted, blocked, page_faults;
};

/* One hop of a slow flow. What is not work is time in which it waited for the receiver. */
struct ct_hop {
    const char *from, *to;        /* the names of its markers */
    const struct ct_series *path; /* or NULL */
    const struct ct_analysed_thread *receiver;
    uint64_t duration;
    /* After the first marker, and before the second. The series is NULL outside any span. */
    struct ct_inner_time work[2];
};

static inline uint64_t ct_hop_waiting(const struct ct_hop *hop)
{
    return hop->duration - hop->work[0].time - hop->work[1].time;
}

/* One of the longest spans, periods or flows of a series, and where its time went. */
struct ct_worst_case {
    uint64_t start, duration, budget;
    uint64_t self; /* of a period: the time until the last span in it ended */
    int64_t wake;  /* its begin less its release, or 0 */
    struct ct_sched_stats sched;
    const struct ct_analysed_thread *thread;
    bool cut, has_budget, never_began;
    size_t inner_count;
    struct ct_inner_time inner[CT_CASE_INNER_MAX]; /* the largest, in falling order */
    uint64_t flow_id, flow_serial;
    struct ct_hop *hops; /* of a flow, from its begin to this end */
    size_t hop_count;
    struct ct_worst_case *shorter;                      /* the next in its list */
    struct ct_worst_case *next_waiting, **waiting_link; /* in its thread's `waiting` list */
};

struct ct_worst_list {
    struct ct_worst_case *longest;
    uint64_t threshold; /* the least duration that gets into it */
};

static inline uint64_t ct_time_over_budget(const struct ct_worst_case *worst)
{
    const int64_t elapsed = (int64_t)worst->duration + worst->wake;

    return worst->has_budget && elapsed > 0
               ? (uint64_t)elapsed - CT_MIN(worst->budget, (uint64_t)elapsed)
               : 0;
}

/* Time off the CPU is the cause of a miss only if the span would have met its budget without it. */
enum ct_miss_cause {
    CT_MISS_UNKNOWN,
    CT_MISS_RUNNING,
    CT_MISS_PREEMPTED,
    CT_MISS_BLOCKED,
    CT_MISS_WOKE_LATE, /* more than half of its time had gone when it began */
    CT_MISS_CAUSE_COUNT
};

struct ct_span_stats {
    uint64_t self;          /* the total duration, less the time in inner spans */
    struct ct_series *loop; /* the loop in which such a span last began a period */
    size_t inner_index;     /* scratch space for worst_cases.c */
    uint64_t cut;           /* cut spans count towards the next line, but nothing else */
    uint64_t budgeted, misses, misses_by[CT_MISS_CAUSE_COUNT];
    uint64_t budget; /* of the latest that had one */
    struct ct_worst_case *worst_miss, *longest_cut;
    /* Set by ct_loops_classify(). */
    bool outermost; /* it repeats as a thread's outermost span */
    bool in_loop;   /* and it does so regularly, or on a thread that has frames */
};

struct ct_loop_stats {
    uint64_t period_start, epoch;    /* the start is valid while the track has the same epoch */
    uint64_t first_period;           /* deviations are taken from this, to keep them precise */
    double squares;                  /* the sum of the squared deviations */
    uint64_t busy;                   /* the sum of each period's time until its last span ended */
    struct ct_series *span, *parent; /* what repeats and what encloses it; NULL for frames */
    struct ct_series *wake;          /* NULL unless its spans have releases */
    /* Set by ct_loops_classify(). */
    bool repeats_at_top; /* it has a period, and is made of frames or of outermost spans */
    bool regular;        /* and it belongs in the table of loops */
};

/* The `scope` of a series of the type CT_SERIES_FLOW. */
enum ct_flow_scope {
    CT_WHOLE_FLOW,
    CT_FLOW_PATH,
};

#define CT_PATH_ARROW "->"

struct ct_flow_stats {
    uint64_t unfinished, first_unfinished_at;
    uint64_t unmatched;         /* ends of this name with no begin */
    uint64_t unmatched_at_ends; /* the same for the other names with which these flows end */
    uint64_t cut;     /* not measured, since they cross a gap or the matcher had no room */
    uint64_t evicted; /* ct_flows_finish() adds them to `cut` or to `unfinished` */
    bool has_begun;   /* if not, only ends have this name */

    /* The rest is for a path. */
    uint64_t hops;      /* in how many flows it was one */
    bool is_from_begin; /* in at least one */
    /* If it leads from a begin to an end: the series of their names. */
    struct ct_series *flow, *end;
};

/* A long double holds every 64-bit integer and every double exactly, on x86-64 and AArch64. */
struct ct_counter_sample {
    long double value;
    uint64_t time;
    bool real;
};

static inline struct ct_counter_sample ct_counter_sample_of(const struct ct_event *event)
{
    struct ct_counter_sample sample = {.time = event->time, .real = event->flags & CT_REAL};

    if (sample.real)
        sample.value = event->value.real;
    else if (event->flags & CT_UNSIGNED)
        sample.value = event->value.id;
    else
        sample.value = event->value.integer;
    return sample;
}

struct ct_counter_stats {
    struct ct_counter_sample min, max, last;
    long double sum;
    uint64_t nans, first_nan_at; /* NaNs are left out of all other statistics */
};

struct ct_series {
    /* Durations, periods or latencies. Counters, instants and drops use only the count. */
    struct ct_histogram values;
    struct ct_worst_list worst; /* of spans, loops and whole flows */
    uint64_t scope;             /* tells apart series of one name: a thread's number, a pid, or 0 */
    union {
        struct ct_span_stats span;
        struct ct_loop_stats loop;
        struct ct_flow_stats flow;
        struct ct_counter_stats counter;
        struct {
            uint64_t spans, events, first_at, last_at;
        } drops;
        struct {
            uint64_t first_at;
        } instant;
    };
    const struct ct_analysed_thread *thread; /* where it first appeared */
    uint32_t number;                         /* from 0 within its type, in order of appearance */
    enum ct_series_type type;
    size_t length;
    char name[]; /* ends with a NUL, and may also contain one */
};

static inline bool ct_series_is_path(const struct ct_series *series)
{
    return series->type == CT_SERIES_FLOW && series->scope == CT_FLOW_PATH;
}

/* In at least half of its flows, since concurrent subscribers take their steps in any order. */
static inline bool ct_path_is_hop(const struct ct_series *path)
{
    return 2 * path->flow.hops >= CT_MAX(path->values.count, 1);
}
