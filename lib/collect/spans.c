#include "collect/spans.h"

#include "collect/budgets.h"

/*
 * A loop that forgets its CACTUS_TRACE_END leaks a span in each round, and looks just like
 * recursion until it reaches CT_DEPTH_MAX. Deeper spans are dropped. The pile is taken for a leak,
 * and cut, if at least CT_LEAK_RUN spans on top of it were begun by hand and one of these holds:
 *  - LEAK_DROPS spans in a row have been dropped for their depth;
 *  - another is about to be, on a thread that has leaked before;
 *  - with its placeholders the stack has reached STACK_MAX, which bounds its memory.
 */
#define LEAK_DROPS CT_DEPTH_MAX
#define STACK_MAX 65536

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
    return stack->depth ? stack->open[stack->depth - 1].flags : 0;
}

/* How many spans in a row CACTUS_TRACE_END may close, counting outwards from `depth`. */
static size_t run_by_hand(const struct ct_span_stack *stack, size_t depth)
{
    size_t run = 0;

    while (run < depth && (stack->open[depth - 1 - run].flags & CT_BY_HAND))
        run++;
    return run;
}

/* Ends the innermost span, and returns the time that its end was given. */
static uint64_t pop(struct ct_drain *drain, struct ct_ring_reader *reader, uint64_t time)
{
    struct ct_event end = ct_ring_reader_event(drain, reader, CT_END, time);
    unsigned flags = CT_SPAN_POP(drain->stacks[reader->track])->flags;

    if (flags & CT_SPAN_HIDDEN)
        return end.time;
    if (flags & CT_SPAN_HAS_VALUE) {
        ct_budget_check_end(drain, reader, end.time);
        end = ct_ring_reader_event(drain, reader, CT_END, time); /* after any overrun */
    }
    ct_stream_builder_put(&drain->builder, &end);
    return end.time;
}

static void cut_innermost(struct ct_drain *drain, uint32_t track, uint64_t time)
{
    struct ct_span_stack *stack = &drain->stacks[track];
    unsigned flags = CT_SPAN_POP(*stack)->flags;

    stack->ended -= (flags & CT_SPAN_HAS_ENDED) != 0;
    if (!(flags & CT_SPAN_HIDDEN))
        ct_stream_builder_cut(&drain->builder, track, time);
}

void ct_spans_cut(struct ct_drain *drain, uint32_t track, size_t keep, uint64_t time)
{
    const struct ct_span_stack *stack = &drain->stacks[track];

    while (stack->depth > keep || (innermost_flags(stack) & CT_SPAN_HAS_ENDED))
        cut_innermost(drain, track, time);
}

void ct_spans_cut_never_ended(struct ct_drain *drain, uint32_t track, size_t keep, uint64_t time)
{
    drain->misuse[CT_SPAN_NEVER_ENDED] += drain->stacks[track].depth - keep;
    ct_spans_cut(drain, track, keep, time);
}

/* Cuts all but the outermost `keep` spans, and counts each as misuse of its sort. */
static void cut_left_behind(struct ct_drain *drain, uint32_t track, size_t keep, uint64_t time)
{
    const struct ct_span_stack *stack = &drain->stacks[track];

    for (size_t i = keep; i < stack->depth; i++)
        if (!(stack->open[i].flags & CT_SPAN_HAS_ENDED))
            drain->misuse[ct_is_scope(&stack->open[i]) ? CT_SCOPE_OUT_OF_TURN
                                                       : CT_SPAN_NEVER_ENDED]++;
    ct_spans_cut(drain, track, keep, time);
}

void ct_spans_count_leaks(struct ct_drain *drain, uint32_t track)
{
    const struct ct_span_stack *stack = &drain->stacks[track];

    for (size_t depth = stack->depth, run; depth; depth -= CT_MAX(run, 1)) {
        run = run_by_hand(stack, depth);
        if (run >= CT_LEAK_RUN)
            drain->misuse[CT_SPAN_NEVER_ENDED] += run;
    }
}

/* Cuts the spans on top of the stack if enough of them were begun by hand. */
static bool cut_leak(struct ct_drain *drain, uint32_t track, uint64_t time)
{
    const struct ct_span_stack *stack = &drain->stacks[track];
    size_t run = run_by_hand(stack, stack->depth);

    if (run >= CT_LEAK_RUN)
        ct_spans_cut_never_ended(drain, track, stack->depth - run, time);
    return run >= CT_LEAK_RUN;
}

/* False if memory is short. */
static bool push(struct ct_drain *drain, uint32_t track, struct ct_open_span span, uint64_t time)
{
    struct ct_span_stack *stack = &drain->stacks[track];

    if (stack->depth >= STACK_MAX)
        cut_leak(drain, track, time);

    struct ct_open_span *entry = CT_SPAN_PUSH_UP_TO(*stack, SIZE_MAX);

    if (entry)
        *entry = span;
    return entry != NULL;
}

bool ct_span_begin(struct ct_drain *drain, struct ct_ring_reader *reader, struct ct_event *begin,
                   struct ct_open_span span)
{
    struct ct_span_stack *stack = &drain->stacks[reader->track];
    const struct ct_track_state *track = ct_track_of(drain, reader->track);
    uint64_t last = track->time;

    if (track->depth >= CT_LEAK_CHECK_DEPTH && ct_is_scope(&span) && span.caller)
        cut_left_behind(drain, reader->track, ct_depth_below_pile(stack, &span), begin->time);
    if (track->depth >= CT_DEPTH_MAX && (stack->too_deep >= LEAK_DROPS || reader->has_leaked))
        reader->has_leaked |= cut_leak(drain, reader->track, begin->time);
    if (!push(drain, reader->track, span, begin->time)) {
        reader->unreported.spans += !(span.flags & CT_SPAN_HIDDEN);
        return false;
    }
    if (span.flags & CT_SPAN_HIDDEN)
        return false;
    if (track->time != last)
        begin->time = track->time + 1; /* after the cut */
    if (!ct_drain_put(drain, begin)) {
        stack->open[stack->depth - 1].flags |= CT_SPAN_HIDDEN | CT_SPAN_LOST;
        stack->too_deep++;
        reader->unreported.spans++;
        return false;
    }
    stack->too_deep = 0;
    if (begin->flags & CT_BUDGET)
        ct_budget_begin(drain, reader, begin);
    return true;
}

/* Ends the span at `depth`, and cuts those above it. */
static void end_at(struct ct_drain *drain, struct ct_ring_reader *reader, size_t depth,
                   uint64_t time)
{
    cut_left_behind(drain, reader->track, depth, time);
    time = pop(drain, reader, time);
    ct_spans_cut(drain, reader->track, depth - 1, time); /* those with CT_SPAN_HAS_ENDED */
}

/* A fiber may be resumed on another thread's stack, so there the stack pointers prove nothing. */
static size_t depth_at_caller(const struct ct_drain *drain, const struct ct_ring_reader *reader,
                              uint64_t caller, const char *function)
{
    return ct_depth_at_caller(&drain->stacks[reader->track],
                              ct_ring_reader_is_in_fiber(reader) ? 0 : caller, function);
}

void ct_span_end_by_hand(struct ct_drain *drain, struct ct_ring_reader *reader, uint64_t caller,
                         uint64_t time)
{
    size_t depth = depth_at_caller(drain, reader, caller, NULL);

    if (depth && (drain->stacks[reader->track].open[depth - 1].flags & CT_BY_HAND))
        end_at(drain, reader, depth, time);
    else
        drain->misuse[CT_END_WITHOUT_BEGIN]++;
}

void ct_span_end_scope(struct ct_drain *drain, struct ct_ring_reader *reader, uint64_t caller,
                       uint64_t time)
{
    struct ct_span_stack *stack = &drain->stacks[reader->track];
    size_t depth = ct_depth_of_ended_scope(stack, caller, !ct_ring_reader_is_in_fiber(reader));

    if (!depth)
        return; /* it began before the window or on another thread, or has been cut */
    if (!ct_has_running_span_above(stack, depth, caller)) {
        end_at(drain, reader, depth, time);
        return;
    }
    stack->open[depth - 1].flags &= (uint8_t)~CT_BY_EITHER;
    stack->open[depth - 1].flags |= CT_SPAN_HAS_ENDED;
    stack->ended++;
    drain->misuse[CT_SCOPE_OUT_OF_TURN]++;
}

/* A phase ends as the span before it would have, or either way if there was none. */
static struct ct_open_span next_phase(const struct ct_span_stack *stack, uint64_t caller,
                                      unsigned flags)
{
    struct ct_open_span phase = {.caller = caller, .flags = CT_BY_EITHER};

    if (stack->depth)
        phase = stack->open[stack->depth - 1];
    phase.flags = (uint8_t)((phase.flags & CT_BY_EITHER) | flags);
    return phase;
}

void ct_span_next(struct ct_drain *drain, struct ct_ring_reader *reader, struct ct_event *begin,
                  uint64_t caller, unsigned flags)
{
    const struct ct_span_stack *stack = &drain->stacks[reader->track];
    size_t depth = depth_at_caller(drain, reader, caller, ct_site(begin->site)->function);

    cut_left_behind(drain, reader->track, depth, begin->time);

    struct ct_open_span phase = next_phase(stack, caller, flags);

    begin->time = stack->depth ? pop(drain, reader, begin->time)
                               : ct_ring_reader_event(drain, reader, CT_BEGIN, begin->time).time;
    ct_span_begin(drain, reader, begin, phase);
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

void ct_span_set_release(struct ct_drain *drain, struct ct_ring_reader *reader, uint64_t release)
{
    if (!(innermost_flags(&drain->stacks[reader->track]) & CT_SPAN_HIDDEN))
        ct_budget_set_release(drain, reader, release);
}

/* What may end the gap's begin at `index`, counted from the outermost. */
static unsigned gap_begin_ended_by(const struct ct_ring_gap *gap, uint32_t index)
{
    uint32_t with_bits = CT_MIN(gap->begins, CT_RING_GAP_SCOPE_BITS);

    if (index < with_bits)
        return gap->scopes >> (with_bits - 1 - index) & 1 ? CT_BY_SCOPE : CT_BY_HAND;
    if (gap->deep_scopes == gap->begins - with_bits)
        return CT_BY_SCOPE;
    return gap->deep_scopes ? CT_BY_EITHER : CT_BY_HAND;
}

void ct_spans_apply_gap(struct ct_drain *drain, uint32_t track, const struct ct_ring_gap *gap,
                        uint64_t time)
{
    const struct ct_span_stack *stack = &drain->stacks[track];

    ct_spans_cut(drain, track, stack->depth - CT_MIN(gap->ends, stack->depth), time);
    if (gap->has_phase) {
        struct ct_open_span phase = next_phase(stack, 0, ct_placeholder(gap->phase_was_lost));

        if (stack->depth)
            cut_innermost(drain, track, time);
        push(drain, track, phase, time);
    }
    for (uint32_t i = 0; i < CT_MIN(gap->begins, STACK_MAX); i++) {
        unsigned flags = gap_begin_ended_by(gap, i) | ct_placeholder(gap->begins_were_lost);

        push(drain, track, (struct ct_open_span){.flags = (uint8_t)flags}, time);
    }
}
