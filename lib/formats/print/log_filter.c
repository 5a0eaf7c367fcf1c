/* The stage in front of the print sink's queue; see ct_print_filter(). */
#include "base/alloc.h"
#include "formats/print/print.h"

struct filter {
    struct ct_sink sink;
    struct ct_sink *next;
    enum ct_level level;
};

static struct filter *filter_of(struct ct_sink *sink)
{
    return CT_CONTAINER(sink, struct filter, sink);
}

static bool is_wanted(const struct filter *filter, const struct ct_event *event)
{
    if (event->kind == CT_LOG)
        return event->flags >= filter->level;
    if (event->kind == CT_DROPPED)
        return ((const struct ct_loss *)event->value.payload)->events > 0;
    return event->kind == CT_TRACK || event->kind == CT_TRACK_END;
}

static int filter_write(struct ct_sink *sink, const struct ct_event *events, size_t count,
                        struct ct_error *error)
{
    const struct filter *filter = filter_of(sink);
    int code = 0;

    for (size_t i = 0; i < count && code == 0; i++)
        if (is_wanted(filter, &events[i]))
            code = ct_sink_write(filter->next, &events[i], 1, error);
    return code;
}

static int filter_start(struct ct_sink *sink, const struct ct_window *window,
                        struct ct_error *error)
{
    return ct_sink_start(filter_of(sink)->next, window, error);
}

static int filter_flush(struct ct_sink *sink, struct ct_error *error)
{
    return ct_sink_flush(filter_of(sink)->next, error);
}

static int filter_stop(struct ct_sink *sink, uint64_t time, struct ct_error *error)
{
    return ct_sink_stop(filter_of(sink)->next, time, error);
}

static void filter_close(struct ct_sink *sink)
{
    ct_free(filter_of(sink));
}

struct ct_sink *ct_print_filter(struct ct_sink *next, enum ct_level level)
{
    static const struct ct_sink_calls calls = {
        .start = filter_start,
        .write = filter_write,
        .flush = filter_flush,
        .stop = filter_stop,
        .close = filter_close,
    };
    struct filter *filter = ct_alloc(sizeof *filter);

    if (!filter)
        return NULL;
    *filter = (struct filter){{&calls}, next, level};
    return &filter->sink;
}
