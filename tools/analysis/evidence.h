/*
 * Reads a trace's evidence (stream/evidence.h) and its spans with deadlines, and passes them to an
 * explainer. That slows the analysis, so it starts only when the trace first has something for it.
 */
#pragma once

#include "analysis/tracks.h"

/* What the name or the category of a site means here. */
enum ct_site_role {
    CT_ROLE_NOT_LOOKED_UP,
    CT_ROLE_NONE,
    /* Spans. */
    CT_ROLE_LOOP,
    CT_ROLE_LOCK,
    CT_ROLE_ALLOCATION,
    CT_ROLE_CALL,
    CT_ROLE_SLEEP,
    /* Arguments. */
    CT_ROLE_WAKE,
    CT_ROLE_RUNNABLE,
    CT_ROLE_WATCHED,
    CT_ROLE_UNAVAILABLE,
    CT_ROLE_PREEMPTED_BY,
    CT_ROLE_PREEMPTED_BY_PID,
    CT_ROLE_STACK,
    CT_ROLE_BYTES,
    CT_ROLE_ADDRESS,
    CT_ROLE_HOLDER,
    CT_ROLE_HOLDER_TID,
    CT_ROLE_HOLDER_CALL,
    CT_ROLE_HOLDER_STACK,
    CT_ROLE_HOLDER_PREEMPTED,
    CT_ROLE_INVERSION,
    CT_ROLE_COUNT
};

enum ct_site_role ct_site_role(struct ct_analysis *analysis, uint32_t site);

static inline bool ct_is_wrapped_call(enum ct_site_role role)
{
    return role >= CT_ROLE_LOCK && role <= CT_ROLE_SLEEP;
}

/* Does nothing if it has started. The other calls but the next are only for after that. */
void ct_evidence_start(struct ct_analysis *analysis);

/* For a CT_ARG of the track's innermost span. */
void ct_evidence_add_argument(struct ct_analysis *analysis, struct ct_analysis_track *track,
                              const struct ct_event *event, enum ct_site_role role);

/* Before a span is pushed, and after one is popped. The track is no scheduler lane. */
void ct_evidence_begin_span(struct ct_analysis *analysis, struct ct_analysis_track *track,
                            const struct ct_event *begin);
void ct_evidence_end_span(struct ct_analysis *analysis, struct ct_analysis_track *track,
                          const struct ct_open_span *span, const struct ct_event *end);

/* For a span with a budget: one that has ended, or the track's `missing` tick. */
void ct_evidence_add_tick(struct ct_analysis *analysis, struct ct_analysis_track *track,
                          const struct ct_open_span *span, const struct ct_event *end);

/* For a scheduler lane: a span that has ended on it, and an event with CT_EVIDENCE. */
void ct_evidence_add_off_cpu(struct ct_analysis *analysis, struct ct_analysis_track *lane,
                             const struct ct_analysed_thread *owner,
                             struct ct_off_cpu_interval interval);
void ct_evidence_add_instant(struct ct_analysis *analysis, const struct ct_analysed_thread *owner,
                             const struct ct_event *event);

/* For a CT_PROGRESS. */
void ct_evidence_advance(struct ct_analysis *analysis, uint64_t time);
