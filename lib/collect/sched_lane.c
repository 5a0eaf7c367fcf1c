#include "collect/sched_lane.h"

#include "collect/evidence.h"
#include "collect/stack_samples.h"

/* Faults that are closer than this in time and in memory make a run. One stack is kept for each. */
#define RUN_GAP (100 * CT_US)
#define RUN_DISTANCE CT_MIB

/* The kernel reports only when a fault began. It is taken to last until the next, within these. */
#define FAULT_MIN CT_US
#define FAULT_MAX (10 * CT_US)

static int open_samples(struct ct_sched_lane *lane)
{
    int code = ct_timer_samples_open(&lane->timer_samples, lane->clocks.tid);

    if (code)
        return code;
    lane->samples_known_from = ct_now();
    return ct_fault_samples_open(&lane->fault_samples, lane->clocks.tid);
}

int ct_sched_lane_open(struct ct_sched_lane *lane, struct ct_drain *drain, uint32_t thread,
                       const char *title)
{
    *lane = (struct ct_sched_lane){.thread = thread,
                                   .samples_known_from = CT_NEVER,
                                   .clocks.tid = ct_track_of(drain, thread)->info.tid,
                                   .last_switch.kind = CT_SWITCH_RESUMED,
                                   .state_known_from = CT_NEVER};

    int code = ct_context_switches_open(&lane->switches, lane->clocks.tid);

    if (code)
        return code;
    lane->switches_known_from = ct_now();
    lane->track = ct_stream_builder_add_lane(&drain->builder, &drain->process, CT_SCHED_LANE, title,
                                             drain->floor);
    if (lane->track == CT_NO_TRACK) {
        ct_perf_buffer_close(&lane->switches);
        return -ENOMEM;
    }
    if (CT_HAS_STACKS && (drain->watch & CT_WATCH_STACKS) && (code = open_samples(lane)) != 0 &&
        code != -ESRCH)
        ct_evidence_report_refusal(drain, code);
    ct_thread_clocks_read_run_delay(&lane->clocks);
    return 0;
}

void ct_sched_lane_close(struct ct_sched_lane *lane, struct ct_drain *drain)
{
    ct_sched_lane_advance(lane, drain, drain->timebase.to.ns);
    ct_stream_builder_end_track(&drain->builder, lane->track, drain->timebase.to.ns);
    ct_perf_buffer_close(&lane->switches);
    ct_perf_buffer_close(&lane->timer_samples);
    ct_perf_buffer_close(&lane->fault_samples);
}

static void put(const struct ct_sched_lane *lane, struct ct_drain *drain, struct ct_event event)
{
    const uint64_t earliest = CT_MAX(drain->floor, ct_track_of(drain, lane->track)->time + 1);

    event.time = CT_MAX(event.time, earliest);
    event.track = lane->track;
    event.thread = lane->thread;
    ct_stream_builder_put(&drain->builder, &event);
}

static void put_faults(struct ct_sched_lane *lane, struct ct_drain *drain)
{
    if (lane->faults.count)
        put(lane, drain,
            ct_event_with(CT_PAGE_FAULTS, 0, lane->last_fault.time, &lane->faults,
                          sizeof lane->faults));
    lane->faults.count = 0;
}

/* Before anything else that is at `time`. */
static void put_faults_if_over(struct ct_sched_lane *lane, struct ct_drain *drain, uint64_t time)
{
    if (time > lane->last_fault.time + RUN_GAP)
        put_faults(lane, drain);
}

static void add_fault(struct ct_sched_lane *lane, struct ct_drain *drain,
                      struct ct_context_switch fault)
{
    put_faults_if_over(lane, drain, fault.time);
    if (fault.address - lane->last_fault.address + RUN_DISTANCE > 2 * RUN_DISTANCE)
        put_faults(lane, drain);
    if (lane->faults.count++ == 0)
        lane->faults = (struct ct_page_faults){1, FAULT_MIN, fault.address};
    else
        lane->faults.duration += CT_MIN(fault.time - lane->last_fault.time, FAULT_MAX);
    lane->last_fault = fault;
    lane->totals.page_faults++;
}

static bool is_off_cpu(enum ct_context_switch_kind kind)
{
    return kind == CT_SWITCH_PREEMPTED || kind == CT_SWITCH_BLOCKED;
}

static void end_time_off(struct ct_sched_lane *lane, struct ct_drain *drain,
                         struct ct_context_switch next)
{
    const struct ct_context_switch last = lane->last_switch;
    struct ct_task task;

    if (next.kind == CT_SWITCH_LOST) {
        put(lane, drain, ct_cut_end(0, 0));
        return;
    }
    lane->totals.off[last.kind] += next.time - last.time;
    if (last.kind == CT_SWITCH_BLOCKED) {
        lane->last_block = last.time;
        lane->last_wake = next;
    } else if (drain->cpu_history &&
               ct_cpu_history_occupant(drain->cpu_history, last.cpu, last.time, next.time, &task)) {
        ct_add_preemptor((struct ct_innermost){drain, lane->track, lane->thread}, task);
    }
    put(lane, drain, ct_event_at(CT_END, 0, next.time));
}

static void apply_switch(struct ct_sched_lane *lane, struct ct_drain *drain,
                         struct ct_context_switch next)
{
    put_faults(lane, drain);
    if (is_off_cpu(lane->last_switch.kind))
        end_time_off(lane, drain, next);
    lane->last_switch = next;
    if (next.kind == CT_SWITCH_LOST) {
        drain->misuse[CT_SWITCHES_LOST]++;
        lane->switches_known_from = ct_now();
        lane->state_known_from = CT_NEVER;
        return;
    }
    lane->state_known_from = CT_MIN(lane->state_known_from, next.time);
    if (is_off_cpu(next.kind)) {
        struct ct_event begin = ct_event_at(CT_BEGIN, 0, next.time);

        begin.site = ct_site_cache_named(
            &drain->sites, next.kind == CT_SWITCH_PREEMPTED ? "preempted" : "blocked");
        put(lane, drain, begin);
    }
}

static void put_sample(struct ct_sched_lane *lane, struct ct_drain *drain,
                       struct ct_perf_buffer *buffer, uint64_t time)
{
    const bool is_fault = buffer == &lane->fault_samples;
    const bool is_wanted = !is_fault || time > lane->last_fault_sample + RUN_GAP;
    struct ct_stack stack;
    const size_t words = ct_stack_samples_take(buffer, is_wanted ? &stack : NULL);

    if (time == 0 && !is_fault)
        lane->samples_known_from = ct_now();
    if (words == 0)
        return;

    const struct ct_strview text = ct_modules_stack_text(drain->modules, &stack, words);

    if (is_fault)
        lane->last_fault_sample = time;
    put_faults_if_over(lane, drain, time);
    put(lane, drain,
        ct_event_with(is_fault ? CT_FAULT_SAMPLE : CT_SAMPLE, 0, time, text.text, text.length));
}

static struct ct_sched_totals totals_at(const struct ct_sched_lane *lane, uint64_t time)
{
    struct ct_sched_totals totals = lane->totals;

    if (is_off_cpu(lane->last_switch.kind) && time > lane->last_switch.time)
        totals.off[lane->last_switch.kind] += time - lane->last_switch.time;
    return totals;
}

static void compare_cpu_time(struct ct_sched_lane *lane, struct ct_drain *drain, uint64_t time)
{
    const struct ct_sched_totals totals = totals_at(lane, time);
    struct ct_stolen stolen;

    if (!ct_thread_clocks_find_stolen(&lane->clocks, totals.off[0] + totals.off[1],
                                      lane->state_known_from, &stolen))
        return;
    put_faults(lane, drain);
    put(lane, drain, ct_event_with(CT_STOLEN, 0, time, &stolen, sizeof stolen));
}

/* Takes the switches and faults before the next of all else, and then that. False at `until`. */
static bool take_next(struct ct_sched_lane *lane, struct ct_drain *drain, uint64_t until)
{
    const uint64_t timer = ct_stack_samples_peek(&lane->timer_samples);
    const uint64_t fault = ct_stack_samples_peek(&lane->fault_samples);
    const uint64_t reading = lane->clocks.cpu_time.time ? lane->clocks.cpu_time.time : CT_NEVER;
    const uint64_t earliest = CT_MIN(CT_MIN(timer, fault), reading);

    for (struct ct_context_switch next;
         ct_context_switches_next(&lane->switches, CT_MIN(earliest, until), &next);) {
        if (next.kind == CT_SWITCH_PAGE_FAULT)
            add_fault(lane, drain, next);
        else
            apply_switch(lane, drain, next);
    }
    if (earliest > until)
        return false;
    if (earliest == reading)
        compare_cpu_time(lane, drain, earliest);
    else
        put_sample(lane, drain, earliest == timer ? &lane->timer_samples : &lane->fault_samples,
                   earliest);
    return true;
}

struct ct_sched_totals ct_sched_lane_advance(struct ct_sched_lane *lane, struct ct_drain *drain,
                                             uint64_t until)
{
    while (take_next(lane, drain, until))
        continue;
    put_faults(lane, drain);
    return totals_at(lane, until);
}
