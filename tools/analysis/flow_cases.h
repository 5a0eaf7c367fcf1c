/*
 * Keeps a series' slowest flows, and splits each of their hops into work and waiting.
 *
 * A stage is the innermost span around a marker, if that began after the flow's marker before. A
 * flow is worked on from a stage's begin to its marker, and after a step also until the stage ends.
 */
#pragma once

#include "analysis/flow_history.h"
#include "analysis/tracks.h"

/* For a span with CT_HAS_FLOW_STEP that was just popped off `track`. */
void ct_stage_ends_add(struct ct_stage_ends *ends, const struct ct_analysis_track *track,
                       const struct ct_open_span *span, uint64_t time);

/* For an end whose latency reaches the series' threshold. It is not yet in the flow's history. */
void ct_flow_case_add(struct ct_analysis *analysis, const struct ct_flow *flow,
                      const struct ct_flow_marker *end, uint64_t latency);
