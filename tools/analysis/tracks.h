/* What the analysis keeps for each live track: its open spans, and its thread. */
#pragma once

#include "analysis/analysis.h"
#include "stream/span_stack.h"

#define CT_HAS_SCHED_STATS (1U << 8) /* a flag of an open span, above those of enum ct_flag */

struct ct_open_span {
    struct ct_series *series;
    uint64_t start;
    uint64_t child_time;         /* the total duration of its children so far */
    uint64_t budget;             /* valid with CT_BUDGET */
    uint32_t flags;              /* of its begin; an overrun may add to them */
    uint32_t first_inner;        /* the track's `inner` entries from here on lie inside it */
    struct ct_sched_stats sched; /* valid with CT_HAS_SCHED_STATS */
};

struct ct_analysis_track {
    CT_SPAN_STACK(struct ct_open_span);
    struct ct_inner_time *inner; /* a log of the spans that ended inside those still open */
    size_t inner_count, inner_capacity;
    struct ct_analysed_thread *thread; /* NULL unless the track is live */
    uint64_t scope;                    /* of its spans' series */
    uint64_t epoch; /* unique, and renewed at each drop. No period may reach across epochs */
    bool is_sched_lane;
    struct ct_analysed_thread *owner; /* of a scheduler lane, once known */
};

/* The live track of that number, or NULL. */
CT_INLINE struct ct_analysis_track *ct_analysis_track(const struct ct_analysis *analysis,
                                                      uint32_t number)
{
    return number < analysis->track_capacity && analysis->tracks[number].thread
               ? &analysis->tracks[number]
               : NULL;
}

CT_INLINE bool ct_span_is_cut(const struct ct_open_span *span, const struct ct_event *end)
{
    return (span->flags | end->flags) & CT_CUT;
}

/* For CT_TRACK and CT_TRACK_END. */
void ct_track_declare(struct ct_analysis *analysis, const struct ct_event *event);
void ct_track_retire(struct ct_analysis *analysis, uint32_t number);

/* The thread whose time off the CPU the lane shows. If that is unknown, the lane itself. */
struct ct_analysed_thread *ct_sched_lane_owner(struct ct_analysis *analysis,
                                               struct ct_analysis_track *lane,
                                               const struct ct_event *event);

/* Frees the analysis's tracks and threads. */
void ct_tracks_free(struct ct_analysis *analysis);
