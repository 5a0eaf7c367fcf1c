#include "input/json/replay.h"

#include <stdio.h>

#include "base/time.h"
#include "stream/kinds.h"
#include "stream/site.h"

#define ROUNDING 2         /* ns by which a start plus a duration may miss the true end */
#define PROGRESS_EVERY 256 /* records */
#define PROGRESS_TIME (10 * CT_MS)
#define RESIDENT_THREADS 4096 /* in a file with more, each track ends after its last event */

int ct_replay_out_of_tracks(const struct ct_json_replay *replay, struct ct_error *error)
{
    return CT_FAIL(error, E2BIG,
                   "%s: more threads and overlapping spans at once than the limit of %d",
                   replay->trace->name, CT_TRACK_MAX);
}

static int declare(struct ct_json_replay *replay, uint32_t number, uint64_t time,
                   struct ct_error *error)
{
    const struct ct_thread_table *table = &replay->trace->table;
    const struct ct_json_thread *json_thread = &table->threads[number];
    struct replay_thread *thread = &replay->threads[number];
    struct ct_track info = {table->processes[json_thread->process].info, json_thread->kind,
                            json_thread->tid, ""};

    memcpy(info.name, json_thread->name, sizeof info.name);
    thread->track = ct_stream_builder_add_track(&replay->stream, &info, time);
    thread->declared = thread->track != CT_NO_TRACK;
    return thread->declared ? 0 : ct_replay_out_of_tracks(replay, error);
}

static void end_track_if_done(struct ct_json_replay *replay, uint32_t number, uint64_t time)
{
    struct replay_thread *thread = &replay->threads[number];

    if (replay->trace->table.thread_count > RESIDENT_THREADS && thread->declared &&
        !thread->depth && thread->records_done == replay->trace->table.threads[number].records) {
        ct_stream_builder_end_track(&replay->stream, thread->track, time);
        thread->declared = false;
    }
}

static struct ct_event event_of(const struct ct_json_replay *replay,
                                const struct ct_json_record *record)
{
    struct ct_event event = ct_event_with(record->kind, replay->threads[record->thread].track,
                                          ct_json_trace_time(replay->trace, record->time),
                                          ct_record_text(record), record->length);

    if (!record->length && ct_value_type(record->kind, record->flags) != CT_VALUE_TEXT)
        event.value.id = record->value;
    event.site = record->site;
    event.flags = record->flags;
    return event;
}

void ct_replay_put_args(struct ct_json_replay *replay, const struct ct_json_record *record,
                        const struct ct_event *event)
{
    for (const char *at = ct_record_args(record); at < ct_record_end(record);) {
        const struct ct_json_record_arg *arg = (const void *)at;
        /* Time 0 becomes that of the event before it. */
        struct ct_event put = ct_event_with(CT_ARG, event->track, 0, arg + 1, arg->length);

        if (!(arg->flags & CT_TEXT))
            put.value.id = arg->value;
        put.site = arg->site;
        put.flags = arg->flags;
        ct_stream_builder_put(&replay->stream, &put);
        at += sizeof *arg + CT_RECORD_PADDED(arg->length);
    }
}

static void put_end(struct ct_json_replay *replay, uint32_t track, uint64_t time, bool cut)
{
    struct ct_event end = ct_event_at(CT_END, track, time);

    end.flags = cut ? CT_CUT : 0;
    ct_stream_builder_put(&replay->stream, &end);
}

static void pop(struct ct_json_replay *replay, uint32_t number, uint64_t time)
{
    struct replay_thread *thread = &replay->threads[number];
    const struct open_span *span = &thread->open[--thread->depth];

    replay->unended += span->lacks_end;
    put_end(replay, thread->track, time, span->lacks_end || (span->cut & CT_CUT_AT_END));
}

static void end_spans_before(struct ct_json_replay *replay, uint64_t limit)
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
        while (thread->depth && thread->open[thread->depth - 1].end <= due.time)
            pop(replay, number, due.time);
        end_track_if_done(replay, number, due.time);
    }
}

static int put_begin(struct ct_json_replay *replay, const struct ct_json_record *record,
                     struct ct_event *event, struct ct_error *error)
{
    event->kind = CT_BEGIN;
    if (!ct_stream_builder_put(&replay->stream, event))
        return CT_FAIL(error, E2BIG, "%s: spans nest deeper than the limit of %d",
                       replay->trace->name, CT_DEPTH_MAX);
    ct_replay_put_args(replay, record, event);
    return 0;
}

static int schedule_end(struct ct_json_replay *replay, uint64_t end, uint32_t thread, uint32_t lane,
                        struct ct_error *error)
{
    struct ct_min_heap_entry entry = {end, (uint64_t)thread << 32 | lane};

    return ct_min_heap_push(&replay->ends, entry) ? 0 : CT_FAIL_MEMORY(error);
}

static int begin_on_lane(struct ct_json_replay *replay, const struct ct_json_record *record,
                         struct ct_event *event, uint64_t end, struct ct_error *error)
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

    if (lane == CT_NO_LANE)
        return ct_replay_out_of_tracks(replay, error);
    replay->overlapping++;
    event->track = thread->overlaps.tracks[lane];
    event->flags |= record->cut ? CT_CUT : 0;

    int code = put_begin(replay, record, event, error);

    return code ? code : schedule_end(replay, end, record->thread, lane, error);
}

/* Whether a span fits in the thread's innermost one, once errors of rounding are mended. */
static bool fit_in_parent(struct ct_json_replay *replay, uint32_t number, uint64_t start,
                          uint64_t *end)
{
    struct replay_thread *thread = &replay->threads[number];

    while (thread->depth && thread->open[thread->depth - 1].end < *end) {
        uint64_t outer_end = thread->open[thread->depth - 1].end;

        if (outer_end - start <= ROUNDING)
            pop(replay, number, start);
        else if (*end - outer_end <= ROUNDING)
            *end = outer_end;
        else
            return false;
    }
    return true;
}

static int begin_span(struct ct_json_replay *replay, const struct ct_json_record *record,
                      struct ct_event *event, struct ct_error *error)
{
    struct replay_thread *thread = &replay->threads[record->thread];
    struct open_span span = {CT_NEVER, record->cut, record->type == CT_RECORD_UNFINISHED};

    if (span.lacks_end) {
        span.end = thread->depth ? thread->open[thread->depth - 1].end
                                 : ct_json_trace_time(replay->trace, replay->trace->last_time);
    } else if (record->type == CT_RECORD_SPAN) {
        span.end = event->time + record->extent - 1;
        if (!fit_in_parent(replay, record->thread, event->time, &span.end))
            return begin_on_lane(replay, record, event, span.end, error);
    }
    if (!CT_RESERVE(thread->open, thread->capacity, thread->depth + 1))
        return CT_FAIL_MEMORY(error);
    if (span.cut & CT_CUT_AT_BEGIN)
        event->flags |= CT_CUT;
    thread->open[thread->depth++] = span;

    int code = put_begin(replay, record, event, error);

    if (code || span.end == CT_NEVER)
        return code;
    return schedule_end(replay, span.end, record->thread, CT_NO_LANE, error);
}

static void end_span(struct ct_json_replay *replay, const struct ct_json_record *record,
                     const struct ct_event *event)
{
    const struct replay_thread *thread = &replay->threads[record->thread];

    if (thread->depth == 0 || thread->open[thread->depth - 1].end != CT_NEVER) {
        replay->stray_ends++;
        return;
    }
    ct_replay_put_args(replay, record, event);
    pop(replay, record->thread, event->time);
}

/* The file has only the name of the span that ran over. */
static uint32_t site_of_open_span(const struct ct_track_state *track, uint32_t name_site)
{
    for (size_t depth = track->depth; depth-- > 0;)
        if (ct_site(track->open[depth].site)->name_site == name_site)
            return track->open[depth].site;
    return name_site;
}

/* Only a span can have arguments, so an instant that has some becomes one of no length. */
static int put_point(struct ct_json_replay *replay, const struct ct_json_record *record,
                     struct ct_event *event, struct ct_error *error)
{
    const struct ct_track_state *track = &replay->stream.scene.tracks[event->track];
    bool stray_argument = event->kind == CT_ARG && track->depth == 0;
    int code = 0;

    if (event->kind == CT_OVERRUN)
        event->site = site_of_open_span(track, event->site);
    if (stray_argument || ct_record_args(record) < ct_record_end(record)) {
        struct ct_event begin =
            stray_argument ? ct_event_at(CT_BEGIN, event->track, event->time) : *event;

        begin.site = event->site;
        code = put_begin(replay, record, &begin, error);
        if (stray_argument)
            ct_stream_builder_put(&replay->stream, event);
        put_end(replay, event->track, event->time, false);
    } else {
        event->time = ct_event_is(event, CT_TIMED) ? event->time : 0;
        ct_stream_builder_put(&replay->stream, event);
    }
    return code;
}

static int put(struct ct_json_replay *replay, const struct ct_json_record *record,
               struct ct_error *error)
{
    struct ct_event event = event_of(replay, record);

    switch (record->type) {
    case CT_RECORD_END:
        end_span(replay, record, &event);
        return 0;
    case CT_RECORD_POINT:
        return put_point(replay, record, &event, error);
    case CT_RECORD_RANGE_BEGIN:
    case CT_RECORD_RANGE_END:
        return ct_replay_range(replay, record, &event, error);
    case CT_RECORD_FLOW:
        return ct_replay_arrow(replay, record, &event, error);
    default:
        return begin_span(replay, record, &event, error);
    }
}

int ct_replay_take(struct ct_json_replay *replay, const struct ct_json_record *record,
                   struct ct_error *error)
{
    struct replay_thread *thread = &replay->threads[record->thread];
    uint64_t time = ct_json_trace_time(replay->trace, record->time);

    /* An overrun stays inside a span that ends at the same time. */
    end_spans_before(replay, time + (record->kind != CT_OVERRUN));
    if (++replay->records_done % PROGRESS_EVERY == 0 || time - replay->progress > PROGRESS_TIME) {
        replay->progress = time;
        *ct_batch_next(&replay->stream.batch) = ct_event_at(CT_PROGRESS, 0, time);
    }

    int code = thread->declared ? 0 : declare(replay, record->thread, time, error);

    if (code == 0)
        code = put(replay, record, error);
    thread->records_done++;
    end_track_if_done(replay, record->thread, time);
    return code;
}

int ct_replay_begin(struct ct_json_replay *replay, const struct ct_json_trace *trace,
                    struct ct_sink *sink, struct ct_error *error)
{
    const struct ct_thread_table *table = &trace->table;
    uint64_t start = ct_json_trace_time(trace, trace->first_time);
    int code = 0;

    replay->trace = trace;
    replay->threads = ct_alloc(table->thread_count * sizeof *replay->threads);
    replay->range_lanes = ct_alloc(table->process_count * sizeof *replay->range_lanes);
    replay->innermost_ranges = CT_HASH_TABLE_OF(uint32_t);
    replay->arrows = CT_HASH_TABLE_OF(uint64_t);
    ct_stream_builder_reset(&replay->stream, sink);
    replay->stream.lane_count = table->lanes_used;
    if (!replay->threads || !replay->range_lanes)
        return CT_FAIL_MEMORY(error);
    for (uint32_t i = 0; table->thread_count <= RESIDENT_THREADS && i < table->thread_count; i++)
        code = code ? code : declare(replay, i, start, error);
    return code;
}

void ct_replay_end(struct ct_json_replay *replay)
{
    const struct ct_stream_state *state = &replay->stream.scene;
    uint64_t end = ct_json_trace_time(replay->trace, replay->trace->last_time);

    end_spans_before(replay, CT_NEVER);
    for (uint32_t track = 0; track < state->count; track++) {
        replay->unended += state->tracks[track].depth;
        while (state->tracks[track].depth)
            put_end(replay, track, end, true);
    }
}

void ct_replay_free(struct ct_json_replay *replay)
{
    for (size_t i = 0; replay->threads && i < replay->trace->table.thread_count; i++) {
        ct_free(replay->threads[i].open);
        ct_lane_set_free(&replay->threads[i].overlaps);
    }
    for (size_t i = 0; replay->range_lanes && i < replay->trace->table.process_count; i++)
        ct_lane_set_free(&replay->range_lanes[i]);
    ct_free(replay->threads);
    ct_free(replay->range_lanes);
    ct_free(replay->ranges);
    ct_min_heap_free(&replay->ends);
    ct_hash_table_free(&replay->innermost_ranges);
    ct_hash_table_free(&replay->arrows);
    ct_stream_builder_free(&replay->stream);
}
