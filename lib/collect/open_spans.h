/*
 * The spans that the program has open on one track, and which of them an end belongs to.
 *
 * Usually that is the innermost. But longjmp skips the end of a scope, and a coroutine may end one
 * at any later time. So a scope's end carries its id, and each begin and end the stack pointer of
 * its function, in a caller word. The stack grows down. So a span whose stack pointer is above the
 * present marker's, or "further out", belongs to a caller and is still running. A scope whose stack
 * pointer is below it has been "left behind": its function has been unwound or suspended.
 */
#pragma once

#include "record/record_types.h"
#include "stream/span_stack.h"

#define CT_BY_EITHER (CT_BY_SCOPE | CT_BY_HAND)

/* This many spans that were never ended, on top of each other, are taken for a leak. */
#define CT_LEAK_RUN 240

/* From this depth on, ct_span_begin() looks for a pile of scopes that will never end. */
#define CT_LEAK_CHECK_DEPTH (CT_DEPTH_MAX / 2)

/* The flags of an open span. The low two bits are those of enum ct_ended_by: what may end it. */
enum ct_span_flag {
    CT_SPAN_HIDDEN = 1 << 2,    /* a placeholder for a span that is not in the trace */
    CT_SPAN_LOST = 1 << 3,      /* hidden, and counted as dropped */
    CT_SPAN_HAS_VALUE = 1 << 4, /* a budget, a run-time name or evidence: its end takes more work */
    CT_SPAN_HAS_ENDED = 1 << 5, /* a scope that is cut as soon as the spans above it have ended */
};

struct ct_open_span {
    uint64_t caller; /* the caller word of its begin, which orders as stack pointers do; or 0 */
    uint32_t id;     /* what a scope's end carries; 0 with no caller word */
    uint32_t site;
    uint8_t flags;
};

/* Placeholders included. */
struct ct_span_stack {
    CT_SPAN_STACK(struct ct_open_span);
    size_t ended;    /* how many have CT_SPAN_HAS_ENDED */
    size_t too_deep; /* spans in a row that were dropped for lying beyond CT_DEPTH_MAX */
};

/* The `id` of the span with that begin. `moved_by` is its ring's. */
CT_INLINE uint32_t ct_scope_id(const uint64_t *begin, uint64_t caller, uint32_t moved_by)
{
    return caller ? cactus_trace_scope_id_(begin, begin[1]) - moved_by : 0;
}

static inline bool ct_is_scope(const struct ct_open_span *span)
{
    return (span->flags & CT_BY_EITHER) == CT_BY_SCOPE;
}

/*
 * The depth without the scopes on top that a marker with this caller word has left behind. Those of
 * `function` stay, unless it is NULL: a coroutine may be resumed further out than it began.
 */
size_t ct_depth_at_caller(const struct ct_span_stack *stack, uint64_t caller, const char *function);

/*
 * The depth of the scope that an end belongs to, or 0 if that is not open here. `same_stack` is
 * false if the track's markers may come from several threads' stacks.
 */
size_t ct_depth_of_ended_scope(const struct ct_span_stack *stack, uint64_t end_caller,
                               bool same_stack);

/* Whether any span that began after the scope at `depth` is still running when that scope ends. */
bool ct_has_running_span_above(const struct ct_span_stack *stack, size_t depth,
                               uint64_t end_caller);

/*
 * Scopes pile up if each round leaves one behind, and no scope around them ends. Gives the depth
 * below such a pile, as seen from the new scope `next`; with no pile, the present depth.
 */
size_t ct_depth_below_pile(const struct ct_span_stack *stack, const struct ct_open_span *next);
