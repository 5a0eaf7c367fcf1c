/*
 * Keeps a series' longest spans, each with where its time went: to which inner spans, and to the
 * scheduler. Only a span's end shows whether it is a worst case, so the evidence is kept for all
 * spans: the inner spans in a log for each track, and the intervals off the CPU for each thread.
 */
#pragma once

#include "analysis/tracks.h"

/* Makes room in the track's `inner`. */
void ct_inner_log_make_room(struct ct_analysis_track *track);

/* Charges the interval to the worst cases that it overlaps, and keeps it for later ones. */
void ct_off_cpu_add(struct ct_analysed_thread *thread, struct ct_off_cpu_interval interval);

/* Adds a span that was just popped off `track`. A list of `limit` cases loses its shortest. */
void ct_worst_case_add(struct ct_worst_case **list, size_t limit, struct ct_analysis_track *track,
                       const struct ct_open_span *span, const struct ct_event *end);

/*
 * The cases to show for a span, longest first: its longest whole spans, its worst miss, and a cut
 * span if that was longer than every whole one. A worst miss with a release comes first. Returns
 * how many, at most `limit`.
 */
size_t ct_worst_cases_of(const struct ct_series *span, const struct ct_worst_case **cases,
                         size_t limit);
