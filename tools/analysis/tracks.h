/* Private to the analysis: what it knows of each live track, and how its files call each other. */
#ifndef CT_ANALYSIS_TRACKS_H
#define CT_ANALYSIS_TRACKS_H

#include "analysis/analysis.h"

#define CT_HAS_SCHED_STATS (1U << 8) /* beside the flags of an open span's begin */

/* What is inside a span that ends fewer times than this may be a loop's outermost. */
#define CT_FEW_SPANS 8

struct ct_open_span {
    struct ct_series *series;
    uint64_t start;
    uint64_t child_time; /* the time of its children so far */
    uint64_t budget;     /* with CT_BUDGET */
    uint32_t flags;
    uint32_t first_inner;        /* the parts from here on are inside it */
    struct ct_sched_stats sched; /* with CT_HAS_SCHED_STATS */
};

struct ct_analysis_track {
    struct ct_open_span *open;
    size_t depth, capacity;
    struct ct_inner_time *inner; /* a log of the spans that ended inside those still open */
    size_t inner_count, inner_capacity;
    struct ct_analysed_thread *thread; /* NULL unless the track is live */
    uint64_t scope;                    /* of its spans' series */
    uint64_t epoch;                    /* changes wherever the track's events have a hole */
    bool is_sched_lane;                /* it is a scheduler lane */
    struct ct_analysed_thread *owner;  /* of that lane, once known */
};

/* places.c */
void ct_track_declare(struct ct_analysis *analysis, const struct ct_event *event);
void ct_track_retire(struct ct_analysis_track *track);
struct ct_analysed_thread *ct_sched_lane_owner(struct ct_analysis *analysis,
                                               struct ct_analysis_track *lane,
                                               const struct ct_event *event);

/* blame.c. Each is false if memory is short. */
bool ct_inner_log_make_room(struct ct_analysis_track *track);
bool ct_off_cpu_add(struct ct_analysed_thread *thread, struct ct_off_cpu_interval interval);

/* Puts the span that just left the track's stack in a list of the `limit` longest. */
bool ct_worst_case_add(struct ct_worst_case **list, size_t limit, struct ct_analysis_track *track,
                       uint64_t end, bool cut);

/* loops.c */
void ct_loop_add_frame(struct ct_analysis *analysis, struct ct_analysis_track *track,
                       const struct ct_event *event, struct ct_analysed_event *analysed);
void ct_loop_add_begin(struct ct_analysis *analysis, struct ct_analysis_track *track,
                       const struct ct_event *begin, struct ct_series *span);
void ct_loops_classify(struct ct_analysis *analysis);

/* moments.c: every event on a live track that is not a span's begin or end. */
void ct_count_point_event(struct ct_analysis *analysis, struct ct_analysis_track *track,
                          const struct ct_event *event);
void ct_count_unfinished_flow(const struct ct_flow *flow, void *analysis);

/* Passes on whether something could be stored, and remembers if not. */
CT_INLINE bool ct_check_memory(struct ct_analysis *analysis, bool stored)
{
    if (CT_UNLIKELY(!stored))
        analysis->short_of_memory = true;
    return stored;
}

#endif
