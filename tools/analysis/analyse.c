#include "analysis/analyse.h"

#include <string.h>

#include "analysis/crashes.h"
#include "analysis/deadlines.h"
#include "analysis/evidence.h"
#include "analysis/flow_cases.h"
#include "analysis/flows.h"
#include "analysis/loops.h"
#include "analysis/point_events.h"
#include "analysis/worst_cases.h"
#include "causes/explainer.h"
#include "cli/xalloc.h"
#include "stream/kinds.h"

static struct ct_analysis *analysis_of(struct ct_sink *sink)
{
    return CT_CONTAINER(sink, struct ct_analysis, sink);
}

CT_INLINE void push_span(struct ct_analysis_track *track, const struct ct_event *begin,
                         struct ct_series *series)
{
    struct ct_open_span *span = ct_allocated(CT_SPAN_PUSH(*track));
    span->series = series;
    span->start = begin->time;
    span->child_time = 0;
    span->flags = begin->flags;
    span->first_inner = (uint32_t)track->inner_count;
}

CT_INLINE void begin_span(struct ct_analysis *analysis, struct ct_analysis_track *track,
                          const struct ct_event *begin)
{
    struct ct_series *series =
        ct_series_of_event(&analysis->series[CT_SERIES_SPAN], begin, track->scope, track->thread);

    if (track->depth == 0 || CT_SPAN_TOP(*track)->series->values.count < CT_FEW_SPANS)
        ct_loop_add_begin(analysis, track, begin, series);
    if (CT_UNLIKELY(analysis->explainer))
        ct_evidence_begin_span(analysis, track, begin);
    push_span(track, begin, series);
    if (begin->flags & CT_BUDGET)
        ct_deadline_begin(analysis, track, begin);
}

/* The next two handle the rare cases of end_span(), and are kept out of the hot loop. */
static CT_NOINLINE void count_cut(struct ct_analysis_track *track, const struct ct_open_span *span,
                                  const struct ct_event *end)
{
    struct ct_span_stats *stats = &span->series->span;

    stats->cut++;
    if (!stats->longest_cut || end->time - span->start > stats->longest_cut->duration)
        ct_worst_case_replace(&stats->longest_cut, track, span, end);
}

static CT_NOINLINE void report_span(const struct ct_analysis *analysis,
                                    const struct ct_open_span *span, const struct ct_event *end,
                                    const struct ct_analysed_thread *thread)
{
    struct ct_analysed_event analysed = {
        .event = end,
        .series = span->series,
        .thread = thread,
        .start = span->start,
        .depth = analysis->tracks[end->track].depth,
        .cut = ct_span_is_cut(span, end),
        .is_miss = (span->flags & CT_BUDGET) && ct_span_is_miss(span, end),
    };

    analysis->options.on_event(&analysed, analysis->options.context);
}

CT_INLINE void end_span(struct ct_analysis *analysis, struct ct_analysis_track *track,
                        const struct ct_event *end)
{
    const struct ct_open_span *span = CT_SPAN_POP(*track);
    struct ct_series *series = span->series;
    uint64_t duration = end->time - span->start;
    uint64_t self = duration - span->child_time;

    if (CT_UNLIKELY(analysis->explainer))
        ct_evidence_end_span(analysis, track, span, end);
    if (span->flags & CT_BUDGET)
        ct_deadline_end(analysis, track, span, end);
    if (CT_UNLIKELY(span->flags & CT_HAS_FLOW_STEP))
        ct_stage_ends_add(&analysis->stage_ends, track, span, end->time);
    track->last_end = end->time;
    if (CT_UNLIKELY(ct_span_is_cut(span, end))) {
        count_cut(track, span, end);
    } else {
        ct_histogram_add(&series->values, duration, span->start);
        series->span.self += self;
        if (CT_UNLIKELY(duration >= series->worst.threshold))
            ct_worst_list_add_span(analysis, track, span, end);
    }
    if (CT_UNLIKELY(analysis->options.on_event))
        report_span(analysis, span, end, track->thread);
    if (track->depth == 0) {
        track->inner_count = 0;
        return;
    }
    CT_SPAN_TOP(*track)->child_time += duration;
    if (track->inner_count == track->inner_capacity)
        ct_inner_log_make_room(track);
    track->inner[track->inner_count++] = (struct ct_inner_time){series, self, 1};
}

/* A span on a scheduler lane is an interval during which the lane's owner was off the CPU. */
static CT_NOINLINE void handle_sched_lane_event(struct ct_analysis *analysis,
                                                struct ct_analysis_track *lane,
                                                const struct ct_event *event)
{
    struct ct_analysed_thread *owner = ct_lane_owner(analysis, lane, event);

    if (event->kind == CT_BEGIN) {
        push_span(
            lane, event,
            ct_series_of_event(&analysis->series[CT_SERIES_OFF_CPU], event, owner->number, owner));
    } else if (lane->depth) {
        const struct ct_open_span *span = CT_SPAN_POP(*lane);
        struct ct_off_cpu_interval interval = {span->start, event->time,
                                               !strcmp(span->series->name, "preempted")};

        ct_histogram_add(&span->series->values, event->time - span->start, span->start);
        ct_off_cpu_add(owner, interval);
        ct_evidence_add_off_cpu(analysis, lane, owner, interval);
        if (analysis->options.on_event)
            report_span(analysis, span, event, owner);
    }
}

CT_INLINE void handle_event(struct ct_analysis *analysis, const struct ct_event *event)
{
    struct ct_analysis_track *track = ct_analysis_track(analysis, event->track);

    if (CT_UNLIKELY(!track))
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

static void retire_track(struct ct_analysis *analysis, uint32_t number, uint64_t time)
{
    struct ct_analysis_track *track = ct_analysis_track(analysis, number);

    if (track)
        ct_deadline_count_missing(analysis, track, time);
    ct_track_retire(analysis, number);
}

static CT_NOINLINE void handle_structural_event(struct ct_analysis *analysis,
                                                const struct ct_event *event)
{
    if (event->kind == CT_TRACK_END) {
        retire_track(analysis, event->track, event->time);
    } else if (event->kind == CT_TRACK) {
        ct_track_declare(analysis, event);
        if (analysis->tracks[event->track].is_sched_lane) {
            ct_lane_owner(analysis, &analysis->tracks[event->track], event);
            ct_evidence_start(analysis);
        }
    } else if (analysis->explainer) {
        ct_evidence_advance(analysis, event->time);
    }
}

static int analysis_write(struct ct_sink *sink, const struct ct_event *events, size_t count,
                          struct ct_error *error)
{
    struct ct_analysis *analysis = analysis_of(sink);

    (void)error;
    analysis->events += count;
    for (const struct ct_event *event = events; event < events + count; event++) {
        if (CT_LIKELY(!ct_event_is(event, CT_STRUCTURAL))) {
            handle_event(analysis, event);
            continue;
        }
        analysis->events--;
        handle_structural_event(analysis, event);
    }
    return 0;
}

static int analysis_start(struct ct_sink *sink, const struct ct_window *window,
                          struct ct_error *error)
{
    struct ct_analysis *analysis = analysis_of(sink);

    (void)error;
    if (!analysis->started || window->time < analysis->start)
        analysis->start = window->time;
    analysis->origin = CT_MIN(analysis->origin, analysis->start);
    analysis->started = true;
    return 0;
}

static int analysis_stop(struct ct_sink *sink, uint64_t time, struct ct_error *error)
{
    struct ct_analysis *analysis = analysis_of(sink);

    (void)error;
    analysis->end = CT_MAX(CT_MAX(analysis->end, time), analysis->start);
    for (uint32_t number = 0; number < analysis->track_capacity; number++)
        retire_track(analysis, number, analysis->end);
    if (analysis->explainer)
        ct_explainer_finish(analysis->explainer);
    ct_flows_finish(analysis);
    ct_loops_classify(analysis);
    return 0;
}

struct ct_analysis *ct_analysis_new(const struct ct_analysis_options *options)
{
    static const struct ct_sink_calls calls = {
        .start = analysis_start,
        .write = analysis_write,
        .stop = analysis_stop,
    };
    struct ct_analysis *analysis = ct_xalloc(sizeof *analysis);
    analysis->sink.calls = &calls;
    analysis->options = *options;
    analysis->origin = CT_NEVER;
    analysis->findings = options->findings;
    for (enum ct_series_type type = 0; type < CT_SERIES_TYPE_COUNT; type++)
        analysis->series[type] =
            (struct ct_series_map){type, options->pinned, .pinned_count = options->pinned_count};
    ct_flows_init(analysis);
    return analysis;
}

void ct_analysis_free(struct ct_analysis *analysis)
{
    if (!analysis)
        return;
    ct_flows_free(analysis);
    for (size_t i = 0; i < CT_SERIES_TYPE_COUNT; i++)
        ct_series_map_free(&analysis->series[i]);
    ct_crashes_free(analysis);
    ct_explainer_free(analysis->explainer);
    if (!analysis->options.findings)
        ct_findings_free(analysis->findings);
    ct_free(analysis->site_roles);
    ct_tracks_free(analysis);
    ct_gap_index_free(&analysis->gap_index);
    ct_free(analysis);
}

int ct_analyse(struct ct_analysis **analysis, struct ct_input *input,
               const struct ct_analysis_options *options, struct ct_error *error)
{
    *analysis = ct_analysis_new(options);
    (*analysis)->origin = input->origin;
    return ct_input_pump(input, &(*analysis)->sink, error);
}

int ct_analyse_file(struct ct_analysis **analysis, const char *path,
                    const struct ct_interval *interval, const struct ct_analysis_options *options,
                    struct ct_error *error)
{
    struct ct_input *input = NULL;
    int code = ct_input_open(&input, path, false, interval, error);

    if (code == 0)
        code = ct_analyse(analysis, input, options, error);
    ct_input_close(input);
    return code;
}
