/* The sink itself, and the spans, which are most of any trace. */
#include "analysis/analysis.h"

#include <string.h>

#include "analysis/tracks.h"
#include "base/alloc.h"
#include "stream/kinds.h"

static struct ct_analysis *analysis_of(struct ct_sink *sink)
{
    return CT_CONTAINER(sink, struct ct_analysis, sink);
}

CT_INLINE struct ct_open_span *push(struct ct_analysis *analysis, struct ct_analysis_track *track,
                                    const struct ct_event *event, struct ct_series *series)
{
    if (!ct_check_memory(analysis,
                         series && CT_RESERVE(track->open, track->capacity, track->depth + 1)))
        return NULL;

    struct ct_open_span *span = &track->open[track->depth++];

    span->series = series;
    span->start = event->time;
    span->child_time = 0;
    span->budget = event->value.id;
    span->flags = event->flags;
    span->first_inner = (uint32_t)track->inner_count;
    return span;
}

CT_INLINE void begin_span(struct ct_analysis *analysis, struct ct_analysis_track *track,
                          const struct ct_event *event)
{
    struct ct_series *series =
        ct_series_of_event(&analysis->series[CT_SERIES_SPAN], event, track->scope, track->thread);

    if (series &&
        (track->depth == 0 || track->open[track->depth - 1].series->values.count < CT_FEW_SPANS))
        ct_loop_add_begin(analysis, track, event, series);
    push(analysis, track, event, series);
}

static enum ct_miss_cause why_missed(const struct ct_open_span *span, uint64_t excess)
{
    if (!(span->flags & CT_HAS_SCHED_STATS))
        return CT_MISS_UNKNOWN;
    if (span->sched.preempted + span->sched.blocked < excess || span->budget == 0)
        return CT_MISS_RUNNING;
    return span->sched.preempted >= span->sched.blocked ? CT_MISS_PREEMPTED : CT_MISS_BLOCKED;
}

static CT_NOINLINE void count_miss(struct ct_analysis *analysis, struct ct_analysis_track *track,
                                   uint64_t end, bool cut)
{
    const struct ct_open_span *span = &track->open[track->depth];
    struct ct_span_stats *stats = &span->series->span;
    const struct ct_worst_case *worst = stats->worst_miss;
    uint64_t excess = end - span->start - span->budget;

    stats->misses++;
    stats->misses_by[why_missed(span, excess)]++;
    if (!worst || excess > worst->duration - worst->budget)
        ct_check_memory(analysis, ct_worst_case_add(&stats->worst_miss, 1, track, end, cut));
}

static CT_NOINLINE void count_cut(struct ct_analysis *analysis, struct ct_analysis_track *track,
                                  uint64_t end)
{
    const struct ct_open_span *span = &track->open[track->depth];
    struct ct_span_stats *stats = &span->series->span;

    stats->cut++;
    if (!stats->longest_cut || end - span->start > stats->longest_cut->duration)
        ct_check_memory(analysis, ct_worst_case_add(&stats->longest_cut, 1, track, end, true));
}

static CT_NOINLINE void keep_among_worst(struct ct_analysis *analysis,
                                         struct ct_analysis_track *track, uint64_t end)
{
    struct ct_span_stats *stats = &track->open[track->depth].series->span;
    size_t limit = analysis->options.extra_cases + 1;

    ct_check_memory(analysis, ct_worst_case_add(&stats->worst, limit, track, end, false));
    for (const struct ct_worst_case *worst = stats->worst; worst; worst = worst->shorter)
        if (--limit == 0)
            stats->worst_threshold = worst->duration + 1;
}

static CT_NOINLINE void notify_span_end(struct ct_analysis *analysis,
                                        const struct ct_analysis_track *track,
                                        const struct ct_event *end,
                                        const struct ct_analysed_thread *thread)
{
    const struct ct_open_span *span = &track->open[track->depth];
    struct ct_analysed_event analysed = {
        .event = end,
        .series = span->series,
        .thread = thread,
        .start = span->start,
        .budget = span->flags & CT_BUDGET ? span->budget : 0,
        .depth = track->depth,
        .cut = (span->flags | end->flags) & CT_CUT,
    };

    analysis->options.on_event(&analysed, analysis->options.context);
}

CT_INLINE void end_span(struct ct_analysis *analysis, struct ct_analysis_track *track,
                        const struct ct_event *event)
{
    const struct ct_open_span *span = &track->open[--track->depth];
    struct ct_series *series = span->series;
    uint64_t duration = event->time - span->start;
    uint64_t self = duration - span->child_time;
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
        ct_check_memory(analysis, ct_histogram_add(&series->values, duration, span->start));
        series->span.self += self;
        if (CT_UNLIKELY(duration >= series->span.worst_threshold))
            keep_among_worst(analysis, track, event->time);
    }
    if (CT_UNLIKELY(analysis->options.on_event))
        notify_span_end(analysis, track, event, track->thread);
    if (track->depth == 0) {
        track->inner_count = 0;
        return;
    }
    track->open[track->depth - 1].child_time += duration;
    if (track->inner_count < track->inner_capacity ||
        ct_check_memory(analysis, ct_inner_log_make_room(track)))
        track->inner[track->inner_count++] = (struct ct_inner_time){series, self, 1};
}

static CT_NOINLINE void handle_sched_lane_event(struct ct_analysis *analysis,
                                                struct ct_analysis_track *lane,
                                                const struct ct_event *event)
{
    struct ct_analysed_thread *owner = ct_sched_lane_owner(analysis, lane, event);

    if (event->kind == CT_BEGIN) {
        push(analysis, lane, event,
             ct_series_of_event(&analysis->series[CT_SERIES_OFF_CPU], event, owner->number, owner));
    } else if (lane->depth) {
        const struct ct_open_span *span = &lane->open[--lane->depth];
        struct ct_off_cpu_interval interval = {span->start, event->time,
                                               !strcmp(span->series->name, "preempted")};

        ct_check_memory(analysis, ct_histogram_add(&span->series->values,
                                                   interval.end - interval.start, interval.start) &&
                                      ct_off_cpu_add(owner, interval));
        if (analysis->options.on_event)
            notify_span_end(analysis, lane, event, owner);
    }
}

CT_INLINE void handle_event(struct ct_analysis *analysis, const struct ct_event *event)
{
    if (CT_UNLIKELY(event->kind == CT_TRACK)) {
        ct_track_declare(analysis, event);
        return;
    }
    if (CT_UNLIKELY(event->kind == CT_PROGRESS || event->track >= analysis->track_capacity))
        return;

    struct ct_analysis_track *track = &analysis->tracks[event->track];

    if (CT_UNLIKELY(!track->thread))
        return;
    if (event->kind != CT_BEGIN && event->kind != CT_END)
        ct_count_point_event(analysis, track, event);
    else if (CT_UNLIKELY(track->is_sched_lane))
        handle_sched_lane_event(analysis, track, event);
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
        handle_event(analysis, &events[i]);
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
    ct_loops_classify(analysis);
    return 0;
}

static void analysis_close(struct ct_sink *sink)
{
    struct ct_analysis *analysis = analysis_of(sink);

    for (size_t i = 0; i < CT_SERIES_TYPE_COUNT; i++)
        ct_series_map_free(&analysis->series[i]);
    for (size_t i = 0; i < analysis->track_capacity; i++) {
        ct_free(analysis->tracks[i].open);
        ct_free(analysis->tracks[i].inner);
    }
    for (size_t i = 0; i < analysis->thread_count; i++) {
        ct_free(analysis->threads[i]->off_cpu);
        ct_free(analysis->threads[i]);
    }
    ct_free(analysis->tracks);
    ct_free(analysis->threads);
    ct_hash_table_free(&analysis->threads_by_id);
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
    analysis->threads_by_id = CT_HASH_TABLE_OF(struct ct_analysed_thread *);
    for (enum ct_series_type type = 0; type < CT_SERIES_TYPE_COUNT; type++)
        ct_series_map_init(&analysis->series[type], type, options->pinned, options->pinned_count);
    ct_flow_matcher_init(&analysis->flows);
    analysis->flows.abandoned = ct_count_unfinished_flow;
    analysis->flows.context = analysis;
    return analysis;
}

void ct_analysis_free(struct ct_analysis *analysis)
{
    if (analysis)
        analysis_close(&analysis->sink);
}
