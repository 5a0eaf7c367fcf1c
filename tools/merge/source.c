#include "merge/source.h"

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

static int live_flush(struct ct_sink *sink, struct ct_error *error)
{
    (void)sink;
    (void)error;
    return 0;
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
    static const struct ct_sink_calls calls = {.start = live_start,
                                               .write = live_write,
                                               .flush = live_flush,
                                               .stop = live_stop,
                                               .close = live_close};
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
    ct_free(source->sorter.aside);
    ct_free(source->tracks);
    ct_free(source);
}

/* Makes the first `count` incoming events current, and leaves the rest. Returns 1 on success. */
static int make_current(struct ct_merge_source *source, size_t count, struct ct_error *error)
{
    struct ct_event_buffer emptied = source->current;

    source->current = source->incoming;
    source->incoming = emptied;
    source->sorter.seen = (size_t)ct_event_buffer_take(&source->current, &source->next) - count;
    source->end = source->next + count;

    int code = ct_event_buffer_add(&source->incoming, source->end, source->sorter.seen, error);

    return code ? code : 1;
}

static int read_stored(struct ct_merge_source *source, struct ct_error *error)
{
    const struct ct_event *events;
    int count = ct_input_read(source->stored, &events, error);

    if (count > 0)
        return ct_event_buffer_add(&source->incoming, events, (size_t)count, error);
    source->closed = count == 0;
    source->latest = source->stored->end;
    return count;
}

int ct_merge_source_refill(struct ct_merge_source *source, uint64_t overdue, struct ct_error *error)
{
    for (;;) {
        int code = source->stored && !source->closed ? read_stored(source, error) : 0;

        if (code == 0 && source->closed && source->in_window)
            code = live_stop(&source->sink, source->latest, error);
        if (code)
            return code;

        size_t count = ct_marker_sorter_sort(&source->sorter, &source->incoming,
                                             !source->in_window ? CT_NEVER
                                             : source->stored   ? 0
                                                                : overdue);

        if (count)
            return make_current(source, count, error);
        if (!source->stored || source->closed)
            return 0;
    }
}
