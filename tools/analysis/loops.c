#include "analysis/loops.h"

#include <math.h>

#include "analysis/evidence.h"
#include "analysis/worst_cases.h"

#define UNPROVEN_LOOPS_MAX 1024 /* beyond this many loops, a span must repeat to get one */
#define REGULAR_PERIODS_MIN 8
#define REGULAR_TOLERANCE 0.2 /* the quartiles of a regular loop are this close to its median */

/* A thread may have a loop of frames and a loop of spans under one name. */
static uint64_t scope_of(const struct ct_analysis_track *track, bool frames)
{
    return 2 * (uint64_t)track->thread->number + frames;
}

static CT_NOINLINE void add_to_worst(const struct ct_analysis *analysis, struct ct_series *series,
                                     const struct ct_analysis_track *track, uint64_t period,
                                     uint64_t busy)
{
    const struct ct_worst_case added = {.start = series->loop.period_start,
                                        .duration = period,
                                        .self = busy,
                                        .thread = track->thread};

    ct_worst_case_charge_off_cpu(ct_worst_list_add(analysis, series, added), track->thread);
}

/* With the watch library, the loop's sleep is a span too, but no work. */
CT_INLINE uint64_t end_of_work(const struct ct_analysis *analysis,
                               const struct ct_analysis_track *track)
{
    return analysis->explainer ? CT_MIN(track->last_end, track->last_edge) : track->last_end;
}

/* Ends a period and starts the next. Returns the start of the one that ended, or `time` if none. */
CT_INLINE uint64_t next_period(const struct ct_analysis *analysis, struct ct_series *series,
                               const struct ct_analysis_track *track, uint64_t time)
{
    struct ct_loop_stats *loop = &series->loop;
    const bool is_whole = loop->epoch == track->epoch &&
                          (CT_LIKELY(ct_gap_index_is_empty(&analysis->gap_index)) ||
                           !ct_gap_index_crosses(&analysis->gap_index, (uint32_t)track->thread->pid,
                                                 loop->period_start, time));
    uint64_t start = is_whole ? loop->period_start : time;

    if (is_whole) {
        if (series->values.count == 0)
            loop->first_period = time - start;

        double deviation = (double)(int64_t)(time - start - loop->first_period);

        loop->squares += deviation * deviation;
        ct_histogram_add(&series->values, time - start, start);

        const uint64_t busy = CT_MIN(CT_MAX(end_of_work(analysis, track), start), time) - start;

        loop->busy += busy;
        if (CT_UNLIKELY(time - start >= series->worst.threshold))
            add_to_worst(analysis, series, track, time - start, busy);
    }
    loop->epoch = track->epoch;
    loop->period_start = time;
    return start;
}

void ct_loop_add_frame(struct ct_analysis *analysis, struct ct_analysis_track *track,
                       struct ct_analysed_event *analysed)
{
    const struct ct_event *event = analysed->event;
    struct ct_series_map *loops = &analysis->series[CT_SERIES_LOOP];
    struct ct_series *series =
        ct_series_of_event(loops, event, scope_of(track, true), track->thread);

    if (series == loops->other)
        return;
    track->thread->has_frames = true;
    analysed->series = series;
    analysed->start = next_period(analysis, series, track, event->time);
}

/* The candidate loop of this span on this track, or NULL if it gets none. */
static struct ct_series *find_loop(struct ct_analysis *analysis, struct ct_analysis_track *track,
                                   struct ct_series *span)
{
    struct ct_series_map *loops = &analysis->series[CT_SERIES_LOOP];
    struct ct_strview name = ct_series_name(span);

    if (span == analysis->series[CT_SERIES_SPAN].other || track->thread->kind == CT_RANGE_LANE)
        return NULL;
    if (span->values.count == 0 && loops->count >= UNPROVEN_LOOPS_MAX)
        return ct_series_map_find(loops, name, scope_of(track, false));

    /* Count it as a run-time name, so that spans leave the other limit to frames. */
    struct ct_series *series =
        ct_series_of_name(loops, name, true, scope_of(track, false), track->thread);

    if (series == loops->other)
        return NULL;
    series->loop.span = span;
    return series;
}

/* `event` has the time at which a period begins, or that at which a wake-up ends. */
static void report(const struct ct_analysis *analysis, const struct ct_event *event,
                   const struct ct_series *series, uint64_t start)
{
    if (CT_UNLIKELY(analysis->options.on_event))
        analysis->options.on_event(
            &(struct ct_analysed_event){
                .event = event, .series = series, .thread = series->thread, .start = start},
            analysis->options.context);
}

static struct ct_series *loop_of(struct ct_analysis *analysis, struct ct_analysis_track *track,
                                 struct ct_series *span)
{
    if (CT_UNLIKELY(!span->span.loop || span->span.loop->scope != scope_of(track, false)))
        span->span.loop = find_loop(analysis, track, span);
    return span->span.loop;
}

void ct_loop_add_begin(struct ct_analysis *analysis, struct ct_analysis_track *track,
                       const struct ct_event *begin, struct ct_series *span)
{
    /* The loop's sleep repeats as often as its tick does, but is not another loop. */
    if (!span->span.loop && ct_is_wrapped_call(ct_site_role(analysis, begin->site)))
        return;

    struct ct_series *series = loop_of(analysis, track, span);

    if (!series || (begin->flags & CT_CUT))
        return;
    /* Keep the latest parent: at a trace's start, inner spans come without theirs. */
    series->loop.parent = track->depth ? CT_SPAN_TOP(*track)->series : NULL;
    report(analysis, begin, series, next_period(analysis, series, track, begin->time));
}

void ct_loop_add_wake(struct ct_analysis *analysis, struct ct_analysis_track *track,
                      const struct ct_event *event)
{
    const struct ct_open_span *span = CT_SPAN_TOP(*track);
    struct ct_series *series = loop_of(analysis, track, span->series);
    const uint64_t latency = CT_MIN((uint64_t)CT_MAX(span->wake, 0), span->start);
    struct ct_event begin = *event;

    if (!series)
        return;
    begin.time = span->start;
    if (span->flags & CT_HAS_NO_MARKER)
        series->thread = ct_lane_owner(analysis, track, event);
    if (series->loop.period_start != span->start) /* it is not outermost */
        report(analysis, &begin, series, next_period(analysis, series, track, span->start));
    if (!series->loop.wake)
        series->loop.wake =
            ct_series_of_name(&analysis->series[CT_SERIES_WAKE], ct_series_name(series), false,
                              series->scope, series->thread);
    ct_histogram_add(&series->loop.wake->values, latency, span->start - latency);
    report(analysis, &begin, series->loop.wake, span->start - latency);
}

static bool is_regular(const struct ct_histogram *periods)
{
    double median = (double)ct_histogram_percentile(periods, 50);

    return periods->count >= REGULAR_PERIODS_MIN && median > 0 &&
           (double)ct_histogram_percentile(periods, 25) >= median * (1 - REGULAR_TOLERANCE) &&
           (double)ct_histogram_percentile(periods, 75) <= median * (1 + REGULAR_TOLERANCE);
}

/* Whether the loop has no parent, or one that ended few times and far less often than its span. */
static bool is_outermost(const struct ct_series *series)
{
    const struct ct_series *parent = series->loop.parent, *span = series->loop.span;

    return !parent || parent->values.count == 0 ||
           (parent->values.count < CT_FEW_SPANS &&
            span->values.count > CT_FEW_SPANS * parent->values.count);
}

void ct_loops_classify(struct ct_analysis *analysis)
{
    const struct ct_series_map *loops = &analysis->series[CT_SERIES_LOOP];

    for (size_t i = 0; i < loops->count; i++) {
        struct ct_series *series = loops->all[i];
        struct ct_loop_stats *loop = &series->loop;
        bool has_frames = series->thread->has_frames;

        loop->repeats_at_top = loop->wake || (series->values.count > 0 && is_outermost(series));
        /* On a thread that has frames, those are the loop, and its spans are not listed again. */
        loop->regular =
            loop->wake ||
            (loop->repeats_at_top && (!loop->span || (!has_frames && is_regular(&series->values))));
        if (loop->repeats_at_top && loop->span) {
            loop->span->span.outermost = true;
            loop->span->span.in_loop |= loop->regular || has_frames;
        }
    }
}

uint64_t ct_loop_jitter(const struct ct_series *loop)
{
    const struct ct_histogram *periods = &loop->values;

    if (periods->count == 0)
        return 0;

    double count = (double)periods->count;
    double drift = (double)(int64_t)(periods->total - periods->count * loop->loop.first_period);
    double variance = loop->loop.squares / count - (drift / count) * (drift / count);

    return variance > 0 ? (uint64_t)(sqrt(variance) + 0.5) : 0;
}
