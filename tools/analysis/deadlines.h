/* Counts the misses of spans with a budget, and the wake-up latency of those with a release. */
#pragma once

#include "analysis/tracks.h"

/* For a begin with CT_BUDGET, once its span has been pushed. */
void ct_deadline_begin(struct ct_analysis *analysis, struct ct_analysis_track *track,
                       const struct ct_event *begin);

/* For the innermost span's CT_ARG_WAKE. */
void ct_deadline_set_wake(struct ct_analysis *analysis, struct ct_analysis_track *track,
                          const struct ct_event *event);

/* For a CT_OVERRUN. */
void ct_deadline_overrun(struct ct_analysis *analysis, struct ct_analysis_track *track,
                         const struct ct_event *event);

/* For a span with CT_BUDGET, once it has been popped. */
void ct_deadline_end(struct ct_analysis *analysis, struct ct_analysis_track *track,
                     const struct ct_open_span *span, const struct ct_event *end);

/* Counts the tick that the track was still waiting for at that time, if there is one. */
void ct_deadline_count_missing(struct ct_analysis *analysis, struct ct_analysis_track *track,
                               uint64_t time);
