/* Measures the latency of flows, from the begin to each end, and counts those that have none. */
#pragma once

#include "analysis/tracks.h"

void ct_flows_init(struct ct_analysis *analysis);
void ct_flows_free(struct ct_analysis *analysis); /* before the series are freed */

/* Counts the marker `analysed->event`, and fills in what `analysed` has for markers. */
void ct_flows_add_marker(struct ct_analysis *analysis, struct ct_analysis_track *track,
                         struct ct_analysed_event *analysed);

/* At the end: counts the flows in flight as unfinished, and a gap for each limit that was hit. */
void ct_flows_finish(struct ct_analysis *analysis);
