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

/* Puts a span that was just popped off `track` in the place of `*kept`, which may be NULL. */
void ct_worst_case_replace(struct ct_worst_case **kept, struct ct_analysis_track *track,
                           const struct ct_open_span *span, const struct ct_event *end);

/*
 * Each adds to a series' `worst`, whose threshold the duration must reach. A full list loses its
 * shortest. The second returns the new case, and takes `hops` over.
 */
void ct_worst_list_add_span(const struct ct_analysis *analysis, struct ct_analysis_track *track,
                            const struct ct_open_span *span, const struct ct_event *end);
struct ct_worst_case *ct_worst_list_add(const struct ct_analysis *analysis,
                                        struct ct_series *series, struct ct_worst_case added);

/* Adds the thread's time off the CPU to the case: what has come, and what is still to come. */
void ct_worst_case_charge_off_cpu(struct ct_worst_case *worst, struct ct_analysed_thread *thread);

/*
 * The cases to show for a series, longest first. For a span: its longest whole spans, its worst
 * miss, and a cut span if that was longer than every whole one. A worst miss with a release comes
 * first. Returns how many, at most `limit`.
 */
size_t ct_worst_cases_of(const struct ct_series *series, const struct ct_worst_case **cases,
                         size_t limit);
