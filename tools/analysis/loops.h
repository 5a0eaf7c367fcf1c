/*
 * Finds loops and measures their periods: from one frame to the next, and from one outermost span
 * to the next of the same name.
 */
#pragma once

#include "analysis/tracks.h"

/* A span that ends fewer times than this, such as main(), leaves its children outermost. */
#define CT_FEW_SPANS 8

/* Counts the frame `analysed->event`, and fills in the `series` and `start` of `analysed`. */
void ct_loop_add_frame(struct ct_analysis *analysis, struct ct_analysis_track *track,
                       struct ct_analysed_event *analysed);

/* Counts the begin of a span that may be outermost. Call it before the span is pushed. */
void ct_loop_add_begin(struct ct_analysis *analysis, struct ct_analysis_track *track,
                       const struct ct_event *begin, struct ct_series *span);

/* For CT_ARG_WAKE. A span with a release makes a loop, wherever it is and however irregular. */
void ct_loop_add_wake(struct ct_analysis *analysis, struct ct_analysis_track *track,
                      const struct ct_event *event);

/* After the last event: decides which of the candidates are loops. */
void ct_loops_classify(struct ct_analysis *analysis);

/* The standard deviation of a loop's period. */
uint64_t ct_loop_jitter(const struct ct_series *loop);
