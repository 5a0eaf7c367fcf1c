/*
 * An analysis: the statistics of a trace, gathered in one pass, in memory that does not grow with
 * the trace's length. analyse.h creates and fills one.
 */
#pragma once

#include "analysis/gap_index.h"
#include "analysis/gaps.h"
#include "analysis/series_map.h"
#include "causes/findings.h"
#include "stream/flow_matcher.h"
#include "stream/sink.h"

#define CT_THREADS_MAX 32768 /* all later threads share one more entry, of this name: */
#define CT_OTHER_THREADS "(other threads)"

enum ct_grouping {
    CT_BY_NAME,
    CT_BY_PROCESS,
    CT_BY_THREAD,
};

/*
 * An event with what the analysis knows about it. A span is reported at its CT_END. Its CT_BEGIN is
 * reported only if it starts a loop's period, and `series` is then the loop's.
 */
struct ct_analysed_event {
    const struct ct_event *event;
    const struct ct_series *series;          /* NULL if it is counted in none */
    const struct ct_analysed_thread *thread; /* on a scheduler lane, the one that was off the CPU */
    uint64_t start; /* of the span, period or flow that it ends; otherwise the event's own time */
    uint64_t flow;  /* the serial of a marker's flow, or 0 */
    uint64_t hop_start; /* of a marker in a flow: the time of the one that it follows from */
    size_t depth;
    bool cut, is_miss;
};

/* The way from one marker of a flow to a later one. */
struct ct_analysed_path {
    const struct ct_series *series;
    const char *from, *to;
    const struct ct_analysed_thread *thread; /* of the later one */
    uint64_t flow;                           /* its serial */
    uint64_t start, duration;
    bool is_hop, is_from_begin;
};

/* When the latest spans ended that had a flow's step in them; see flow_cases.h. */
struct ct_stage_ends {
    struct ct_hash_table by_start;
    uint64_t forgotten_until;
};

struct ct_analysis_options {
    enum ct_grouping grouping;       /* of spans */
    unsigned extra_cases;            /* how many worst cases each span keeps beyond the first */
    const struct ct_strview *pinned; /* names that never go into CT_OTHER_NAMES */
    size_t pinned_count;
    void (*on_event)(const struct ct_analysed_event *analysed, void *context); /* may be NULL */
    void (*on_gap)(const struct ct_found_gap *found, void *context);           /* likewise */
    void (*on_path)(const struct ct_analysed_path *path, void *context);       /* likewise */
    void *context;
    /* If set, every miss is explained, into this. If not, only those of a trace with evidence. */
    struct ct_findings *findings;
};

struct ct_last_log {
    const struct ct_analysed_thread *thread; /* NULL if there is none */
    uint64_t time;
    char text[256];
};

struct ct_analysis {
    struct ct_sink sink;
    struct ct_analysis_options options;
    struct ct_series_map series[CT_SERIES_TYPE_COUNT];
    uint64_t start, end; /* of the part that was read */
    uint64_t origin;     /* the whole trace's start, from which times for people count */
    uint64_t events;
    struct ct_loss lost;
    uint64_t logs[CT_LEVEL_COUNT], first_log_at[CT_LEVEL_COUNT];
    struct ct_last_log last_log;
    struct ct_crash *crashes; /* see crashes.h */
    uint64_t crash_count;
    struct ct_gaps gaps;
    struct ct_analysed_thread **threads; /* by their number, less 1 */
    size_t thread_count;
    bool several_processes;
    bool has_other_threads;       /* there were too many, and the later ones are counted as one */
    struct ct_findings *findings; /* NULL if no miss has been explained */
    /* The rest is private to this directory. */
    bool started;
    uint64_t last_epoch;
    struct ct_analysis_track *tracks;
    size_t track_capacity, thread_capacity;
    struct ct_hash_table threads_by_id;
    struct ct_flow_matcher flows;
    uint64_t first_eviction; /* when the first flow began that `flows` had no room for */
    uint32_t *forgotten_ids; /* see flows.c */
    uint64_t late_branches, first_late_branch;
    uint64_t flow_markers;      /* counts them */
    struct ct_hash_table paths; /* a cache of their series, by the sites of two names */
    struct ct_stage_ends stage_ends;
    struct ct_gap_index gap_index;
    struct ct_explainer *explainer; /* NULL until ct_evidence_start() */
    uint64_t advanced_to;
    uint8_t *site_roles; /* by site */
    size_t role_capacity;
};

static inline bool ct_analysis_has_drops(const struct ct_analysis *analysis)
{
    return analysis->lost.spans || analysis->lost.events;
}
