/* Keeps each track's spans balanced, whatever was lost, muted, forgotten or ended twice. */
#pragma once

#include "collect/drain_state.h"
#include "record/gap.h"
#include "stream/span_stack.h"

/* The flags of an open span. The low two bits are those of enum ct_ended_by: what may end it. */
enum ct_span_flag {
    CT_SPAN_HIDDEN = 1 << 2,    /* a placeholder for a span that is not in the trace */
    CT_SPAN_LOST = 1 << 3,      /* hidden, and counted as dropped */
    CT_SPAN_HAS_VALUE = 1 << 4, /* a budget or a run-time name, so its end takes more work */
};

static inline unsigned ct_placeholder(bool lost)
{
    return CT_SPAN_HIDDEN | (lost ? CT_SPAN_LOST : 0);
}

/* The flags of every span that the program has open on a track, placeholders included. */
struct ct_span_stack {
    CT_SPAN_STACK(uint8_t);
    size_t too_deep; /* spans in a row that were dropped for lying beyond CT_DEPTH_MAX */
};

/* Gives a track its stack. False if memory is short. */
bool ct_spans_add_track(struct ct_drain *drain, uint32_t track);
void ct_spans_free(struct ct_drain *drain);

/* `begin` comes from ct_ring_reader_event(). Returns whether the span is in the trace. */
bool ct_span_begin(struct ct_drain *drain, struct ct_ring_reader *reader, struct ct_event *begin,
                   unsigned flags);

/*
 * CT_BY_HAND ends the innermost span, unless that is a scope. CT_BY_SCOPE ends the innermost scope,
 * and cuts the spans begun by hand inside it.
 */
void ct_span_end(struct ct_drain *drain, struct ct_ring_reader *reader, unsigned ended_by,
                 uint64_t time);

/* Ends the innermost span and begins another. `flags` is 0 or ct_placeholder(). */
void ct_span_next(struct ct_drain *drain, struct ct_ring_reader *reader, struct ct_event *begin,
                  unsigned flags);

void ct_span_argument(struct ct_drain *drain, struct ct_ring_reader *reader,
                      struct ct_event *argument);

/* Cuts the spans whose ends are in the gap, and pushes placeholders for the begins in it. */
void ct_spans_apply_gap(struct ct_drain *drain, uint32_t track, const struct ct_ring_gap *gap,
                        uint64_t time);

/* Cuts all but the outermost `keep` spans. The second also counts them as CT_SPAN_NEVER_ENDED. */
void ct_spans_cut(struct ct_drain *drain, uint32_t track, size_t keep, uint64_t time);
void ct_spans_cut_never_ended(struct ct_drain *drain, uint32_t track, size_t keep, uint64_t time);

/* At the end of a window, when spans may rightly be open: counts only those that look leaked. */
void ct_spans_count_leaks(struct ct_drain *drain, uint32_t track);
