#include "analysis/point_events.h"

#include <math.h>

#include "analysis/count_gap.h"
#include "analysis/crashes.h"
#include "analysis/deadlines.h"
#include "analysis/evidence.h"
#include "analysis/flows.h"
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

static void count_gap_event(struct ct_analysis *analysis, const struct ct_analysed_thread *thread,
                            const struct ct_event *event)
{
    const struct ct_gap *gap = event->value.payload;

    ct_gap_index_add(&analysis->gap_index, (uint32_t)thread->pid, event);
    ct_count_gap(analysis, thread, (struct ct_found_gap){*gap, .time = event->time});
}

static void count_crash(struct ct_analysis *analysis, const struct ct_analysed_thread *thread,
                        const struct ct_event *event)
{
    ct_crash_add(analysis, thread, event);
    if (ct_event_marks_no_end(event))
        ct_count_gap(analysis, thread,
                     (struct ct_found_gap){
                         .gap.cause = CT_GAP_NO_END, .time = event->time, .is_crash = true});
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
        count_crash(analysis, track->thread, event);
        break;
    case CT_GAP:
        count_gap_event(analysis, track->thread, event);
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
            ct_flows_add_marker(analysis, track, &analysed);
        else if (ct_event_is(event, CT_GENERIC_INSTANT))
            analysed.series = count_instant(analysis, track->thread, event);
        break;
    }
    if (CT_UNLIKELY(analysis->options.on_event))
        analysis->options.on_event(&analysed, analysis->options.context);
}
