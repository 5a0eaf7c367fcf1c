/* The sink itself, and the spans, which are most of any trace. */
#include "analysis/analysis.h"

#include <string.h>

#include "analysis/follower.h"
#include "base/alloc.h"
#include "stream/kinds.h"

static struct ct_analysis *analysis_of(struct ct_sink *sink)
{
    return CT_CONTAINER(sink, struct ct_analysis, sink);
}

CT_INLINE struct ct_open_span *push(struct ct_analysis *analysis, struct ct_analysis_track *track,
                                    const struct ct_event *event, struct ct_series *series)
{
    if (!ct_stored(analysis, series && CT_RESERVE(track->open, track->capacity, track->depth + 1)))
        return NULL;

    struct ct_open_span *span = &track->open[track->depth++];

    span->series = series;
    span->start = event->time;
    span->inner = 0;
    span->budget = event->value.id;
    span->flags = event->flags;
    span->first_part = (uint32_t)track->part_count;
    return span;
}

CT_INLINE void begin_span(struct ct_analysis *analysis, struct ct_analysis_track *track,
                          const struct ct_event *event)
{
    struct ct_series *series =
        ct_catalog_of(&analysis->of[CT_OF_SPAN], event, track->scope, track->place);

    if (series &&
        (track->depth == 0 || track->open[track->depth - 1].series->values.count < CT_SELDOM))
        ct_loop_span(analysis, track, event, series);
    push(analysis, track, event, series);
}

static enum ct_miss why_missed(const struct ct_open_span *span, uint64_t excess)
{
    if (!(span->flags & CT_KNOWN_CAUSE))
        return CT_MISS_UNKNOWN;
    if (span->cause.preempted + span->cause.blocked < excess || span->budget == 0)
        return CT_MISS_RUNNING;
    return span->cause.preempted >= span->cause.blocked ? CT_MISS_PREEMPTED : CT_MISS_BLOCKED;
}

static CT_NOINLINE void count_miss(struct ct_analysis *analysis, struct ct_analysis_track *track,
                                   uint64_t end, bool cut)
{
    const struct ct_open_span *span = &track->open[track->depth];
    struct ct_span_figures *figures = &span->series->span;
    const struct ct_case *worst = figures->worst_miss;
    uint64_t excess = end - span->start - span->budget;

    figures->misses++;
    figures->misses_by[why_missed(span, excess)]++;
    if (!worst || excess > worst->duration - worst->budget)
        ct_stored(analysis, ct_case_keep(&figures->worst_miss, 1, track, end, cut));
}

static CT_NOINLINE void count_cut(struct ct_analysis *analysis, struct ct_analysis_track *track,
                                  uint64_t end)
{
    const struct ct_open_span *span = &track->open[track->depth];
    struct ct_span_figures *figures = &span->series->span;

    figures->cut++;
    if (!figures->longest_cut || end - span->start > figures->longest_cut->duration)
        ct_stored(analysis, ct_case_keep(&figures->longest_cut, 1, track, end, true));
}

static CT_NOINLINE void keep_among_worst(struct ct_analysis *analysis,
                                         struct ct_analysis_track *track, uint64_t end)
{
    struct ct_span_figures *figures = &track->open[track->depth].series->span;
    size_t limit = analysis->options.extra_cases + 1;

    ct_stored(analysis, ct_case_keep(&figures->worst, limit, track, end, false));
    for (const struct ct_case *it = figures->worst; it; it = it->shorter)
        if (--limit == 0)
            figures->bar = it->duration + 1;
}

static CT_NOINLINE void show_span(struct ct_analysis *analysis,
                                  const struct ct_analysis_track *track, const struct ct_event *end,
                                  const struct ct_analysed_thread *place)
{
    const struct ct_open_span *span = &track->open[track->depth];
    struct ct_analysed_event sighting = {
        .event = end,
        .series = span->series,
        .place = place,
        .start = span->start,
        .budget = span->flags & CT_BUDGET ? span->budget : 0,
        .depth = track->depth,
        .cut = (span->flags | end->flags) & CT_CUT,
    };

    analysis->options.watch(&sighting, analysis->options.context);
}

CT_INLINE void end_span(struct ct_analysis *analysis, struct ct_analysis_track *track,
                        const struct ct_event *event)
{
    const struct ct_open_span *span = &track->open[--track->depth];
    struct ct_series *series = span->series;
    uint64_t duration = event->time - span->start;
    uint64_t self = duration - span->inner;
    bool cut = (span->flags | event->flags) & CT_CUT;

    if (span->flags & CT_BUDGET) {
        series->span.budgeted++;
        series->span.budget = span->budget;
        if (CT_UNLIKELY(duration > span->budget || span->budget == 0))
            count_miss(analysis, track, event->time, cut);
    }
    if (CT_UNLIKELY(cut)) {
        count_cut(analysis, track, event->time);
    } else {
        ct_stored(analysis, ct_histogram_add(&series->values, duration, span->start));
        series->span.self += self;
        if (CT_UNLIKELY(duration >= series->span.bar))
            keep_among_worst(analysis, track, event->time);
    }
    if (CT_UNLIKELY(analysis->options.watch))
        show_span(analysis, track, event, track->place);
    if (track->depth == 0) {
        track->part_count = 0;
        return;
    }
    track->open[track->depth - 1].inner += duration;
    if (track->part_count < track->part_capacity || ct_stored(analysis, ct_parts_make_room(track)))
        track->parts[track->part_count++] = (struct ct_part){series, self, 1};
}

static CT_NOINLINE void note_gap(struct ct_analysis *analysis, struct ct_analysis_track *lane,
                                 const struct ct_event *event)
{
    struct ct_analysed_thread *owner = ct_lane_owner(analysis, lane, event);

    if (event->kind == CT_BEGIN) {
        push(analysis, lane, event,
             ct_catalog_of(&analysis->of[CT_OF_OFF_CPU], event, owner->number, owner));
    } else if (lane->depth) {
        const struct ct_open_span *span = &lane->open[--lane->depth];
        struct ct_off_cpu_interval gap = {span->start, event->time,
                                          !strcmp(span->series->name, "preempted")};

        ct_stored(analysis,
                  ct_histogram_add(&span->series->values, gap.end - gap.start, gap.start) &&
                      ct_off_cpu_add(owner, gap));
        if (analysis->options.watch)
            show_span(analysis, lane, event, owner);
    }
}

CT_INLINE void note(struct ct_analysis *analysis, const struct ct_event *event)
{
    if (CT_UNLIKELY(event->kind == CT_TRACK)) {
        ct_track_declare(analysis, event);
        return;
    }
    if (CT_UNLIKELY(event->kind == CT_PROGRESS || event->track >= analysis->track_capacity))
        return;

    struct ct_analysis_track *track = &analysis->tracks[event->track];

    if (CT_UNLIKELY(!track->place))
        return;
    if (event->kind != CT_BEGIN && event->kind != CT_END)
        ct_note_moment(analysis, track, event);
    else if (CT_UNLIKELY(track->off_cpu))
        note_gap(analysis, track, event);
    else if (event->kind == CT_BEGIN)
        begin_span(analysis, track, event);
    else if (CT_LIKELY(track->depth))
        end_span(analysis, track, event);
}

static int analysis_write(struct ct_sink *sink, const struct ct_event *events, size_t count,
                          struct ct_error *error)
{
    struct ct_analysis *analysis = analysis_of(sink);
    size_t bookkeeping = 0;

    for (size_t i = 0; i < count; i++) {
        bookkeeping += ct_event_is(&events[i], CT_STRUCTURAL);
        note(analysis, &events[i]);
    }
    analysis->events += count - bookkeeping;
    return analysis->short_of_memory ? CT_FAIL_MEMORY(error) : 0;
}

static int analysis_start(struct ct_sink *sink, const struct ct_window *window,
                          struct ct_error *error)
{
    struct ct_analysis *analysis = analysis_of(sink);

    (void)error;
    if (!analysis->started || window->time < analysis->start)
        analysis->origin = analysis->start = window->time;
    analysis->started = true;
    return 0;
}

static int analysis_flush(struct ct_sink *sink, struct ct_error *error)
{
    (void)sink;
    (void)error;
    return 0;
}

static int analysis_stop(struct ct_sink *sink, uint64_t time, struct ct_error *error)
{
    struct ct_analysis *analysis = analysis_of(sink);

    (void)error;
    analysis->end = CT_MAX(CT_MAX(analysis->end, time), analysis->start);
    for (size_t i = 0; i < analysis->track_capacity; i++)
        ct_track_retire(&analysis->tracks[i]);
    ct_flow_matcher_clear(&analysis->flows);
    ct_loops_judge(analysis);
    return 0;
}

static void analysis_close(struct ct_sink *sink)
{
    struct ct_analysis *analysis = analysis_of(sink);

    for (size_t i = 0; i < CT_SUBJECT_COUNT; i++)
        ct_catalog_free(&analysis->of[i]);
    for (size_t i = 0; i < analysis->track_capacity; i++) {
        ct_free(analysis->tracks[i].open);
        ct_free(analysis->tracks[i].parts);
    }
    for (size_t i = 0; i < analysis->place_count; i++) {
        ct_free(analysis->places[i]->gaps);
        ct_free(analysis->places[i]);
    }
    ct_free(analysis->tracks);
    ct_free(analysis->places);
    ct_hash_table_free(&analysis->places_by_id);
    ct_flow_matcher_free(&analysis->flows);
    ct_free(analysis);
}

struct ct_analysis *ct_analysis_new(const struct ct_analysis_options *options)
{
    static const struct ct_sink_calls calls = {
        .start = analysis_start,
        .write = analysis_write,
        .flush = analysis_flush,
        .stop = analysis_stop,
        .close = analysis_close,
    };
    struct ct_analysis *analysis = ct_alloc(sizeof *analysis);

    if (!analysis)
        return NULL;
    analysis->sink.calls = &calls;
    analysis->options = *options;
    analysis->places_by_id = CT_HASH_TABLE_OF(struct ct_analysed_thread *);
    for (enum ct_subject subject = 0; subject < CT_SUBJECT_COUNT; subject++)
        ct_catalog_init(&analysis->of[subject], subject, options->pinned, options->pinned_count);
    ct_flow_matcher_init(&analysis->flows);
    analysis->flows.abandoned = ct_note_unfinished;
    analysis->flows.context = analysis;
    return analysis;
}

void ct_analysis_free(struct ct_analysis *analysis)
{
    if (analysis)
        analysis_close(&analysis->sink);
}
