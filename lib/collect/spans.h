/* Keeps each track's spans balanced, whatever was lost, muted, forgotten or ended twice. */
#pragma once

#include "collect/drain_state.h"
#include "collect/open_spans.h"
#include "record/ring_gap.h"

static inline unsigned ct_placeholder(bool lost)
{
    return CT_SPAN_HIDDEN | (lost ? CT_SPAN_LOST : 0);
}

/* Gives a track its stack. False if memory is short. */
bool ct_spans_add_track(struct ct_drain *drain, uint32_t track);
void ct_spans_free(struct ct_drain *drain);

/* `begin` comes from ct_ring_reader_event(). Returns whether the span is in the trace. */
bool ct_span_begin(struct ct_drain *drain, struct ct_ring_reader *reader, struct ct_event *begin,
                   struct ct_open_span span);

/*
 * Here and below, `caller` is the word before the record, or 0. This ends the innermost span,
 * unless that is a scope which is still running.
 */
void ct_span_end_by_hand(struct ct_drain *drain, struct ct_ring_reader *reader, uint64_t caller,
                         uint64_t time);

/*
 * Ends the scope that `caller` names, and cuts the spans above it. If one of those is still
 * running, it stays whole instead, and the scope is cut after it.
 */
void ct_span_end_scope(struct ct_drain *drain, struct ct_ring_reader *reader, uint64_t caller,
                       uint64_t time);

/* Ends the innermost span and begins another. `flags` is 0 or ct_placeholder(). */
void ct_span_next(struct ct_drain *drain, struct ct_ring_reader *reader, struct ct_event *begin,
                  uint64_t caller, unsigned flags);

void ct_span_argument(struct ct_drain *drain, struct ct_ring_reader *reader,
                      struct ct_event *argument);

/* For the span that has just begun. */
void ct_span_set_release(struct ct_drain *drain, struct ct_ring_reader *reader, uint64_t release);

/* Cuts the spans whose ends are in the gap, and pushes placeholders for the begins in it. */
void ct_spans_apply_gap(struct ct_drain *drain, uint32_t track, const struct ct_ring_gap *gap,
                        uint64_t time);

/* Cuts all but the outermost `keep` spans. The second also counts them as misuse. */
void ct_spans_cut(struct ct_drain *drain, uint32_t track, size_t keep, uint64_t time);
void ct_spans_cut_never_ended(struct ct_drain *drain, uint32_t track, size_t keep, uint64_t time);

/* At the end of a window, when spans may rightly be open: counts only those that look leaked. */
void ct_spans_count_leaks(struct ct_drain *drain, uint32_t track);
