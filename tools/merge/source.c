#include "merge/source.h"

#define UNSETTLED_MAX 16384 /* the most events that are held back, or overtaken by a marker */

static struct ct_merge_source *source_of(struct ct_sink *sink)
{
    return CT_CONTAINER(sink, struct ct_merge_source, sink);
}

static int live_write(struct ct_sink *sink, const struct ct_event *events, size_t count,
                      struct ct_error *error)
{
    struct ct_merge_source *source = source_of(sink);

    for (size_t i = 0; i < count; i++)
        source->latest = CT_MAX(source->latest, events[i].time);
    return ct_event_buffer_add(&source->incoming, events, count, error);
}

static int live_start(struct ct_sink *sink, const struct ct_window *window, struct ct_error *error)
{
    struct ct_event progress = ct_event_at(CT_PROGRESS, 0, window->time);

    source_of(sink)->in_window = true;
    return live_write(sink, &progress, 1, error);
}

static int live_stop(struct ct_sink *sink, uint64_t time, struct ct_error *error)
{
    struct ct_event stop = ct_event_at(CT_SOURCE_STOP, 0, time);

    source_of(sink)->in_window = false;
    return live_write(sink, &stop, 1, error);
}

/* The merger frees the source once it has read all its events. */
static void live_close(struct ct_sink *sink)
{
    source_of(sink)->closed = true;
}

struct ct_merge_source *ct_merge_source_new(struct ct_input *stored)
{
    static const struct ct_sink_calls calls = {
        .start = live_start, .write = live_write, .stop = live_stop, .close = live_close};
    struct ct_merge_source *source = ct_alloc(sizeof *source);

    if (!source)
        return NULL;
    source->sink.calls = &calls;
    source->stored = stored;
    source->in_window = true;
    return source;
}

void ct_merge_source_free(struct ct_merge_source *source)
{
    if (!source)
        return;
    ct_event_buffer_free(&source->incoming);
    ct_event_buffer_free(&source->current);
    ct_free(source->aside);
    ct_free(source->tracks);
    ct_free(source);
}

static bool moves_with(const struct ct_event *event, uint32_t track)
{
    return event->kind == CT_TRACK || (event->track == track && event->kind != CT_PROGRESS);
}

/*
 * Moves a marker in front of all markers with later times. The events of its own track go with it,
 * and so do track declarations, so that each track stays in order.
 */
static void move_marker_forward(struct ct_merge_source *source, struct ct_event *events,
                                size_t marker)
{
    uint32_t track = events[marker].track;
    size_t first = marker;
    size_t passed = 0;

    for (size_t i = marker; i-- > 0 && marker - i < UNSETTLED_MAX;) {
        if (events[i].kind == CT_TRACK_END || events[i].kind == CT_SOURCE_STOP ||
            (ct_event_is(&events[i], CT_FLOW_MARKER) && events[i].time <= events[marker].time))
            break;
        if (ct_event_is(&events[i], CT_FLOW_MARKER))
            first = i;
    }
    if (first == marker || !CT_RESERVE(source->aside, source->aside_capacity, marker - first))
        return;
    for (size_t i = first; i <= marker; i++) {
        if (moves_with(&events[i], track))
            events[i - passed] = events[i];
        else
            source->aside[passed++] = events[i];
    }
    memcpy(events + marker + 1 - passed, source->aside, passed * sizeof *events);
}

/*
 * Sorts in the events that have come since the last call. Returns how many of the first incoming
 * events no marker can still overtake, if those from before `overdue` are not waited for.
 */
static size_t sort_markers(struct ct_merge_source *source, uint64_t overdue)
{
    struct ct_event *events = source->incoming.events;
    size_t count = source->incoming.count;
    size_t settled = 0;

    for (size_t i = source->sorted; i < count; i++) {
        uint64_t time = events[i].time;

        if (!ct_event_is(&events[i], CT_FLOW_MARKER)) {
            if (events[i].kind == CT_PROGRESS || events[i].kind == CT_SOURCE_STOP)
                source->settled = CT_MAX(source->settled, time);
        } else if (time < source->latest_marker) {
            move_marker_forward(source, events, i);
        } else {
            source->latest_marker = time;
            source->settled = CT_MAX(source->settled, time - CT_MIN(time, CT_DISORDER_MAX));
        }
    }
    source->sorted = count;
    overdue = CT_MAX(overdue, source->settled);
    if (source->latest_marker <= overdue)
        return count;
    while (settled < count &&
           !(ct_event_is(&events[settled], CT_FLOW_MARKER) && events[settled].time > overdue))
        settled++;
    return count - settled > UNSETTLED_MAX ? count : settled;
}

/* Makes the first `count` incoming events current, and leaves the rest. Returns 1 on success. */
static int make_current(struct ct_merge_source *source, size_t count, struct ct_error *error)
{
    struct ct_event_buffer emptied = source->current;

    source->current = source->incoming;
    source->incoming = emptied;
    source->sorted = (size_t)ct_event_buffer_take(&source->current, &source->next) - count;
    source->end = source->next + count;

    int code = ct_event_buffer_add(&source->incoming, source->end, source->sorted, error);

    return code ? code : 1;
}

static int read_stored(struct ct_merge_source *source, struct ct_error *error)
{
    const struct ct_event *events;
    int count = ct_input_read(source->stored, &events, error);

    if (count <= 0) {
        source->closed = count == 0;
        source->latest = source->stored->end;
        return count;
    }
    return ct_event_buffer_add(&source->incoming, events, (size_t)count, error);
}

int ct_merge_source_refill(struct ct_merge_source *source, uint64_t overdue, struct ct_error *error)
{
    if (overdue != CT_NEVER)
        overdue -= source->shift; /* to the source's own clock */
    for (;;) {
        int code = source->stored && !source->closed ? read_stored(source, error) : 0;

        if (code == 0 && source->closed && source->in_window)
            code = live_stop(&source->sink, source->latest, error);
        if (code)
            return code;

        size_t count = sort_markers(source, !source->in_window ? CT_NEVER
                                            : source->stored   ? 0
                                                               : overdue);

        if (count)
            return make_current(source, count, error);
        if (!source->stored || source->closed)
            return 0;
    }
}
