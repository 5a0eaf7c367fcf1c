/* The events that are not spans: counters, flows, instants, logs, drops and overruns. */
#include <math.h>
#include <string.h>

#include "analysis/follower.h"
#include "stream/kinds.h"
#include "stream/site.h"

static void add_reading(struct ct_series *series, const struct ct_event *event)
{
    struct ct_counter_figures *counter = &series->counter;

    if ((event->flags & CT_REAL) && isnan(event->value.real)) {
        if (counter->nans++ == 0)
            counter->first_nan_at = event->time;
        return;
    }

    struct ct_reading reading = ct_reading_of(event);
    bool first = series->values.count++ == 0;

    if (first || reading.value < counter->min.value)
        counter->min = reading;
    if (first || reading.value > counter->max.value)
        counter->max = reading;
    if (reading.time >= counter->last.time)
        counter->last = reading;
    counter->sum += reading.value;
}

static struct ct_series *note_counter(struct ct_analysis *analysis,
                                      const struct ct_analysed_thread *place,
                                      const struct ct_event *event)
{
    struct ct_series *series =
        ct_catalog_of(&analysis->of[CT_OF_COUNTER], event, (uint32_t)place->pid, place);

    if (ct_stored(analysis, series))
        add_reading(series, event);
    return series;
}

static struct ct_series *note_instant(struct ct_analysis *analysis,
                                      const struct ct_analysed_thread *place,
                                      const struct ct_event *event)
{
    struct ct_catalog *instants = &analysis->of[CT_OF_INSTANT];
    struct ct_series *series =
        event->kind == CT_INSTANT
            ? ct_catalog_of(instants, event, 0, place)
            : ct_catalog_named(instants, ct_strview(ct_kinds[event->kind].name), false, 0, place);

    if (ct_stored(analysis, series) &&
        (series->values.count++ == 0 || event->time < series->instant.first_at))
        series->instant.first_at = event->time;
    return series;
}

/* A flow's note is 1 more than the number of its series. */
static struct ct_series *series_of(struct ct_analysis *analysis, const struct ct_flow *flow)
{
    return flow->note ? analysis->of[CT_OF_FLOW].all[flow->note - 1] : NULL;
}

void ct_note_unfinished(const struct ct_flow *flow, void *analysis)
{
    struct ct_series *series = series_of(analysis, flow);

    if (series &&
        (series->flow.unfinished++ == 0 || flow->begin_time < series->flow.first_unfinished_at))
        series->flow.first_unfinished_at = flow->begin_time;
}

static void finish_flow(struct ct_analysis *analysis, struct ct_series *series,
                        const struct ct_flow *flow)
{
    uint64_t latency = flow->last_time - CT_MIN(flow->begin_time, flow->last_time);

    if (series->values.count == 0 || latency > series->values.max)
        series->flow.max_id = flow->id;
    ct_stored(analysis, ct_histogram_add(&series->values, latency, flow->begin_time));
}

static void note_flow(struct ct_analysis *analysis, const struct ct_event *event,
                      struct ct_analysed_event *sighting)
{
    struct ct_flow *flow =
        ct_flow_matcher_match(&analysis->flows, event, (uint32_t)sighting->place->pid);
    struct ct_series *series = flow ? series_of(analysis, flow) : NULL;

    if (!series && event->kind != CT_FLOW_STEP)
        series = ct_catalog_of(&analysis->of[CT_OF_FLOW], event, 0, sighting->place);
    if (event->kind != CT_FLOW_STEP && !ct_stored(analysis, series))
        return;
    if (!flow) {
        if (event->kind == CT_FLOW_END)
            series->flow.unmatched++;
        return;
    }
    if (event->kind == CT_FLOW_BEGIN)
        flow->note = series->number + 1;
    else if (event->kind == CT_FLOW_END)
        finish_flow(analysis, series, flow);
    sighting->series = series;
    sighting->flow = flow->serial;
    sighting->start = flow->begin_time;
}

static void note_drops(struct ct_analysis *analysis, struct ct_analysis_track *track,
                       const struct ct_event *event)
{
    const struct ct_loss *loss = event->value.payload;
    struct ct_series *series = ct_catalog_named(&analysis->of[CT_OF_DROPS], ct_strview(""), false,
                                                track->place->number, track->place);

    analysis->lost.spans += loss->spans;
    analysis->lost.events += loss->events;
    track->epoch = ++analysis->epochs; /* a period across the hole would be a false one */
    if (!ct_stored(analysis, series))
        return;
    if (series->values.count++ == 0)
        series->drops.first_at = event->time;
    series->drops.last_at = event->time;
    series->drops.spans += loss->spans;
    series->drops.events += loss->events;
}

/* The miss itself is counted at the span's end. This only adds what the scheduler knew. */
static void note_overrun(struct ct_analysis_track *track, const struct ct_event *event)
{
    const struct ct_overrun *overrun = event->value.payload;
    const char *name = ct_site(event->site)->name;

    for (size_t depth = track->depth; depth-- > 0;) {
        struct ct_open_span *span = &track->open[depth];

        if (strcmp(span->series->name, name) != 0)
            continue;
        if (!(span->flags & CT_BUDGET))
            span->budget = overrun->budget;
        span->flags |= CT_BUDGET;
        if ((overrun->flags & (CT_HAS_CAUSE | CT_STILL_OPEN)) == CT_HAS_CAUSE) {
            span->flags |= CT_KNOWN_CAUSE;
            span->cause =
                (struct ct_cause){overrun->preempted, overrun->blocked, overrun->page_faults};
        }
        return;
    }
}

static void note_log(struct ct_analysis *analysis, const struct ct_event *event)
{
    unsigned level = CT_MIN(event->flags, CT_ERROR);

    if (analysis->logs[level]++ == 0 || event->time < analysis->first_log_at[level])
        analysis->first_log_at[level] = event->time;
}

void ct_note_moment(struct ct_analysis *analysis, struct ct_analysis_track *track,
                    const struct ct_event *event)
{
    struct ct_analysed_event sighting = {
        .event = event, .place = track->place, .start = event->time};

    switch (event->kind) {
    case CT_COUNTER:
        sighting.series = note_counter(analysis, track->place, event);
        break;
    case CT_INSTANT:
        sighting.series = note_instant(analysis, track->place, event);
        break;
    case CT_FRAME:
        ct_loop_frame(analysis, track, event, &sighting);
        break;
    case CT_FLOW_BEGIN:
    case CT_FLOW_STEP:
    case CT_FLOW_END:
        note_flow(analysis, event, &sighting);
        break;
    case CT_LOG:
        note_log(analysis, event);
        break;
    case CT_DROPPED:
        note_drops(analysis, track, event);
        break;
    case CT_OVERRUN:
        note_overrun(track, event);
        break;
    case CT_TRACK_END:
        ct_track_retire(track);
        return;
    case CT_SNAPSHOT: /* in no table, though the report draws it */
        break;
    default:
        if (ct_event_is(event, CT_GENERIC_INSTANT))
            sighting.series = note_instant(analysis, track->place, event);
        break;
    }
    if (CT_UNLIKELY(analysis->options.watch))
        analysis->options.watch(&sighting, analysis->options.context);
}
