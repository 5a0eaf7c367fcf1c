/* What the analysis keeps for each live track: its open spans, and its thread. */
#pragma once

#include "analysis/analysis.h"
#include "stream/span_stack.h"

/* The flags of an open span, above those of enum ct_flag. */
enum ct_open_span_flag {
    CT_HAS_SCHED_STATS = 1 << 8,
    CT_HAS_OVERRUN = 1 << 9,
    CT_HAS_NO_MARKER = 1 << 10, /* a tick that `run` has found, which lasts until the next sleep */
    CT_NEVER_BEGAN = 1 << 11,
    CT_HAS_FLOW_STEP = 1 << 12,
};

#define CT_WAKE_MAX (INT64_MAX / 4) /* so that sums of it and of times do not overflow */

struct ct_open_span {
    struct ct_series *series;
    uint64_t start;
    uint64_t child_time;         /* the total duration of its children so far */
    uint64_t budget;             /* valid with CT_BUDGET */
    uint32_t flags;              /* of its begin; an overrun may add to them */
    uint32_t first_inner;        /* the track's `inner` entries from here on lie inside it */
    struct ct_sched_stats sched; /* valid with CT_HAS_SCHED_STATS */
    /* These are valid with CT_BUDGET. See the arguments of stream/evidence.h. */
    int64_t wake;
    uint64_t runnable;
    struct ct_preemptor preemptor;
};

struct ct_analysis_track {
    CT_SPAN_STACK(struct ct_open_span);
    struct ct_inner_time *inner; /* a log of the spans that ended inside those still open */
    size_t inner_count, inner_capacity;
    struct ct_analysed_thread *thread; /* NULL unless the track is live */
    uint64_t scope;                    /* of its spans' series */
    uint64_t epoch;    /* unique, and renewed at each drop. No period may reach across epochs */
    uint64_t last_end; /* of any span */
    bool is_sched_lane;
    struct ct_analysed_thread *owner; /* of a lane that shows one thread, once known */
    struct ct_open_span missing;      /* a tick that has not started, unless its flags are 0 */
    /* The rest belongs to evidence.c. */
    uint64_t last_edge;          /* its last begin or end, but for those of wrapped calls */
    struct ct_wrapped_call call; /* the one that is open, unless its cause is 0 */
    size_t call_depth;
    struct ct_preemptor preemptor; /* of a scheduler lane's open span */
    bool has_watched;
    unsigned watched, unavailable; /* as its latest span with a budget had them */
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

/* With no marker to end it, a loop's last tick takes in whatever follows the loop. */
static inline bool ct_span_is_after_loop(const struct ct_open_span *span,
                                         const struct ct_event *end)
{
    return (span->flags & (CT_HAS_NO_MARKER | CT_HAS_OVERRUN)) == CT_HAS_NO_MARKER &&
           (end->flags & CT_CUT);
}

/* For a span with a budget: the time from its release, or else from its begin. */
static inline uint64_t ct_span_elapsed(const struct ct_open_span *span, const struct ct_event *end)
{
    const uint64_t duration = ct_span_is_after_loop(span, end) ? 0 : end->time - span->start;

    return span->wake < 0 ? duration - CT_MIN((uint64_t)-span->wake, duration)
                          : duration + (uint64_t)span->wake;
}

/* A budget of 0 was spent before the span began, so any duration misses it. */
static inline bool ct_span_is_miss(const struct ct_open_span *span, const struct ct_event *end)
{
    return ct_span_elapsed(span, end) > span->budget || span->budget == 0;
}

/* For CT_TRACK and CT_TRACK_END. */
void ct_track_declare(struct ct_analysis *analysis, const struct ct_event *event);
void ct_track_retire(struct ct_analysis *analysis, uint32_t number);

/* The thread whose time off the CPU, or whose ticks, a lane shows. If unknown, the track's own. */
struct ct_analysed_thread *ct_lane_owner(struct ct_analysis *analysis,
                                         struct ct_analysis_track *lane,
                                         const struct ct_event *event);

/* Frees the analysis's tracks and threads. */
void ct_tracks_free(struct ct_analysis *analysis);
