#include "stream/rotation.h"

#include "base/alloc.h"
#include "stream/segment_writer.h"

struct rotation {
    struct ct_sink sink;
    const struct ct_file *file;
    uint64_t size;
    uint64_t progress;   /* the latest CT_PROGRESS, at which the next segment starts */
    int64_t wall_offset; /* of the latest CT_TRACK, which is repeated when the wall clock is set */
    bool after_progress; /* the last event was a CT_PROGRESS */
    bool has_events;     /* the segment has events other than CT_PROGRESS */
    struct ct_segment_writer segment;
};

static struct rotation *rotation_of(struct ct_sink *sink)
{
    return CT_CONTAINER(sink, struct rotation, sink);
}

static int rotation_start(struct ct_sink *sink, const struct ct_window *window,
                          struct ct_error *error)
{
    struct rotation *rotation = rotation_of(sink);

    rotation->progress = window->time;
    rotation->wall_offset = window->process.wall_offset;
    rotation->after_progress = rotation->has_events = false;
    ct_stream_state_clear(&rotation->segment.state);
    return ct_segment_writer_start(&rotation->segment, window, error);
}

/* Progress and the events of shutdown start no new file, so that an idle program creates none. */
static bool may_begin_segment(const struct ct_event *event)
{
    return event->kind != CT_PROGRESS && event->kind != CT_TRACK_END &&
           !(event->kind == CT_END && (event->flags & CT_CUT));
}

/* How many of the events belong in the current segment. */
static size_t count_for_segment(struct rotation *rotation, const struct ct_event *events,
                                size_t count)
{
    uint64_t size = rotation->file->special ? 0 : rotation->file->size;
    bool full = size >= rotation->size;

    /*
     * Rotate after a CT_PROGRESS, where all threads can be cut at the same time. But if one huge
     * pass of the drain overshoots the size by a sixteenth, do not wait for its end.
     */
    bool overdue = full && size - rotation->size >= rotation->size / 16;

    for (size_t i = 0; i < count; i++) {
        if (full && rotation->has_events && (rotation->after_progress || overdue) &&
            may_begin_segment(&events[i]))
            return i;
        if (events[i].kind == CT_TRACK)
            rotation->wall_offset =
                ((const struct ct_track *)events[i].value.payload)->process.wall_offset;
        rotation->after_progress = events[i].kind == CT_PROGRESS;
        if (rotation->after_progress)
            rotation->progress = CT_MAX(rotation->progress, events[i].time);
        else
            rotation->has_events = true;
    }
    return count;
}

static int rotate(struct rotation *rotation, struct ct_error *error)
{
    struct ct_window window = {rotation->progress, rotation->segment.window.process};
    int code = ct_segment_writer_stop(&rotation->segment, window.time, error);

    window.process.wall_offset = rotation->wall_offset;
    rotation->has_events = false;
    return code ? code : ct_segment_writer_start(&rotation->segment, &window, error);
}

static int rotation_write(struct ct_sink *sink, const struct ct_event *events, size_t count,
                          struct ct_error *error)
{
    struct rotation *rotation = rotation_of(sink);
    int code = 0;

    while (count && code == 0) {
        size_t slice = CT_MIN(count, CT_BATCH_EVENTS);
        size_t staying = count_for_segment(rotation, events, slice);

        code = ct_segment_writer_write(&rotation->segment, events, staying, error);
        if (code == 0 && staying < slice)
            code = rotate(rotation, error);
        events += staying;
        count -= staying;
    }
    return code;
}

static int rotation_flush(struct ct_sink *sink, struct ct_error *error)
{
    return ct_segment_writer_flush(&rotation_of(sink)->segment, error);
}

static int rotation_stop(struct ct_sink *sink, uint64_t time, struct ct_error *error)
{
    return ct_segment_writer_stop(&rotation_of(sink)->segment, time, error);
}

static void rotation_close(struct ct_sink *sink)
{
    ct_segment_writer_close(&rotation_of(sink)->segment);
    ct_free(rotation_of(sink));
}

struct ct_sink *ct_rotation(struct ct_sink *sink, const struct ct_file *file, uint64_t size)
{
    static const struct ct_sink_calls calls = {
        .start = rotation_start,
        .write = rotation_write,
        .flush = rotation_flush,
        .stop = rotation_stop,
        .close = rotation_close,
    };
    struct rotation *rotation = sink ? ct_alloc(sizeof *rotation) : NULL;

    if (!rotation) {
        ct_sink_close(sink);
        return NULL;
    }
    rotation->sink.calls = &calls;
    rotation->file = file;
    rotation->size = size;
    rotation->segment.sink = sink;
    return &rotation->sink;
}
