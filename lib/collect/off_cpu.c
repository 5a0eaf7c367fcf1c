#include "collect/off_cpu.h"

#include <stdio.h>

#include "collect/evidence.h"
#include "collect/sched_lane.h"

#define STARTS_MAX 16

/* Any wake-up takes about this long, so a shorter wait for the CPU is not worth explaining. */
#define RUNNABLE_MIN (100 * CT_US)

/* The totals as they stood when a span with a budget began. */
struct span_start {
    uint64_t time;
    uint32_t track;
    struct ct_sched_totals totals;
};

struct ct_off_cpu {
    struct ct_sched_lane lane;
    /* A circular stack: a deeper span overwrites the outermost. */
    struct span_start starts[STARTS_MAX];
    unsigned start_count;
};

void ct_off_cpu_start(struct ct_drain *drain, struct ct_ring_reader *reader)
{
    struct ct_off_cpu *state = reader->off_cpu;
    char title[CT_THREAD_NAME_MAX];

    if (!(drain->watch & CT_WATCH_SCHED))
        return;
    snprintf(title, sizeof title, "%.64s" CT_SCHED_LANE_SUFFIX,
             ct_track_of(drain, reader->thread)->info.name);
    if (state) {
        ct_stream_builder_rename(&drain->builder, state->lane.track, title);
        return;
    }
    if (!(state = ct_alloc(sizeof *state)))
        return;

    int code = ct_sched_lane_open(&state->lane, drain, reader->thread, title);

    if (code == 0) {
        reader->off_cpu = state;
        return;
    }
    if (code != -ESRCH)
        ct_evidence_report_refusal(drain, code);
    ct_free(state);
}

void ct_off_cpu_stop(struct ct_drain *drain, struct ct_ring_reader *reader)
{
    if (!reader->off_cpu)
        return;
    ct_sched_lane_close(&reader->off_cpu->lane, drain);
    ct_free(reader->off_cpu);
    reader->off_cpu = NULL;
}

void ct_off_cpu_start_pass(struct ct_ring_reader *reader)
{
    if (reader->off_cpu)
        ct_thread_clocks_read_run_delay(&reader->off_cpu->lane.clocks);
}

void ct_off_cpu_finish_pass(struct ct_drain *drain, struct ct_ring_reader *reader)
{
    if (!reader->off_cpu)
        return;
    ct_sched_lane_advance(&reader->off_cpu->lane, drain, drain->timebase.to.ns - 2 * CT_SKEW);
    ct_thread_clocks_read_cpu_time(&reader->off_cpu->lane.clocks);
}

unsigned ct_off_cpu_watched_since(const struct ct_ring_reader *reader, uint64_t time)
{
    const struct ct_sched_lane *lane = reader->off_cpu ? &reader->off_cpu->lane : NULL;

    if (!lane || time < lane->switches_known_from)
        return 0;
    return time < lane->samples_known_from ? CT_WATCH_SCHED : CT_WATCH_BY_KERNEL;
}

void ct_off_cpu_span_began(struct ct_drain *drain, struct ct_ring_reader *reader,
                           const struct ct_event *begin)
{
    struct ct_off_cpu *state = reader->off_cpu;

    if (state)
        state->starts[state->start_count++ % STARTS_MAX] = (struct span_start){
            begin->time, begin->track, ct_sched_lane_advance(&state->lane, drain, begin->time)};
}

/* How far down in `starts` the span's own entry is, or STARTS_MAX if it has none. */
static unsigned find_start(const struct ct_off_cpu *state, const struct ct_event *begin)
{
    for (unsigned above = 0; above < CT_MIN(state->start_count, STARTS_MAX); above++) {
        const struct span_start *start =
            &state->starts[(state->start_count - 1 - above) % STARTS_MAX];

        if (start->time == begin->time && start->track == begin->track)
            return above;
    }
    return STARTS_MAX;
}

void ct_off_cpu_span_ended(struct ct_drain *drain, struct ct_ring_reader *reader,
                           const struct ct_event *begin, uint64_t time)
{
    unsigned above = reader->off_cpu ? find_start(reader->off_cpu, begin) : STARTS_MAX;

    if (above == STARTS_MAX)
        return;
    ct_sched_lane_advance(&reader->off_cpu->lane, drain, time);
    reader->off_cpu->start_count -= above + 1;
}

void ct_off_cpu_explain(struct ct_drain *drain, struct ct_ring_reader *reader,
                        const struct ct_event *begin, uint64_t time, struct ct_overrun *overrun)
{
    struct ct_off_cpu *state = reader ? reader->off_cpu : NULL;
    unsigned above = state ? find_start(state, begin) : STARTS_MAX;

    if (above == STARTS_MAX)
        return;

    struct ct_sched_totals from =
        state->starts[(state->start_count - 1 - above) % STARTS_MAX].totals;
    struct ct_sched_totals to = ct_sched_lane_advance(&state->lane, drain, time);

    if (!ct_off_cpu_watched_since(reader, begin->time))
        return;
    overrun->flags |= CT_HAS_CAUSE;
    overrun->preempted = to.off[CT_SWITCH_PREEMPTED] - from.off[CT_SWITCH_PREEMPTED];
    overrun->blocked = to.off[CT_SWITCH_BLOCKED] - from.off[CT_SWITCH_BLOCKED];
    overrun->page_faults = to.page_faults - from.page_faults;
}

void ct_off_cpu_explain_wake(struct ct_drain *drain, struct ct_ring_reader *reader,
                             uint64_t release)
{
    const struct ct_sched_lane *lane = reader->off_cpu ? &reader->off_cpu->lane : NULL;

    if (!lane || lane->last_wake.time < release + RUNNABLE_MIN)
        return;

    const struct ct_context_switch wake = lane->last_wake;
    const uint64_t at_most = ct_thread_clocks_run_delay(&lane->clocks, wake.time);
    const uint64_t runnable = CT_MIN(at_most, wake.time - CT_MAX(release, lane->last_block));
    struct ct_task task;

    if (runnable < RUNNABLE_MIN)
        return;
    ct_add_number(ct_innermost_of(drain, reader), CT_ARG_RUNNABLE, (int64_t)runnable);
    if (drain->cpu_history && ct_cpu_history_occupant(drain->cpu_history, wake.cpu,
                                                      wake.time - runnable, wake.time, &task))
        ct_add_preemptor(ct_innermost_of(drain, reader), task);
}
