#include "collect/spans.h"

#include "collect/budgets.h"

/* This many spans begun by hand, one inside the other, are taken for a missing end in a loop. */
#define LEAK_DEPTH 240

#define BY_EITHER (CT_BY_SCOPE | CT_BY_HAND)

bool ct_spans_add_track(struct ct_drain *drain, uint32_t track)
{
    return CT_RESERVE(drain->stacks, drain->stack_count, track + 1);
}

void ct_spans_free(struct ct_drain *drain)
{
    for (size_t i = 0; i < drain->stack_count; i++)
        CT_SPAN_STACK_FREE(drain->stacks[i]);
    ct_free(drain->stacks);
}

/* 0 if no span is open. */
static unsigned innermost_flags(const struct ct_span_stack *stack)
{
    return stack->depth ? stack->open[stack->depth - 1] : 0;
}

/* How many spans are left after closing those inside the innermost scope; 0 if there is none. */
static size_t innermost_scope(const struct ct_span_stack *stack, size_t limit)
{
    size_t depth = stack->depth;

    while (depth > limit && !(stack->open[depth - 1] & CT_BY_SCOPE))
        depth--;
    return depth;
}

/* Ends the innermost span, and returns the time that its end was given. */
static uint64_t pop(struct ct_drain *drain, struct ct_ring_reader *reader, uint64_t time)
{
    struct ct_event end = ct_ring_reader_event(drain, reader, CT_END, time);
    unsigned flags = *CT_SPAN_POP(drain->stacks[reader->track]);

    if (flags & CT_SPAN_HIDDEN)
        return end.time;
    if (flags & CT_SPAN_HAS_VALUE) {
        ct_budget_check_end(drain, reader, end.time);
        end = ct_ring_reader_event(drain, reader, CT_END, time); /* after any overrun */
    }
    ct_stream_builder_put(&drain->builder, &end);
    return end.time;
}

void ct_spans_cut(struct ct_drain *drain, uint32_t track, size_t keep, uint64_t time)
{
    struct ct_span_stack *stack = &drain->stacks[track];

    while (stack->depth > keep)
        if (!(*CT_SPAN_POP(*stack) & CT_SPAN_HIDDEN))
            ct_stream_builder_cut(&drain->builder, track, time);
}

void ct_spans_cut_never_ended(struct ct_drain *drain, uint32_t track, size_t keep, uint64_t time)
{
    drain->misuse[CT_SPAN_NEVER_ENDED] += drain->stacks[track].depth - keep;
    ct_spans_cut(drain, track, keep, time);
}

/* False if memory is short. */
static bool push(struct ct_drain *drain, uint32_t track, unsigned flags, uint64_t time)
{
    struct ct_span_stack *stack = &drain->stacks[track];

    /* Viewers drop what lies too deep, so the spans that follow would be lost to them. */
    if (stack->depth >= LEAK_DEPTH) {
        size_t limit = stack->depth - LEAK_DEPTH;

        if (innermost_scope(stack, limit) == limit)
            ct_spans_cut_never_ended(drain, track, limit, time);
    }

    uint8_t *entry = CT_SPAN_PUSH_UP_TO(*stack, SIZE_MAX);

    if (entry)
        *entry = (uint8_t)flags;
    return entry != NULL;
}

bool ct_span_begin(struct ct_drain *drain, struct ct_ring_reader *reader, struct ct_event *begin,
                   unsigned flags)
{
    struct ct_span_stack *stack = &drain->stacks[reader->track];
    uint64_t last = ct_track_of(drain, reader->track)->time;

    if (!push(drain, reader->track, flags, begin->time)) {
        reader->unreported.spans += !(flags & CT_SPAN_HIDDEN);
        return false;
    }
    if (flags & CT_SPAN_HIDDEN)
        return false;
    if (last != ct_track_of(drain, reader->track)->time)
        begin->time = ct_track_of(drain, reader->track)->time + 1;
    if (!ct_drain_put(drain, begin)) {
        stack->open[stack->depth - 1] |= CT_SPAN_HIDDEN | CT_SPAN_LOST;
        reader->unreported.spans++;
        return false;
    }
    if (begin->flags & CT_BUDGET)
        ct_budget_begin(drain, reader, begin);
    return true;
}

void ct_span_end(struct ct_drain *drain, struct ct_ring_reader *reader, unsigned ended_by,
                 uint64_t time)
{
    const struct ct_span_stack *stack = &drain->stacks[reader->track];

    if (innermost_flags(stack) & ended_by) {
        pop(drain, reader, time);
    } else if (ended_by == CT_BY_HAND) {
        drain->misuse[CT_END_WITHOUT_BEGIN]++;
    } else if (innermost_scope(stack, 0)) { /* if none is open, it began before the window */
        ct_spans_cut_never_ended(drain, reader->track, innermost_scope(stack, 0), time);
        pop(drain, reader, time);
    }
}

/* A phase ends as the span before it would have, or either way if there was none. */
static unsigned next_phase_ended_by(const struct ct_span_stack *stack)
{
    return stack->depth ? innermost_flags(stack) & BY_EITHER : BY_EITHER;
}

void ct_span_next(struct ct_drain *drain, struct ct_ring_reader *reader, struct ct_event *begin,
                  unsigned flags)
{
    const struct ct_span_stack *stack = &drain->stacks[reader->track];

    flags |= next_phase_ended_by(stack);
    if (stack->depth)
        begin->time = pop(drain, reader, begin->time);
    ct_span_begin(drain, reader, begin, flags);
}

void ct_span_argument(struct ct_drain *drain, struct ct_ring_reader *reader,
                      struct ct_event *argument)
{
    unsigned flags = innermost_flags(&drain->stacks[reader->track]);

    if (!flags && reader->fiber_had_loss && ct_ring_reader_is_in_fiber(reader))
        flags = CT_SPAN_LOST;
    argument->time = ct_track_of(drain, reader->track)->time;
    if (!flags)
        drain->misuse[CT_ARG_WITHOUT_SPAN]++;
    else if (flags & CT_SPAN_LOST)
        reader->unreported.events++;
    else if (!(flags & CT_SPAN_HIDDEN))
        ct_drain_put(drain, argument);
}

/* What may end the gap's begin at `index`, counted from the outermost. */
static unsigned gap_begin_ended_by(const struct ct_ring_gap *gap, uint32_t index)
{
    uint32_t with_bits = CT_MIN(gap->begins, CT_GAP_SCOPE_BITS);

    if (index < with_bits)
        return gap->scopes >> (with_bits - 1 - index) & 1 ? CT_BY_SCOPE : CT_BY_HAND;
    return BY_EITHER;
}

void ct_spans_apply_gap(struct ct_drain *drain, uint32_t track, const struct ct_ring_gap *gap,
                        uint64_t time)
{
    const struct ct_span_stack *stack = &drain->stacks[track];

    ct_spans_cut(drain, track, stack->depth - CT_MIN(gap->ends, stack->depth), time);
    if (gap->has_phase) {
        unsigned ended_by = next_phase_ended_by(stack);

        if (stack->depth)
            ct_spans_cut(drain, track, stack->depth - 1, time);
        push(drain, track, ended_by | ct_placeholder(gap->phase_was_lost), time);
    }
    for (uint32_t i = 0; i < CT_MIN(gap->begins, CT_TRACK_MAX); i++)
        push(drain, track, gap_begin_ended_by(gap, i) | ct_placeholder(gap->begins_were_lost),
             time);
}
