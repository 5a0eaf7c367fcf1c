/*
 * Only flow markers have to be in order across sources, so events are not sorted. The earliest
 * source is copied until it comes to a marker or a PROGRESS that is later than another source's.
 */
#include "merge/merger.h"

#include "base/min_heap.h"
#include "base/time.h"
#include "merge/source.h"
#include "stream/stream_builder.h"

struct ct_merger {
    struct ct_window window;
    struct ct_merge_source **sources; /* NULL where one has been freed */
    size_t source_count, source_capacity;
    struct ct_min_heap waiting; /* active sources by `earliest_marker`; the tie is their index */
    struct ct_pid_map pid_map;
    uint64_t windows;     /* the last serial that a source's window got */
    uint64_t overdue;     /* see ct_merger_advance(); CT_NEVER waits for no source */
    uint64_t progress;    /* the time of the last PROGRESS that was written */
    uint64_t flow_time;   /* and of the latest flow marker */
    size_t progress_seen; /* PROGRESS events read since one was written */
    struct ct_merger_totals totals;
    struct ct_stream_builder stream;
};

/* Why copying from a source has stopped. */
enum outcome {
    YIELDED = 1, /* another source is earlier, or the batch is finished */
    EXHAUSTED,   /* it has no events, for now or for good */
};

/* False for the events that declare or end a track, or that have none. */
static bool is_on_a_track(const struct ct_event *event)
{
    return !ct_event_is(event, CT_STRUCTURAL) && event->kind != CT_SOURCE_STOP;
}

static uint64_t merged_time(const struct ct_merger *merger, const struct ct_merge_source *source,
                            uint64_t time)
{
    return CT_MAX(time + source->shift, merger->window.time);
}

static int declare(struct ct_merger *merger, struct ct_merge_source *source,
                   const struct ct_event *event, uint64_t time, struct ct_error *error)
{
    struct ct_track info = *(const struct ct_track *)event->value.payload;

    if (!CT_RESERVE(source->tracks, source->track_count, event->track + 1))
        return CT_FAIL_MEMORY(error);
    if (source->tracks[event->track]) {
        ct_stream_builder_rename(&merger->stream, source->tracks[event->track] - 1, info.name);
        return 0;
    }
    if (source->serial == 0)
        source->serial = ++merger->windows;
    if (!ct_pid_map_enter(&merger->pid_map, &info.process, source->serial, time))
        return CT_FAIL_MEMORY(error);
    if (source->alignment) {
        info.process.wall_offset =
            (int64_t)((uint64_t)info.process.wall_offset - (uint64_t)source->alignment);
        memcpy(info.process.boot_id, merger->window.process.boot_id, sizeof info.process.boot_id);
    }
    source->tracks[event->track] = ct_stream_builder_add_track(&merger->stream, &info, time) + 1;
    if (!source->tracks[event->track])
        return CT_FAIL(error, E2BIG, "more threads and lanes at once than the limit of %d",
                       CT_TRACK_MAX);
    return 0;
}

static void end_track(struct ct_merger *merger, struct ct_merge_source *source, size_t track,
                      uint64_t time)
{
    if (source->tracks[track])
        ct_stream_builder_end_track(&merger->stream, source->tracks[track] - 1, time);
    source->tracks[track] = 0;
}

static void end_window(struct ct_merger *merger, struct ct_merge_source *source, uint64_t time)
{
    for (size_t track = 0; track < source->track_count; track++)
        end_track(merger, source, track, time);
    ct_pid_map_leave(&merger->pid_map, source->serial, time);
    source->serial = 0;
    merger->totals.end = CT_MAX(merger->totals.end, time);
}

/* The merged stream has come as far as its slowest source, not counting overdue silence. */
static void put_progress(struct ct_merger *merger)
{
    uint64_t least =
        merger->waiting.count || merger->overdue == CT_NEVER ? CT_NEVER : merger->overdue;

    for (size_t i = 0; i < merger->waiting.count; i++) {
        const struct ct_merge_source *source = merger->sources[merger->waiting.entries[i].tie];
        bool silent = !source->stored && source->next == source->end &&
                      source->incoming.count == source->sorted;
        bool skipped = silent && merger->overdue != CT_NEVER;

        least = CT_MIN(least, CT_MAX(source->progress, skipped ? merger->overdue : 0));
    }
    merger->progress_seen = 0;
    if (least != CT_NEVER && least > merger->progress) {
        merger->progress = least;
        *ct_batch_next(&merger->stream.batch) = ct_event_at(CT_PROGRESS, 0, least);
    }
}

/* Notes that the source has come to `time`. True if it is still the earliest. */
static bool may_pass(struct ct_merge_source *source, uint64_t time,
                     struct ct_min_heap_entry next_source, size_t index)
{
    source->earliest_marker = CT_MAX(source->earliest_marker, time);
    return ct_min_heap_precedes((struct ct_min_heap_entry){source->earliest_marker, index},
                                next_source);
}

/* Returns 0 once the event is written, YIELDED, or a negative errno. */
static CT_NOINLINE int put_structural(struct ct_merger *merger, size_t index,
                                      struct ct_min_heap_entry next_source, struct ct_error *error)
{
    struct ct_merge_source *source = merger->sources[index];
    const struct ct_event *event = source->next;
    uint64_t time = merged_time(merger, source, event->time);

    if (event->kind == CT_TRACK)
        return declare(merger, source, event, time, error);
    if (event->kind == CT_TRACK_END) {
        end_track(merger, source, event->track, time);
    } else if (event->kind == CT_SOURCE_STOP) {
        end_window(merger, source, time);
    } else {
        source->progress = CT_MAX(source->progress, time);
        if (!may_pass(source, time, next_source, index))
            return YIELDED;
        if (++merger->progress_seen >= merger->waiting.count)
            put_progress(merger);
    }
    return 0;
}

static CT_NOINLINE int put_on_track(struct ct_merger *merger, size_t index,
                                    struct ct_min_heap_entry next_source)
{
    struct ct_merge_source *source = merger->sources[index];
    struct ct_event event = *source->next;

    event.time = merged_time(merger, source, event.time);
    event.track = source->tracks[event.track] - 1;
    event.thread = source->tracks[event.thread] - 1;
    if (ct_event_is(&event, CT_FLOW_MARKER)) {
        if (!may_pass(source, event.time, next_source, index))
            return YIELDED;
        if (!source->stored && event.time + CT_DISORDER_MAX < merger->flow_time) {
            event.kind = CT_INSTANT;
            event.value.id = 0;
            merger->totals.late_markers++;
        }
        merger->flow_time = CT_MAX(merger->flow_time, event.time);
    }
    if (source->stored) {
        struct ct_track_state *track = &merger->stream.state.tracks[event.track];

        event.time = track->time = CT_MAX(event.time, track->time);
        ct_batch_add(&merger->stream.batch, &event);
    } else {
        ct_stream_builder_put(&merger->stream, &event);
    }
    return 0;
}

/*
 * The fast path for events with no text that are not markers. A stored input ends all its own
 * spans, so its events bypass ct_stream_builder_put(), which would keep a stack of the open ones.
 */
static void copy_plain_events(struct ct_merger *merger, struct ct_merge_source *source)
{
    struct ct_track_state *tracks = merger->stream.state.tracks;
    const uint32_t *numbers = source->tracks;
    const struct ct_event *event = source->next;

    for (; event != source->end && is_on_a_track(event) && !ct_event_is(event, CT_FLOW_MARKER) &&
           !event->length;
         event++) {
        uint32_t number = numbers[event->track] - 1;
        uint64_t time = CT_MAX(event->time + source->shift, tracks[number].time);
        struct ct_event *copy = ct_batch_next(&merger->stream.batch);

        *copy = *event;
        copy->time = tracks[number].time = time;
        copy->track = number;
        copy->thread = numbers[event->thread] - 1;
    }
    source->next = event;
}

static struct ct_min_heap_entry second_earliest(const struct ct_min_heap *waiting)
{
    struct ct_min_heap_entry best = {CT_NEVER, UINT64_MAX};

    for (size_t i = 1; i < 3 && i < waiting->count; i++)
        if (ct_min_heap_precedes(waiting->entries[i], best))
            best = waiting->entries[i];
    return best;
}

/* Returns an enum outcome, or a negative errno. */
static int copy_from_source(struct ct_merger *merger, size_t index, struct ct_error *error)
{
    struct ct_merge_source *source = merger->sources[index];
    struct ct_min_heap_entry next_source = second_earliest(&merger->waiting);
    int code;

    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a waiting source is not NULL */
    if (source->next == source->end &&
        (code = ct_merge_source_refill(source, merger->overdue, error)) <= 0)
        return code ? code : EXHAUSTED;
    for (;; source->next++) {
        if (source->stored)
            copy_plain_events(merger, source);
        if (source->next == source->end)
            return YIELDED;
        code = is_on_a_track(source->next) ? put_on_track(merger, index, next_source)
                                           : put_structural(merger, index, next_source, error);
        if (code)
            return code;
    }
}

static int queue_sources(struct ct_merger *merger, struct ct_error *error)
{
    merger->waiting.count = 0;
    for (size_t index = 0; index < merger->source_count; index++) {
        const struct ct_merge_source *source = merger->sources[index];

        if (source && !ct_min_heap_push(&merger->waiting,
                                        (struct ct_min_heap_entry){source->earliest_marker, index}))
            return CT_FAIL_MEMORY(error);
    }
    return 0;
}

/* Copies from the earliest source. Returns 1 if more may follow, 0 if not, or a negative errno. */
static int advance_earliest(struct ct_merger *merger, struct ct_error *error)
{
    if (merger->waiting.count == 0)
        return 0;

    struct ct_min_heap_entry first = merger->waiting.entries[0];
    struct ct_merge_source *source = merger->sources[first.tie];
    int outcome = copy_from_source(merger, first.tie, error);

    if (outcome < 0)
        return outcome;
    if (outcome == YIELDED) {
        ct_min_heap_replace_first(&merger->waiting,
                                  (struct ct_min_heap_entry){source->earliest_marker, first.tie});
    } else if (!source->in_window || merger->overdue == CT_NEVER) {
        ct_min_heap_pop(&merger->waiting);
    } else if (first.time < merger->overdue) {
        /* A silent live source lets the others go on as far as `overdue`. */
        ct_min_heap_replace_first(&merger->waiting,
                                  (struct ct_min_heap_entry){merger->overdue, first.tie});
    } else {
        return 0;
    }
    if (outcome == EXHAUSTED && source->closed) {
        ct_merge_source_free(source);
        merger->sources[first.tie] = NULL;
    }
    return merger->stream.batch.failure ? ct_batch_send(&merger->stream.batch, error) : 1;
}

int ct_merger_step(struct ct_merger *merger, struct ct_error *error)
{
    int code = merger->waiting.count ? 0 : queue_sources(merger, error);

    if (code == 0 && (code = advance_earliest(merger, error)) == 0)
        code = ct_batch_send(&merger->stream.batch, error);
    return code;
}

int ct_merger_advance(struct ct_merger *merger, uint64_t overdue, struct ct_error *error)
{
    int code = queue_sources(merger, error);
    size_t backlog = 0;

    for (size_t i = 0; i < merger->waiting.count; i++)
        backlog +=
            ct_event_buffer_bytes(&merger->sources[merger->waiting.entries[i].tie]->incoming);
    merger->overdue = backlog > CT_MERGER_BACKLOG_MAX ? CT_NEVER : overdue;
    while (code >= 0 && (code = advance_earliest(merger, error)) > 0)
        continue;
    if (code)
        return code;
    put_progress(merger);
    return ct_batch_send(&merger->stream.batch, error);
}

int ct_merger_finish(struct ct_merger *merger, struct ct_error *error)
{
    for (size_t index = 0; index < merger->source_count; index++)
        if (merger->sources[index] && !merger->sources[index]->stored)
            merger->sources[index]->closed = true;
    return ct_merger_advance(merger, CT_NEVER, error);
}

static struct ct_merge_source *add_source(struct ct_merger *merger, struct ct_input *stored)
{
    size_t index = 0;

    while (index < merger->source_count && merger->sources[index])
        index++;
    if (!CT_RESERVE(merger->sources, merger->source_capacity, index + 1))
        return NULL;
    merger->source_count = CT_MAX(merger->source_count, index + 1);
    return merger->sources[index] = ct_merge_source_new(stored);
}

bool ct_merger_add_stored(struct ct_merger *merger, struct ct_input *input,
                          struct ct_time_shift shift)
{
    struct ct_merge_source *source = add_source(merger, input);

    if (!source)
        return false;
    source->shift = (uint64_t)shift.alignment + (uint64_t)shift.correction;
    source->alignment = shift.alignment;
    source->earliest_marker = source->progress = merged_time(merger, source, input->window.time);
    return true;
}

struct ct_sink *ct_merger_add_live(struct ct_merger *merger, int64_t shift)
{
    struct ct_merge_source *source = add_source(merger, NULL);

    if (!source)
        return NULL;
    source->shift = (uint64_t)shift;
    source->alignment = shift;
    return &source->sink;
}

struct ct_merger_totals ct_merger_totals(const struct ct_merger *merger)
{
    return merger->totals;
}

struct ct_merger *ct_merger_new(struct ct_sink *out, const struct ct_window *window,
                                ct_new_pid_handler *on_new_pid)
{
    struct ct_merger *merger = ct_alloc(sizeof *merger);

    if (!merger)
        return NULL;
    merger->window = *window;
    merger->progress = merger->totals.end = window->time;
    ct_stream_builder_reset(&merger->stream, out);
    if (ct_pid_map_init(&merger->pid_map, &window->process, on_new_pid))
        return merger;
    ct_merger_free(merger);
    return NULL;
}

void ct_merger_free(struct ct_merger *merger)
{
    if (!merger)
        return;
    for (size_t index = 0; index < merger->source_count; index++)
        ct_merge_source_free(merger->sources[index]);
    ct_free(merger->sources);
    ct_min_heap_free(&merger->waiting);
    ct_pid_map_free(&merger->pid_map);
    ct_stream_builder_free(&merger->stream);
    ct_free(merger);
}
