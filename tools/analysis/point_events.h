/* Counts the events that have no duration: counters, instants, flow markers, logs and so on. */
#pragma once

#include "analysis/tracks.h"

/* Takes any event but a begin, an end, and those that are CT_STRUCTURAL. */
void ct_count_point_event(struct ct_analysis *analysis, struct ct_analysis_track *track,
                          const struct ct_event *event);
