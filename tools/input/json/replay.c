#include "input/json/replay.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/min_heap.h"
#include "base/time.h"
#include "cli/progress.h"
#include "cli/status.h"
#include "input/event_buffer.h"
#include "input/json/held_records.h"
#include "input/json/ranges.h"
#include "stream/flow_matcher.h"
#include "stream/kinds.h"
#include "stream/site.h"

#define ROUNDING 2 /* ns by which a start plus a duration may miss the true end */

/* A PROGRESS event is written after this many records, or this much of the trace's time. */
#define PROGRESS_RECORDS 256
#define PROGRESS_TIME (10 * CT_MS)

/* In a file with more threads than this, each has a track only from its first event to its last. */
#define RESIDENT_THREADS 4096

struct span_end {
    uint64_t time; /* CT_NEVER for a span that waits for an "E" */
    bool cut;
    bool missing; /* the file has no end for the span, so it ends with its parent or the trace */
};

struct replay_thread {
    CT_SPAN_STACK(struct span_end); /* when each open span ends; `stream` has their begins */
    bool declared;
    uint32_t track;
    uint64_t records_done;
    struct ct_lane_set overlaps; /* for spans that do not nest */
};

/* One pass over the records. */
struct replay {
    struct ct_json_trace *trace;
    struct replay_thread *threads;
    struct ct_min_heap ends; /* of complete spans; the tie holds the thread and the lane */
    struct ct_json_ranges ranges;
    struct ct_flow_matcher flows; /* with a flow's scope in place of its process */
    struct ct_held_records held;
    uint64_t records_done, progress_time;
    uint64_t work_done;                        /* as reported to the progress line */
    uint64_t stray_ends, unended, overlapping; /* counts for the warnings */
    bool ended, too_deep, out_of_tracks;
    struct ct_event_buffer buffer;
    struct ct_stream_builder stream;
};

struct json_input {
    struct ct_input input;
    struct ct_json_trace trace;
    struct replay *replay; /* NULL until the first read after a rewind */
};

static void declare(struct replay *replay, uint32_t number, uint64_t time)
{
    const struct ct_thread_table *table = &replay->trace->table;
    const struct ct_json_thread *json_thread = &table->threads[number];
    struct replay_thread *thread = &replay->threads[number];
    struct ct_track info = {table->processes[json_thread->process].info, json_thread->kind,
                            json_thread->tid, ""};

    memcpy(info.name, json_thread->name, sizeof info.name);
    thread->track = ct_stream_builder_add_track(&replay->stream, &info, time);
    thread->declared = thread->track != CT_NO_TRACK;
    replay->out_of_tracks |= !thread->declared;
}

static void end_track_if_done(struct replay *replay, uint32_t number, uint64_t time)
{
    struct replay_thread *thread = &replay->threads[number];

    if (replay->trace->table.thread_count > RESIDENT_THREADS && thread->declared &&
        !thread->depth && thread->records_done == replay->trace->table.threads[number].records) {
        ct_stream_builder_end_track(&replay->stream, thread->track, time);
        thread->declared = false;
    }
}

static struct ct_event event_of(const struct replay *replay, const struct ct_json_record *record)
{
    struct ct_event event = ct_event_with(record->kind, replay->threads[record->thread].track,
                                          ct_json_trace_time(replay->trace, record->time),
                                          ct_json_record_text(record), record->length);

    if (!record->length && ct_value_type(record->kind, record->flags) != CT_VALUE_TEXT)
        event.value.id = record->value;
    event.site = record->site;
    event.flags = record->flags;
    return event;
}

static void put_args(struct replay *replay, const struct ct_json_record *record, uint32_t track)
{
    for (const char *at = ct_json_record_args(record); at < ct_json_record_end(record);) {
        const struct ct_json_record_arg *arg = (const void *)at;
        /* The stream builder raises time 0 to that of the track's last event. */
        struct ct_event put = ct_event_with(CT_ARG, track, 0, arg + 1, arg->length);

        if (!(arg->flags & CT_TEXT))
            put.value.id = arg->value;
        put.site = arg->site;
        put.flags = arg->flags;
        ct_stream_builder_put(&replay->stream, &put);
        at += sizeof *arg + CT_JSON_PADDED(arg->length);
    }
}

static void put_end(struct replay *replay, uint32_t track, uint64_t time, bool cut)
{
    struct ct_event end = ct_event_at(CT_END, track, time);

    end.flags = cut ? CT_CUT : 0;
    ct_stream_builder_put(&replay->stream, &end);
}

static void end_innermost(struct replay *replay, struct replay_thread *thread, uint64_t time)
{
    const struct span_end *end = CT_SPAN_POP(*thread);

    replay->unended += end->missing;
    put_end(replay, thread->track, time, end->missing || end->cut);
}

static void end_spans_before(struct replay *replay, uint64_t limit)
{
    while (replay->ends.count && replay->ends.entries[0].time < limit) {
        struct ct_min_heap_entry due = replay->ends.entries[0];
        uint32_t number = (uint32_t)(due.tie >> 32);
        uint32_t lane = (uint32_t)due.tie;
        struct replay_thread *thread = &replay->threads[number];

        ct_min_heap_pop(&replay->ends);
        if (lane != CT_NO_LANE) {
            put_end(replay, thread->overlaps.tracks[lane], due.time, false);
            ct_lane_allocator_release(&thread->overlaps.lanes, lane);
            continue;
        }
        while (thread->depth && CT_SPAN_TOP(*thread)->time <= due.time)
            end_innermost(replay, thread, due.time);
        end_track_if_done(replay, number, due.time);
    }
}

static void put_begin(struct replay *replay, const struct ct_json_record *record,
                      struct ct_event *event)
{
    event->kind = CT_BEGIN;
    replay->too_deep |= !ct_stream_builder_put(&replay->stream, event);
    put_args(replay, record, event->track);
}

static void schedule_end(struct replay *replay, uint64_t end, uint32_t thread, uint32_t lane)
{
    struct ct_min_heap_entry entry = {end, (uint64_t)thread << 32 | lane};

    CT_REQUIRE_MEMORY(ct_min_heap_push(&replay->ends, entry));
}

/* For a span that only partly overlaps another of its thread. */
static void begin_on_lane(struct replay *replay, const struct ct_json_record *record,
                          struct ct_event *event, uint64_t end)
{
    const struct ct_json_thread *json_thread = &replay->trace->table.threads[record->thread];
    struct replay_thread *thread = &replay->threads[record->thread];
    char name[sizeof json_thread->name];

    if (*json_thread->name)
        snprintf(name, sizeof name, "%.48s overlap", json_thread->name);
    else
        snprintf(name, sizeof name, "thread %d overlap", json_thread->tid);

    uint32_t lane = ct_lane_set_take(&thread->overlaps, &replay->stream, thread->track,
                                     CT_FIBER_LANE, name, event->time);

    if ((replay->out_of_tracks = lane == CT_NO_LANE))
        return;
    replay->overlapping++;
    event->track = thread->overlaps.tracks[lane];
    event->flags |= record->cut ? CT_CUT : 0;

    put_begin(replay, record, event);
    schedule_end(replay, end, record->thread, lane);
}

/*
 * Whether a span fits inside the thread's innermost open one. Errors of rounding are mended: a span
 * that should have ended by `start` is ended there, and `end` may be moved to the parent's.
 */
static bool fit_in_parent(struct replay *replay, struct replay_thread *thread, uint64_t start,
                          uint64_t *end)
{
    for (const struct span_end *parent; (parent = CT_SPAN_TOP(*thread)) && parent->time < *end;) {
        if (parent->time - start <= ROUNDING)
            end_innermost(replay, thread, start);
        else if (*end - parent->time <= ROUNDING)
            *end = parent->time;
        else
            return false;
    }
    return true;
}

static void begin_span(struct replay *replay, const struct ct_json_record *record,
                       struct ct_event *event)
{
    struct replay_thread *thread = &replay->threads[record->thread];
    struct span_end end = {CT_NEVER, record->cut & CT_CUT_AT_END,
                           record->type == CT_JSON_UNFINISHED};

    if (end.missing) {
        end.time = thread->depth ? CT_SPAN_TOP(*thread)->time
                                 : ct_json_trace_time(replay->trace, replay->trace->last_time);
    } else if (record->type == CT_JSON_SPAN) {
        end.time = event->time + record->extent - 1;
        if (!fit_in_parent(replay, thread, event->time, &end.time)) {
            begin_on_lane(replay, record, event, end.time);
            return;
        }
    }
    if (record->cut & CT_CUT_AT_BEGIN)
        event->flags |= CT_CUT;

    put_begin(replay, record, event);
    if (replay->too_deep)
        return;
    *(struct span_end *)ct_allocated(CT_SPAN_PUSH(*thread)) = end;
    if (end.time != CT_NEVER)
        schedule_end(replay, end.time, record->thread, CT_NO_LANE);
}

static void end_span(struct replay *replay, const struct ct_json_record *record,
                     struct ct_event *event)
{
    struct replay_thread *thread = &replay->threads[record->thread];

    if (thread->depth == 0 || CT_SPAN_TOP(*thread)->time != CT_NEVER) {
        replay->stray_ends++;
        return;
    }
    put_args(replay, record, event->track);
    end_innermost(replay, thread, event->time);
}

/* An overrun has the site of its span, but JSON holds only that span's name. */
static uint32_t site_of_open_span(const struct ct_track_state *track, uint32_t name_site)
{
    for (size_t depth = track->depth; depth-- > 0;)
        if (ct_site(track->open[depth].site)->name_site == name_site)
            return track->open[depth].site;
    return name_site;
}

/* Only a span can have arguments, so an instant that has some becomes a span of no length. */
static void put_point(struct replay *replay, const struct ct_json_record *record,
                      struct ct_event *event)
{
    const struct ct_track_state *track = &replay->stream.state.tracks[event->track];
    bool stray_argument = event->kind == CT_ARG && track->depth == 0;

    if (event->kind == CT_OVERRUN)
        event->site = site_of_open_span(track, event->site);
    if (stray_argument || ct_json_record_args(record) < ct_json_record_end(record)) {
        struct ct_event begin =
            stray_argument ? ct_event_at(CT_BEGIN, event->track, event->time) : *event;

        begin.site = event->site;
        put_begin(replay, record, &begin);
        if (stray_argument)
            ct_stream_builder_put(&replay->stream, event);
        put_end(replay, event->track, event->time, false);
    } else {
        event->time = ct_event_is(event, CT_TIMED) ? event->time : 0;
        ct_stream_builder_put(&replay->stream, event);
    }
}

static void begin_range(struct replay *replay, const struct ct_json_record *record,
                        struct ct_event *event)
{
    uint32_t process = replay->trace->table.threads[record->thread].process;

    replay->out_of_tracks =
        !ct_json_ranges_begin(&replay->ranges, process, record, &replay->stream, event);

    event->flags = CT_ID;
    event->value.id = record->value;
    event->length = 0;
    put_begin(replay, record, event);
}

static void end_range(struct replay *replay, const struct ct_json_record *record,
                      struct ct_event *event)
{
    struct ct_event end =
        ct_event_at(CT_END, ct_json_ranges_end(&replay->ranges, record), event->time);

    if (end.track == CT_NO_TRACK) {
        replay->stray_ends++;
        return;
    }
    end.thread = event->thread;
    put_args(replay, record, end.track);
    ct_stream_builder_put(&replay->stream, &end);
}

/* Our ids have no scope, so a flow gets this one if a flow of another scope is using its id. */
static uint64_t alias_of(const struct ct_json_record *record)
{
    return ct_hash(record->value ^ ct_json_record_scope(record));
}

static void put_flow_marker(struct replay *replay, const struct ct_json_record *record,
                            struct ct_event *event)
{
    const struct ct_site *site = ct_site(record->site);
    uint64_t scope = ct_json_record_scope(record);
    uint64_t alias = alias_of(record);
    const struct ct_flow *same_id = ct_flow_matcher_find(&replay->flows, record->value, scope);
    bool aliased = (same_id && same_id->process != scope) ||
                   ct_flow_matcher_find(&replay->flows, alias, scope);

    /* The loader has dropped only the repeats that came after the first of our own markers. */
    if (replay->trace->has_markers && !strcmp(site->name, "flow") &&
        !strcmp(site->category, "flow"))
        return;
    event->length = 0;
    event->value.id = aliased ? alias : record->value;
    replay->flows.ended_limit = CT_ENDED_FLOWS_MAX;
    CT_REQUIRE_MEMORY(ct_flow_matcher_match(&replay->flows, event, scope, 0).flow ||
                      event->kind != CT_FLOW_BEGIN);
    ct_stream_builder_put(&replay->stream, event);
}

/* Whether a record of the same time may have to come first. */
static bool is_early(const struct replay *replay, const struct ct_json_record *record)
{
    if (record->type == CT_JSON_RANGE_END)
        return !ct_json_ranges_are_open(&replay->ranges, record);
    if (record->type != CT_JSON_FLOW)
        return false;

    const uint64_t scope = ct_json_record_scope(record);
    const struct ct_flow *flow = ct_flow_matcher_find(&replay->flows, alias_of(record), scope);

    flow = flow ? flow : ct_flow_matcher_find(&replay->flows, record->value, scope);

    const bool is_in_flight = flow && flow->process == scope && !flow->has_ended;

    /* A begin waits for the end of the flow that had its id. */
    return is_in_flight == (record->kind == CT_FLOW_BEGIN);
}

static void put_by_type(void *context, const struct ct_json_record *record)
{
    static void (*const by_type[])(struct replay *, const struct ct_json_record *,
                                   struct ct_event *) = {
        [CT_JSON_SPAN] = begin_span,         [CT_JSON_UNFINISHED] = begin_span,
        [CT_JSON_BEGIN] = begin_span,        [CT_JSON_END] = end_span,
        [CT_JSON_POINT] = put_point,         [CT_JSON_FLOW] = put_flow_marker,
        [CT_JSON_RANGE_BEGIN] = begin_range, [CT_JSON_RANGE_END] = end_range,
    };
    struct replay *replay = context;
    struct ct_event event = event_of(replay, record);

    by_type[record->type](replay, record, &event);
    replay->threads[record->thread].records_done++;
    end_track_if_done(replay, record->thread, ct_json_trace_time(replay->trace, record->time));
}

static void put_record(struct replay *replay, const struct ct_json_record *record)
{
    struct replay_thread *thread = &replay->threads[record->thread];
    uint64_t time = ct_json_trace_time(replay->trace, record->time);

    ct_held_records_release(&replay->held, record->time, put_by_type, replay);
    /* Spans that end at this very time end first, except that an overrun belongs inside them. */
    end_spans_before(replay, time + (record->kind != CT_OVERRUN));
    if (++replay->records_done % PROGRESS_RECORDS == 0 ||
        time - replay->progress_time > PROGRESS_TIME) {
        replay->progress_time = time;
        *ct_batch_next(&replay->stream.batch) = ct_event_at(CT_PROGRESS, 0, time);
    }

    if (!thread->declared)
        declare(replay, record->thread, time);
    if (!replay->out_of_tracks &&
        !(is_early(replay, record) && ct_held_records_add(&replay->held, record)))
        put_by_type(replay, record);
}

/* After the last record: ends the complete spans, and cuts what is still open. */
static void finish(struct replay *replay)
{
    struct ct_json_trace *trace = replay->trace;
    const struct ct_stream_state *state = &replay->stream.state;

    ct_held_records_release(&replay->held, INT64_MAX, put_by_type, replay);
    end_spans_before(replay, CT_NEVER);
    for (uint32_t track = 0; track < state->count; track++) {
        replay->unended += state->tracks[track].depth;
        while (state->tracks[track].depth)
            put_end(replay, track, ct_json_trace_time(trace, trace->last_time), true);
    }
    replay->ended = true;
    if (trace->replayed)
        return;
    trace->replayed = true;
    if (replay->stray_ends)
        ct_cli_warn("%s: ends left out, for want of a begin: %" PRIu64, trace->name,
                    replay->stray_ends);
    if (replay->unended)
        ct_cli_warn("%s: spans cut, for want of an end: %" PRIu64, trace->name, replay->unended);
    if (replay->overlapping)
        ct_cli_warn("%s: spans put beside their thread, since they do not nest: %" PRIu64,
                    trace->name, replay->overlapping);
}

static struct replay *new_replay(struct ct_json_trace *trace)
{
    size_t thread_count = trace->table.thread_count;
    struct replay *replay = ct_xalloc(sizeof *replay);

    replay->trace = trace;
    ct_stream_builder_reset(&replay->stream, ct_event_buffer_sink(&replay->buffer));
    replay->stream.lane_count = trace->table.lanes_used;
    replay->threads = ct_xalloc(thread_count * sizeof *replay->threads);
    for (uint32_t i = 0; thread_count <= RESIDENT_THREADS && i < thread_count; i++)
        declare(replay, i, ct_json_trace_time(trace, trace->first_time));
    return replay;
}

static int json_read(struct ct_input *input, const struct ct_event **events, struct ct_error *error)
{
    struct json_input *self = CT_CONTAINER(input, struct json_input, input);
    struct replay *replay = self->replay = self->replay ? self->replay : new_replay(&self->trace);
    struct ct_batch *batch = &replay->stream.batch;

    while (!replay->ended && replay->buffer.count == 0 && !batch->failure) {
        const struct ct_json_record *record = ct_json_sorter_next(&self->trace.sorter);

        if (self->trace.sorter.failure)
            return ct_json_sorter_check(&self->trace.sorter, error);
        if (record)
            put_record(replay, record);
        else
            finish(replay);
        if (replay->out_of_tracks)
            return CT_FAIL(error, E2BIG,
                           "%s: more threads and overlapping spans at once than the limit of %d",
                           input->name, CT_TRACK_MAX);
        if (replay->too_deep)
            return CT_JSON_FAIL_DEPTH(&self->trace, error);
    }

    uint64_t done = (uint64_t)((ct_u128)input->size * replay->records_done /
                               CT_MAX(replay->trace->record_count, 1));

    ct_progress_advance(done - replay->work_done);
    replay->work_done = done;
    return ct_event_buffer_take_batch(&replay->buffer, batch, events, error);
}

static int json_rewind(struct ct_input *input, struct ct_error *error)
{
    struct json_input *self = CT_CONTAINER(input, struct json_input, input);
    struct replay *replay = self->replay;

    (void)error;
    if (!replay)
        return 0;
    for (size_t i = 0; i < replay->trace->table.thread_count; i++) {
        CT_SPAN_STACK_FREE(replay->threads[i]);
        ct_lane_set_free(&replay->threads[i].overlaps);
    }
    ct_json_sorter_rewind(&replay->trace->sorter);
    ct_free(replay->threads);
    ct_min_heap_free(&replay->ends);
    ct_json_ranges_free(&replay->ranges);
    ct_held_records_free(&replay->held);
    ct_flow_matcher_free(&replay->flows);
    ct_event_buffer_free(&replay->buffer);
    ct_stream_builder_free(&replay->stream);
    ct_free(replay);
    self->replay = NULL;
    return 0;
}

static void json_close(struct ct_input *input)
{
    struct json_input *self = CT_CONTAINER(input, struct json_input, input);

    json_rewind(input, NULL);
    ct_json_sorter_free(&self->trace.sorter);
    ct_thread_table_free(&self->trace.table);
    ct_free(self);
}

struct ct_input *ct_json_replay_new(struct ct_json_trace **trace)
{
    static const struct ct_input_calls calls = {json_read, json_rewind, json_close};
    struct json_input *self = ct_xalloc(sizeof *self);
    self->input.calls = &calls;
    *trace = &self->trace;
    return &self->input;
}
