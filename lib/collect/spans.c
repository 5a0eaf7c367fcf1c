/* Keeps each track's spans balanced, whatever was lost, muted, forgotten or ended twice. */
#include "base/alloc.h"
#include "collect/state.h"

/* This many spans begun by hand, one inside the other, are taken for a missing end in a loop. */
#define LEAK_DEPTH 240

#define ENDED_BY (CT_BY_SCOPE | CT_BY_HAND)

/* Returns the end's time. */
static uint64_t pop(struct ct_drain *drain, struct ct_ring_reader *reader, uint64_t time)
{
    struct ct_stack *stack = &drain->stacks[reader->track];
    struct ct_event end = ct_ring_reader_event(drain, reader, CT_END, time);
    unsigned mark = stack->marks[--stack->depth];

    if (mark & CT_HIDDEN)
        return end.time;
    if (mark & CT_FANCY)
        ct_budget_check_end(drain, reader, &end);
    end = ct_ring_reader_event(drain, reader, CT_END, time);
    ct_stream_builder_put(&drain->timeline, &end);
    return end.time;
}

void ct_spans_cut(struct ct_drain *drain, uint32_t track, size_t down_to, uint64_t time)
{
    struct ct_stack *stack = &drain->stacks[track];

    while (stack->depth > down_to)
        if (!(stack->marks[--stack->depth] & CT_HIDDEN))
            ct_stream_builder_cut(&drain->timeline, track, time);
}

/* The depth of the innermost span that a scope may end, looking no lower than `limit`. */
static size_t innermost_scope(const struct ct_stack *stack, size_t limit)
{
    size_t depth = stack->depth;

    while (depth > limit && !(stack->marks[depth - 1] & CT_BY_SCOPE))
        depth--;
    return depth;
}

static void cut_never_ended(struct ct_drain *drain, uint32_t track, size_t down_to, uint64_t time)
{
    drain->misuse[CT_SPAN_NEVER_ENDED] += drain->stacks[track].depth - down_to;
    ct_spans_cut(drain, track, down_to, time);
}

static bool push(struct ct_drain *drain, uint32_t track, unsigned mark, uint64_t time)
{
    struct ct_stack *stack = &drain->stacks[track];

    /* Viewers drop what lies too deep, so the spans that follow would be lost to them. */
    if (stack->depth >= LEAK_DEPTH) {
        size_t limit = stack->depth - LEAK_DEPTH;

        if (innermost_scope(stack, limit) == limit)
            cut_never_ended(drain, track, limit, time);
    }
    if (!CT_RESERVE(stack->marks, stack->capacity, stack->depth + 1))
        return false;
    stack->marks[stack->depth++] = (uint8_t)mark;
    return true;
}

bool ct_span_begin(struct ct_drain *drain, struct ct_ring_reader *reader, struct ct_event *begin,
                   unsigned mark)
{
    struct ct_stack *stack = &drain->stacks[reader->track];
    uint64_t last = ct_track_of(drain, reader->track)->time;

    if (!push(drain, reader->track, mark, begin->time)) {
        reader->unreported.spans += !(mark & CT_HIDDEN);
        return false;
    }
    if (mark & CT_HIDDEN)
        return false;
    if (last != ct_track_of(drain, reader->track)->time)
        begin->time = ct_track_of(drain, reader->track)->time + 1;
    drain->has_budgets |= (begin->flags & CT_BUDGET) != 0;
    if (ct_stream_builder_put(&drain->timeline, begin)) {
        drain->totals.events++;
        if (begin->flags & CT_BUDGET)
            ct_sched_note_begin(drain, reader, begin);
        return true;
    }
    stack->marks[stack->depth - 1] |= CT_HIDDEN | CT_LOST;
    reader->unreported.spans++;
    return false;
}

void ct_span_end(struct ct_drain *drain, struct ct_ring_reader *reader, unsigned by, uint64_t time)
{
    const struct ct_stack *stack = &drain->stacks[reader->track];

    if (by == CT_BY_HAND) {
        if (stack->depth && (stack->marks[stack->depth - 1] & CT_BY_HAND))
            pop(drain, reader, time);
        else
            drain->misuse[CT_END_WITHOUT_BEGIN]++;
        return;
    }

    /* With no scope open, this one began before the window. */
    size_t depth = innermost_scope(stack, 0);

    if (depth) {
        cut_never_ended(drain, reader->track, depth, time);
        pop(drain, reader, time);
    }
}

void ct_span_next(struct ct_drain *drain, struct ct_ring_reader *reader, struct ct_event *begin,
                  unsigned hidden)
{
    const struct ct_stack *stack = &drain->stacks[reader->track];
    unsigned mark = ENDED_BY;

    if (stack->depth) {
        mark &= stack->marks[stack->depth - 1];
        begin->time = pop(drain, reader, begin->time);
    }
    ct_span_begin(drain, reader, begin, mark | hidden);
}

void ct_span_argument(struct ct_drain *drain, struct ct_ring_reader *reader,
                      struct ct_event *argument)
{
    const struct ct_stack *stack = &drain->stacks[reader->track];
    unsigned mark = stack->depth ? stack->marks[stack->depth - 1] : 0;

    if (!mark && reader->damaged && reader->track != reader->thread)
        mark = CT_LOST;
    argument->time = ct_track_of(drain, reader->track)->time;
    if (!mark)
        drain->misuse[CT_ARG_WITHOUT_SPAN]++;
    else if (mark & CT_LOST)
        reader->unreported.events++;
    else if (!(mark & CT_HIDDEN))
        drain->totals.events += ct_stream_builder_put(&drain->timeline, argument);
}

static void cut_for_phase(struct ct_drain *drain, uint32_t track, bool lost, uint64_t time)
{
    const struct ct_stack *stack = &drain->stacks[track];
    unsigned by = ENDED_BY;

    if (stack->depth) {
        by &= stack->marks[stack->depth - 1];
        ct_spans_cut(drain, track, stack->depth - 1, time);
    }
    push(drain, track, by | ct_placeholder(lost), time);
}

void ct_spans_apply_gap(struct ct_drain *drain, struct ct_ring_reader *reader,
                        const struct ct_ring_gap *gap, uint64_t time)
{
    unsigned hidden = ct_placeholder(gap->begins_were_lost);
    uint32_t known = CT_MIN(gap->begins, CT_GAP_SCOPE_BITS);
    size_t depth = drain->stacks[reader->track].depth;

    ct_spans_cut(drain, reader->track, depth - CT_MIN(gap->ends, depth), time);
    if (gap->has_phase)
        cut_for_phase(drain, reader->track, gap->phase_was_lost, time);
    for (uint32_t i = 0; i < CT_MIN(gap->begins, CT_TRACK_MAX); i++) {
        unsigned by = ENDED_BY;

        if (i < known)
            by = gap->scopes >> (known - 1 - i) & 1 ? CT_BY_SCOPE : CT_BY_HAND;
        push(drain, reader->track, by | hidden, time);
    }
}
