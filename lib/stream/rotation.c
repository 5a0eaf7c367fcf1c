#include "stream/rotation.h"

#include "base/alloc.h"
#include "stream/segment_writer.h"

struct rotation {
    struct ct_sink sink;
    const struct ct_file *file;
    uint64_t size;
    uint64_t progress;
    bool after_progress; /* the last event was one */
    bool has_events;     /* the piece has some of its own */
    struct ct_segment_writer piece;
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
    rotation->after_progress = rotation->has_events = false;
    ct_stream_state_clear(&rotation->piece.scene);
    return ct_segment_writer_start(&rotation->piece, window, error);
}

/* A piece is only begun for an event that is worth a file: an idle program makes none. */
static bool is_news(const struct ct_event *event)
{
    return event->kind != CT_PROGRESS && event->kind != CT_TRACK_END &&
           !(event->kind == CT_END && (event->flags & CT_CUT));
}

/* How many of the events still belong to the present piece. */
static size_t count_staying(struct rotation *rotation, const struct ct_event *events, size_t count)
{
    uint64_t size = rotation->file->special ? 0 : rotation->file->size;
    bool full = size >= rotation->size;

    /* After a PROGRESS all threads are cut at one time, but a huge pass can't be waited out. */
    bool overdue = full && size - rotation->size >= rotation->size / 16;

    for (size_t i = 0; i < count; i++) {
        if (full && rotation->has_events && (rotation->after_progress || overdue) &&
            is_news(&events[i]))
            return i;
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
    struct ct_window window = rotation->piece.window;
    int code = ct_segment_writer_stop(&rotation->piece, rotation->progress, error);

    window.time = rotation->progress;
    rotation->has_events = false;
    return code ? code : ct_segment_writer_start(&rotation->piece, &window, error);
}

static int rotation_write(struct ct_sink *sink, const struct ct_event *events, size_t count,
                          struct ct_error *error)
{
    struct rotation *rotation = rotation_of(sink);
    int code = 0;

    while (count && code == 0) {
        size_t slice = CT_MIN(count, CT_BATCH_EVENTS);
        size_t staying = count_staying(rotation, events, slice);

        code = ct_segment_writer_write(&rotation->piece, events, staying, error);
        if (code == 0 && staying < slice)
            code = rotate(rotation, error);
        events += staying;
        count -= staying;
    }
    return code;
}

static int rotation_flush(struct ct_sink *sink, struct ct_error *error)
{
    return ct_segment_writer_flush(&rotation_of(sink)->piece, error);
}

static int rotation_stop(struct ct_sink *sink, uint64_t time, struct ct_error *error)
{
    return ct_segment_writer_stop(&rotation_of(sink)->piece, time, error);
}

static void rotation_close(struct ct_sink *sink)
{
    ct_segment_writer_close(&rotation_of(sink)->piece);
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
    rotation->piece.sink = sink;
    return &rotation->sink;
}
