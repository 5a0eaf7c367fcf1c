/* What an analysis finds: a series of figures for each name. Times are those of the trace, in ns.
 */
#ifndef CT_ANALYSIS_SERIES_H
#define CT_ANALYSIS_SERIES_H

#include "analysis/histogram.h"
#include "stream/event.h"

#define CT_CASE_INNER_MAX 6
#define CT_OTHER_NAMES "(other names)"

enum ct_series_type {
    CT_SERIES_SPAN,
    CT_SERIES_LOOP,    /* one for each thread */
    CT_SERIES_FLOW,    /* named after their begin */
    CT_SERIES_COUNTER, /* one for each process */
    CT_SERIES_INSTANT,
    CT_SERIES_OFF_CPU, /* "preempted" or "blocked", for each thread */
    CT_SERIES_DROPS,   /* one for each thread, with no name */
    CT_SERIES_TYPE_COUNT
};

/* A time during which a thread was off the CPU. */
struct ct_off_cpu_interval {
    uint64_t start, end;
    bool preempted; /* or else blocked */
};

/* A thread or a lane. Unlike a track, it lasts as long as the analysis. */
struct ct_analysed_thread {
    int32_t pid, tid;
    uint32_t number; /* from 1, in order of appearance */
    enum ct_track_kind kind;
    bool has_frames;
    char name[80], process_name[64];
    /* For blame.c. */
    struct ct_off_cpu_interval *off_cpu; /* a ring of the latest */
    size_t off_cpu_count, off_cpu_capacity;
    struct ct_worst_case *waiting; /* cases that a gap still to come may overlap */
};

/* The self time of all spans of one name inside another span. */
struct ct_inner_time {
    struct ct_series *series;
    uint64_t time, count;
};

struct ct_sched_stats {
    uint64_t preempted, blocked, page_faults;
};

/* One span that stood out, and where its time went. */
struct ct_worst_case {
    uint64_t start, duration, self, budget;
    struct ct_sched_stats sched;
    const struct ct_analysed_thread *thread;
    bool cut, has_budget;
    size_t inner_count;
    struct ct_inner_time inner[CT_CASE_INNER_MAX]; /* the largest */
    struct ct_worst_case *shorter;                 /* in a list of the worst */
    struct ct_worst_case *next_waiting, **waiting_link;
};

/* Why a budget was missed. Off the CPU counts only if the span would otherwise have met it. */
enum ct_miss_cause {
    CT_MISS_UNKNOWN,
    CT_MISS_RUNNING,
    CT_MISS_PREEMPTED,
    CT_MISS_BLOCKED,
    CT_MISS_CAUSE_COUNT
};

struct ct_span_stats {
    uint64_t self;
    uint64_t worst_threshold; /* the least duration that gets into `worst` */
    struct ct_series *loop;   /* the latest that it began a period of */
    size_t part;              /* scratch space of blame.c */
    uint64_t cut;             /* these are in none of the other figures, but for misses */
    uint64_t budgeted, budget, misses, misses_by[CT_MISS_CAUSE_COUNT];
    struct ct_worst_case *worst, *worst_miss, *longest_cut;
    bool outermost, in_loop; /* set at the end: it repeats at the top; on a thread with a loop */
};

struct ct_loop_stats {
    uint64_t last, epoch;  /* when this period began, if in its track's present epoch */
    uint64_t first_period; /* deviations are summed from here, to keep them precise */
    double squares;
    struct ct_series *span, *parent; /* both NULL for a loop of frames */
    bool repeats_at_top, regular;    /* set at the end: it repeats at the top; like clockwork */
};

struct ct_flow_stats {
    uint64_t unfinished, first_unfinished_at;
    uint64_t unmatched; /* ends with no begin */
    uint64_t max_id;
};

/* A long double holds every 64-bit integer and every double exactly, on both architectures. */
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
    uint64_t nans, first_nan_at; /* these are in none of the other figures */
};

struct ct_series {
    /* Durations, periods or latencies. Counters, instants and drops use only the count. */
    struct ct_histogram values;
    uint64_t scope;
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
    uint32_t number;                         /* among its subject's, in order of appearance */
    enum ct_series_type type;
    size_t length;
    char name[]; /* with a NUL after it, and perhaps inside */
};

#endif
