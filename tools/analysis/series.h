/* What an analysis finds: a series of figures for each name. Times are those of the trace, in ns.
 */
#ifndef CT_ANALYSIS_SERIES_H
#define CT_ANALYSIS_SERIES_H

#include "analysis/histogram.h"
#include "stream/event.h"

#define CT_CASE_PARTS 6
#define CT_OTHER_NAMES "(other names)"

enum ct_subject {
    CT_OF_SPAN,
    CT_OF_LOOP,    /* one for each thread */
    CT_OF_FLOW,    /* named after their begin */
    CT_OF_COUNTER, /* one for each process */
    CT_OF_INSTANT,
    CT_OF_OFF_CPU, /* "preempted" or "blocked", for each thread */
    CT_OF_DROPS,   /* one for each thread, with no name */
    CT_SUBJECT_COUNT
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
    char thread[80], process[64];
    /* For blame.c. */
    struct ct_off_cpu_interval *gaps; /* a ring of the latest */
    size_t gap_count, gap_capacity;
    struct ct_case *waiting; /* cases that a gap still to come may overlap */
};

/* The self time of all spans of one name inside another span. */
struct ct_part {
    struct ct_series *series;
    uint64_t time, count;
};

struct ct_cause {
    uint64_t preempted, blocked, page_faults;
};

/* One span that stood out, and where its time went. */
struct ct_case {
    uint64_t start, duration, self, budget;
    struct ct_cause cause;
    const struct ct_analysed_thread *place;
    bool cut, has_budget;
    size_t part_count;
    struct ct_part parts[CT_CASE_PARTS]; /* the largest */
    struct ct_case *shorter;             /* in a list of the worst */
    struct ct_case *next_waiting, **waiting_link;
};

/* Why a budget was missed. Off the CPU counts only if the span would otherwise have met it. */
enum ct_miss {
    CT_MISS_UNKNOWN,
    CT_MISS_RUNNING,
    CT_MISS_PREEMPTED,
    CT_MISS_BLOCKED,
    CT_MISS_COUNT
};

struct ct_span_figures {
    uint64_t self;
    uint64_t bar;           /* the least duration that gets into `worst` */
    struct ct_series *loop; /* the latest that it began a period of */
    size_t part;            /* scratch space of blame.c */
    uint64_t cut;           /* these are in none of the other figures, but for misses */
    uint64_t budgeted, budget, misses, misses_by[CT_MISS_COUNT];
    struct ct_case *worst, *worst_miss, *longest_cut;
    bool outermost, in_loop; /* set at the end: it repeats at the top; on a thread with a loop */
};

struct ct_loop_figures {
    uint64_t last, epoch;  /* when this period began, if in its track's present epoch */
    uint64_t first_period; /* deviations are summed from here, to keep them precise */
    double squares;
    struct ct_series *span, *parent; /* both NULL for a loop of frames */
    bool valid, regular;             /* set at the end: it repeats at the top; like clockwork */
};

struct ct_flow_figures {
    uint64_t unfinished, first_unfinished_at;
    uint64_t unmatched; /* ends with no begin */
    uint64_t max_id;
};

/* A long double holds every 64-bit integer and every double exactly, on both architectures. */
struct ct_reading {
    long double value;
    uint64_t time;
    bool real;
};

static inline struct ct_reading ct_reading_of(const struct ct_event *event)
{
    struct ct_reading reading = {.time = event->time, .real = event->flags & CT_REAL};

    if (reading.real)
        reading.value = event->value.real;
    else if (event->flags & CT_UNSIGNED)
        reading.value = event->value.id;
    else
        reading.value = event->value.integer;
    return reading;
}

struct ct_counter_figures {
    struct ct_reading min, max, last;
    long double sum;
    uint64_t nans, first_nan_at; /* these are in none of the other figures */
};

struct ct_series {
    /* Durations, periods or latencies. Counters, instants and drops use only the count. */
    struct ct_histogram values;
    uint64_t scope;
    union {
        struct ct_span_figures span;
        struct ct_loop_figures loop;
        struct ct_flow_figures flow;
        struct ct_counter_figures counter;
        struct {
            uint64_t spans, events, first_at, last_at;
        } drops;
        struct {
            uint64_t first_at;
        } instant;
    };
    const struct ct_analysed_thread *place; /* where it first appeared */
    uint32_t number;                        /* among its subject's, in order of appearance */
    enum ct_subject subject;
    size_t length;
    char name[]; /* with a NUL after it, and perhaps inside */
};

#endif
