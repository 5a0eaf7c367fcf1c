#include "collect/loop_ticks.h"

#include <stdio.h>

#include "collect/budgets.h"
#include "collect/evidence.h"
#include "collect/spans.h"

static uint32_t track_for_ticks(const struct ct_ring_reader *reader)
{
    return reader->loop_lane == CT_NO_TRACK ? reader->thread : reader->loop_lane;
}

/* The depth of the tick that is open, counted from 1; or 0. */
static size_t depth_of_tick(const struct ct_drain *drain, uint32_t track)
{
    const struct ct_span_stack *stack = &drain->stacks[track];

    for (size_t depth = stack->depth; depth > 0; depth--)
        if (ct_site_has_category(stack->open[depth - 1].site, CT_CATEGORY_LOOP))
            return depth;
    return 0;
}

static void cut_tick(struct ct_drain *drain, uint32_t track, uint64_t time)
{
    const size_t depth = depth_of_tick(drain, track);

    if (depth)
        ct_spans_cut(drain, track, depth - 1, time);
}

static void add_lane(struct ct_drain *drain, struct ct_ring_reader *reader, uint64_t time)
{
    char title[CT_THREAD_NAME_MAX];

    cut_tick(drain, reader->thread, time);
    snprintf(title, sizeof title, "%.64s" CT_LOOP_LANE_SUFFIX,
             ct_track_of(drain, reader->thread)->info.name);

    const uint32_t lane =
        ct_stream_builder_add_lane(&drain->builder, &drain->process, CT_FIBER_LANE, title, time);

    if (lane != CT_NO_TRACK && ct_spans_add_track(drain, lane))
        reader->loop_lane = lane;
}

void ct_loop_tick_begin(struct ct_drain *drain, struct ct_ring_reader *reader, uint64_t time,
                        uint32_t site, const struct ct_loop_wake *wake)
{
    /* The first tick is left out: only it shows whether the thread has deadlines of its own. */
    const bool is_undecided = wake->has_markers && !reader->has_woken;
    const uint32_t own_track = reader->track;

    reader->has_woken = true;
    if (is_undecided || reader->has_own_budgets)
        return;
    if (wake->has_markers && reader->loop_lane == CT_NO_TRACK)
        add_lane(drain, reader, time);
    reader->track = track_for_ticks(reader);
    cut_tick(drain, reader->track, time); /* its end was lost */

    struct ct_event begin = ct_ring_reader_event(drain, reader, CT_BEGIN, time);

    begin.site = site;
    begin.flags = CT_BUDGET;
    begin.value.id = CT_MIN(wake->budget, CT_NO_DEADLINE);
    if (ct_span_begin(drain, reader, &begin,
                      (struct ct_open_span){.site = site, .flags = CT_BY_HAND | CT_SPAN_HAS_VALUE}))
        ct_budget_set_release(drain, reader, wake->release);
    reader->last_release = wake->release;
    reader->track = own_track;
}

void ct_loop_tick_end(struct ct_drain *drain, struct ct_ring_reader *reader, uint64_t time,
                      uint64_t next_release)
{
    const uint32_t own_track = reader->track, track = track_for_ticks(reader);
    const size_t depth = depth_of_tick(drain, track);

    if (depth == 0)
        return;
    ct_spans_cut(drain, track, depth, time);

    struct ct_event *begin = CT_SPAN_TOP(*ct_track_of(drain, track));

    /* Until the loop has a steady period, a tick's deadline is known only now. */
    if (begin && begin->value.id == CT_NO_DEADLINE && next_release > reader->last_release)
        begin->value.id = next_release - reader->last_release;
    reader->track = track;
    ct_span_end_by_hand(drain, reader, 0, time);
    reader->track = own_track;
}

void ct_loop_ticks_stop(struct ct_drain *drain, struct ct_ring_reader *reader, uint64_t time)
{
    cut_tick(drain, track_for_ticks(reader), time);
    if (reader->loop_lane != CT_NO_TRACK)
        ct_stream_builder_end_track(&drain->builder, reader->loop_lane, time);
    reader->loop_lane = CT_NO_TRACK;
}
