#include "collect/off_cpu.h"

#include <stdio.h>

#include "collect/context_switches.h"

#define STARTS_MAX 16

/* A thread's running totals. */
struct sched_totals {
    uint64_t off[2]; /* ns, by CT_SWITCH_PREEMPTED and CT_SWITCH_BLOCKED */
    uint64_t page_faults;
    uint64_t losses;
};

/* The totals as they stood when a span with a budget began. */
struct span_start {
    uint64_t time;
    uint32_t track;
    struct sched_totals totals;
};

struct ct_off_cpu {
    struct ct_context_switches switches;
    uint32_t lane;
    uint32_t sites[2]; /* indexed like `totals.off` */
    struct sched_totals totals;
    bool is_off;
    enum ct_context_switch_kind why;
    uint64_t off_since;
    /* A circular stack: a deeper span overwrites the outermost. */
    struct span_start starts[STARTS_MAX];
    unsigned start_count;
};

static void report_refusal(struct ct_drain *drain, int code)
{
    const char *remedy = "it needs Linux 4.17 with CONFIG_PERF_EVENTS";
    struct ct_error error;

    if (code == -EACCES || code == -EPERM)
        remedy = "set the sysctl kernel.perf_event_paranoid to 2 or less, or give the program "
                 "CAP_PERFMON; a container must also allow perf_event_open";
    else if (code == -ENOMEM)
        remedy = "raise the sysctl kernel.perf_event_mlock_kb, or ulimit -l";
    else if (code == -EMFILE)
        remedy = "raise ulimit -n";
    ct_error_set(&error, -code,
                 "CACTUS_TRACE_SCHED: the kernel refuses to report context switches");
    if (!drain->reported_refusal)
        ct_message("%s; %s. Tracing goes on without them", error.text, remedy);
    drain->reported_refusal = true;
}

void ct_off_cpu_start(struct ct_drain *drain, struct ct_ring_reader *reader)
{
    struct ct_off_cpu *state = reader->off_cpu;
    char title[CT_THREAD_NAME_MAX];

    if (!drain->follows_switches)
        return;
    snprintf(title, sizeof title, "%.64s (off CPU)", ct_track_of(drain, reader->thread)->info.name);
    if (state) {
        ct_stream_builder_rename(&drain->builder, state->lane, title);
        return;
    }
    if (!(state = ct_alloc(sizeof *state)))
        return;

    int code = ct_context_switches_open(&state->switches, reader->ring->tid);

    if (code == 0) {
        state->sites[CT_SWITCH_PREEMPTED] = ct_site_named("preempted");
        state->sites[CT_SWITCH_BLOCKED] = ct_site_named("blocked");
        state->lane = ct_stream_builder_add_lane(&drain->builder, &drain->process, CT_SCHED_LANE,
                                                 title, drain->floor);
        if (state->lane != CT_NO_TRACK) {
            reader->off_cpu = state;
            return;
        }
        ct_context_switches_close(&state->switches);
    } else if (code != -ESRCH) {
        report_refusal(drain, code);
    }
    ct_free(state);
}

static void put_on_lane(struct ct_drain *drain, const struct ct_ring_reader *reader,
                        enum ct_kind kind, uint64_t time, unsigned flags)
{
    const struct ct_off_cpu *state = reader->off_cpu;
    uint64_t earliest = CT_MAX(drain->floor, ct_track_of(drain, state->lane)->time + 1);
    struct ct_event event = ct_event_at(kind, state->lane, CT_MAX(time, earliest));

    event.site = state->sites[state->why];
    event.thread = reader->thread;
    event.flags = (uint8_t)flags;
    ct_stream_builder_put(&drain->builder, &event);
}

static void apply_switch(struct ct_drain *drain, struct ct_ring_reader *reader,
                         struct ct_context_switch next)
{
    struct ct_off_cpu *state = reader->off_cpu;
    bool lost = next.kind == CT_SWITCH_LOST;

    if (next.kind == CT_SWITCH_PAGE_FAULT) {
        state->totals.page_faults++;
        return;
    }
    state->totals.losses += lost;
    drain->misuse[CT_SWITCHES_LOST] += lost;
    if (state->is_off) {
        state->totals.off[state->why] += lost ? 0 : next.time - state->off_since;
        put_on_lane(drain, reader, CT_END, lost ? 0 : next.time, lost ? CT_CUT : 0);
    }
    state->is_off = next.kind == CT_SWITCH_PREEMPTED || next.kind == CT_SWITCH_BLOCKED;
    if (state->is_off) {
        state->why = next.kind;
        state->off_since = next.time;
        put_on_lane(drain, reader, CT_BEGIN, next.time, 0);
    }
}

void ct_off_cpu_advance(struct ct_drain *drain, struct ct_ring_reader *reader, uint64_t until)
{
    struct ct_off_cpu *state = reader->off_cpu;
    struct ct_context_switch next;

    while (state && ct_context_switches_next(&state->switches, until, &next))
        apply_switch(drain, reader, next);
}

static struct sched_totals totals_at(struct ct_drain *drain, struct ct_ring_reader *reader,
                                     uint64_t time)
{
    const struct ct_off_cpu *state = reader->off_cpu;

    ct_off_cpu_advance(drain, reader, time);

    struct sched_totals totals = state->totals;

    if (state->is_off && time > state->off_since)
        totals.off[state->why] += time - state->off_since;
    return totals;
}

void ct_off_cpu_span_began(struct ct_drain *drain, struct ct_ring_reader *reader,
                           const struct ct_event *begin)
{
    struct ct_off_cpu *state = reader->off_cpu;

    if (state)
        state->starts[state->start_count++ % STARTS_MAX] =
            (struct span_start){begin->time, begin->track, totals_at(drain, reader, begin->time)};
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

void ct_off_cpu_span_ended(struct ct_ring_reader *reader, const struct ct_event *begin)
{
    unsigned above = reader->off_cpu ? find_start(reader->off_cpu, begin) : STARTS_MAX;

    if (above < STARTS_MAX)
        reader->off_cpu->start_count -= above + 1;
}

void ct_off_cpu_explain(struct ct_drain *drain, struct ct_ring_reader *reader,
                        const struct ct_event *begin, struct ct_overrun *overrun)
{
    const struct ct_off_cpu *state = reader ? reader->off_cpu : NULL;
    unsigned above = state ? find_start(state, begin) : STARTS_MAX;

    if (above == STARTS_MAX)
        return;

    struct sched_totals from = state->starts[(state->start_count - 1 - above) % STARTS_MAX].totals;
    struct sched_totals to = totals_at(drain, reader, begin->time + overrun->elapsed);

    if (from.losses != to.losses)
        return;
    overrun->flags |= CT_HAS_CAUSE;
    overrun->preempted = to.off[CT_SWITCH_PREEMPTED] - from.off[CT_SWITCH_PREEMPTED];
    overrun->blocked = to.off[CT_SWITCH_BLOCKED] - from.off[CT_SWITCH_BLOCKED];
    overrun->page_faults = to.page_faults - from.page_faults;
}

void ct_off_cpu_stop(struct ct_drain *drain, struct ct_ring_reader *reader)
{
    if (!reader->off_cpu)
        return;
    ct_off_cpu_advance(drain, reader, drain->timebase.to.ns);
    ct_stream_builder_end_track(&drain->builder, reader->off_cpu->lane, drain->timebase.to.ns);
    ct_context_switches_close(&reader->off_cpu->switches);
    ct_free(reader->off_cpu);
    reader->off_cpu = NULL;
}
