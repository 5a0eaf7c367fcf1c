#include "analysis/point_events.h"

#include <math.h>

#include "analysis/crashes.h"
#include "analysis/deadlines.h"
#include "analysis/evidence.h"
#include "analysis/loops.h"
#include "stream/kinds.h"

static struct ct_series *count_counter(struct ct_analysis *analysis,
                                       const struct ct_analysed_thread *thread,
                                       const struct ct_event *event)
{
    struct ct_series *series = ct_series_of_event(&analysis->series[CT_SERIES_COUNTER], event,
                                                  (uint32_t)thread->pid, thread);
    struct ct_counter_stats *counter = &series->counter;

    if ((event->flags & CT_REAL) && isnan(event->value.real)) {
        if (counter->nans++ == 0)
            counter->first_nan_at = event->time;
        return series;
    }

    struct ct_counter_sample sample = ct_counter_sample_of(event);
    bool first = series->values.count++ == 0;

    if (first || sample.value < counter->min.value)
        counter->min = sample;
    if (first || sample.value > counter->max.value)
        counter->max = sample;
    if (sample.time >= counter->last.time)
        counter->last = sample;
    counter->sum += sample.value;
    return series;
}

/* For CT_INSTANT, and for a generic instant, which is named after its kind. */
static struct ct_series *count_instant(struct ct_analysis *analysis,
                                       const struct ct_analysed_thread *thread,
                                       const struct ct_event *event)
{
    struct ct_series_map *instants = &analysis->series[CT_SERIES_INSTANT];
    struct ct_series *series =
        event->kind == CT_INSTANT
            ? ct_series_of_event(instants, event, 0, thread)
            : ct_series_of_name(instants, ct_strview(ct_kinds[event->kind].name), false, 0, thread);

    if (series->values.count++ == 0 || event->time < series->instant.first_at)
        series->instant.first_at = event->time;
    return series;
}

/* A flow's `note` is the number of its series plus 1, or 0 if it has none. */
static struct ct_series *series_of(struct ct_analysis *analysis, const struct ct_flow *flow)
{
    return flow->note ? analysis->series[CT_SERIES_FLOW].all[flow->note - 1] : NULL;
}

void ct_count_unfinished_flow(const struct ct_flow *flow, void *analysis)
{
    struct ct_series *series = series_of(analysis, flow);

    if (series &&
        (series->flow.unfinished++ == 0 || flow->begin_time < series->flow.first_unfinished_at))
        series->flow.first_unfinished_at = flow->begin_time;
}

static void finish_flow(struct ct_series *series, const struct ct_flow *flow)
{
    uint64_t latency = flow->last_time - CT_MIN(flow->begin_time, flow->last_time);

    if (series->values.count == 0 || latency > series->values.max)
        series->flow.max_id = flow->id;
    ct_histogram_add(&series->values, latency, flow->begin_time);
}

static void count_flow_marker(struct ct_analysis *analysis, const struct ct_event *event,
                              struct ct_analysed_event *analysed)
{
    struct ct_flow *flow =
        ct_flow_matcher_match(&analysis->flows, event, (uint32_t)analysed->thread->pid);
    struct ct_series *series = flow ? series_of(analysis, flow) : NULL;

    /* A begin names the flow's series. An end with no begin is counted under its own name. */
    if (!series && event->kind != CT_FLOW_STEP)
        series = ct_series_of_event(&analysis->series[CT_SERIES_FLOW], event, 0, analysed->thread);
    if (!flow) {
        if (event->kind == CT_FLOW_END)
            series->flow.unmatched++;
        return;
    }
    if (event->kind == CT_FLOW_BEGIN)
        flow->note = series->number + 1;
    else if (event->kind == CT_FLOW_END)
        finish_flow(series, flow);
    analysed->series = series;
    analysed->flow = flow->serial;
    analysed->start = flow->begin_time;
}

static void count_drops(struct ct_analysis *analysis, struct ct_analysis_track *track,
                        const struct ct_event *event)
{
    const struct ct_loss *loss = event->value.payload;
    struct ct_series *series = ct_series_of_name(&analysis->series[CT_SERIES_DROPS], ct_strview(""),
                                                 false, track->thread->number, track->thread);

    analysis->lost.spans += loss->spans;
    analysis->lost.events += loss->events;
    track->epoch = ++analysis->last_epoch; /* a period measured across the drop would be too long */
    if (series->values.count++ == 0)
        series->drops.first_at = event->time;
    series->drops.last_at = event->time;
    series->drops.spans += loss->spans;
    series->drops.events += loss->events;
}

static void count_argument(struct ct_analysis *analysis, struct ct_analysis_track *track,
                           const struct ct_event *event)
{
    const enum ct_site_role role = ct_site_role(analysis, event->site);

    if (role == CT_ROLE_NONE || track->depth == 0)
        return;
    if (role == CT_ROLE_WAKE)
        ct_deadline_set_wake(analysis, track, event);
    else
        ct_evidence_add_argument(analysis, track, event, role);
}

static void count_log(struct ct_analysis *analysis, const struct ct_analysed_thread *thread,
                      const struct ct_event *event)
{
    struct ct_last_log *last = &analysis->last_log;
    unsigned level = CT_MIN(event->flags, CT_ERROR);

    if (analysis->logs[level]++ == 0 || event->time < analysis->first_log_at[level])
        analysis->first_log_at[level] = event->time;
    if (event->time >= last->time) {
        last->thread = thread;
        last->time = event->time;
        *ct_put(last->text, event->value.text,
                ct_text_fit(event->value.text, event->length, sizeof last->text - 1)) = '\0';
    }
}

void ct_count_point_event(struct ct_analysis *analysis, struct ct_analysis_track *track,
                          const struct ct_event *event)
{
    struct ct_analysed_event analysed = {
        .event = event, .thread = track->thread, .start = event->time};

    if (ct_event_is(event, CT_EVIDENCE)) {
        if (track->is_sched_lane)
            ct_evidence_add_instant(analysis, ct_lane_owner(analysis, track, event), event);
        return;
    }
    switch (event->kind) {
    case CT_COUNTER:
        analysed.series = count_counter(analysis, track->thread, event);
        break;
    case CT_INSTANT:
        analysed.series = count_instant(analysis, track->thread, event);
        break;
    case CT_FRAME:
        ct_loop_add_frame(analysis, track, &analysed);
        break;
    case CT_LOG:
        count_log(analysis, track->thread, event);
        break;
    case CT_CRASH:
        ct_crash_add(analysis, track->thread, event);
        break;
    case CT_DROPPED:
        count_drops(analysis, track, event);
        break;
    case CT_OVERRUN:
        ct_deadline_overrun(analysis, track, event);
        break;
    case CT_ARG:
        count_argument(analysis, track, event);
        break;
    case CT_SNAPSHOT: /* in no table, though the report draws it */
        break;
    default:
        if (ct_event_is(event, CT_FLOW_MARKER))
            count_flow_marker(analysis, event, &analysed);
        else if (ct_event_is(event, CT_GENERIC_INSTANT))
            analysed.series = count_instant(analysis, track->thread, event);
        break;
    }
    if (CT_UNLIKELY(analysis->options.on_event))
        analysis->options.on_event(&analysed, analysis->options.context);
}
