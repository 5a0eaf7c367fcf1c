/* A sink that works out a trace's figures in one pass, and in memory that does not grow with it. */
#ifndef CT_ANALYSIS_ANALYSIS_H
#define CT_ANALYSIS_ANALYSIS_H

#include "analysis/series_map.h"
#include "input/input.h"
#include "stream/flow_matcher.h"
#include "stream/sink.h"

enum ct_grouping {
    CT_BY_NAME,
    CT_BY_PROCESS,
    CT_BY_THREAD,
};

/* A span, a gap or a moment, once understood. A span's begin is shown only as a loop's period. */
struct ct_analysed_event {
    const struct ct_event *event;            /* for a span or a gap, its end */
    const struct ct_series *series;          /* if it is counted in one */
    const struct ct_analysed_thread *thread; /* for a gap, the thread that was off the CPU */
    uint64_t start; /* for a frame, the one before, if known; for a flow, its begin */
    uint64_t flow;  /* the serial of a marker's flow, or 0 */
    uint64_t budget;
    size_t depth;
    bool cut;
};

struct ct_analysis_options {
    enum ct_grouping grouping;       /* of spans */
    unsigned extra_cases;            /* how many of each span's worst to keep, after the first */
    const struct ct_strview *pinned; /* names that never go into CT_OTHER_NAMES */
    size_t pinned_count;
    void (*on_event)(const struct ct_analysed_event *analysed, void *context);
    void *context;
};

struct ct_analysis {
    struct ct_sink sink; /* closing it frees the analysis */
    struct ct_analysis_options options;
    struct ct_series_map series[CT_SERIES_TYPE_COUNT];
    uint64_t start, end; /* of what was read */
    uint64_t origin;     /* people are shown times from here; at first the same as `start` */
    uint64_t events;
    struct ct_loss lost;
    uint64_t logs[CT_LEVEL_COUNT], first_log_at[CT_LEVEL_COUNT];
    struct ct_analysed_thread **threads;
    size_t thread_count;
    bool several_processes;
    /* The rest is private. */
    bool started, short_of_memory;
    uint64_t epochs;
    struct ct_analysis_track *tracks;
    size_t track_capacity, thread_capacity;
    struct ct_hash_table threads_by_id;
    struct ct_flow_matcher flows;
};

/* NULL if memory is short. The figures are complete after each stop, and cover all windows so far.
 */
struct ct_analysis *ct_analysis_new(const struct ct_analysis_options *options);
void ct_analysis_free(struct ct_analysis *analysis);

/* Both analyse a stored trace. On failure they leave `*analysis` alone. */
int ct_analyse(struct ct_analysis **analysis, struct ct_input *input,
               const struct ct_analysis_options *options, struct ct_error *error);
int ct_analyse_file(struct ct_analysis **analysis, const char *path,
                    const struct ct_interval *interval, const struct ct_analysis_options *options,
                    struct ct_error *error);

/* The standard deviation of a loop's period. */
uint64_t ct_loop_jitter(const struct ct_series *loop);

/*
 * A span at its worst, longest first: among its longest, its worst miss, and a cut one that was
 * longer than all that are whole. Returns how many.
 */
size_t ct_worst_cases_of(const struct ct_series *span, const struct ct_worst_case **cases,
                         size_t limit);

/* The spans that a reader would ask about first, such as a loop's tick. Returns how many. */
size_t ct_key_spans(const struct ct_analysis *analysis, const struct ct_series **spans,
                    size_t limit);

#endif
