#include "support/streams/packer.h"

#include <stdlib.h>

#include "support/test.h"

struct packer {
    struct ct_sink sink;
    struct ct_chunk_sink *output;
    struct ct_fanout fanout;
    struct ct_stream_state state;
    struct ct_encoder encoder;
    struct ct_window window; /* its time is that of the latest CT_PROGRESS */
    size_t chunk_bytes;
};

static struct packer *packer_of(struct ct_sink *sink)
{
    return CT_CONTAINER(sink, struct packer, sink);
}

static struct ct_stream_point point_of(const struct packer *packer, bool flush)
{
    return (struct ct_stream_point){&packer->state, packer->window, packer->fanout.sequence,
                                    .flush = flush};
}

static void deliver(struct packer *packer, bool flush)
{
    ct_encoder_flush(&packer->encoder);
    ct_fanout_deliver(&packer->fanout, point_of(packer, flush));
}

static int packer_start(struct ct_sink *sink, const struct ct_window *window,
                        struct ct_error *error)
{
    struct packer *packer = packer_of(sink);

    (void)error;
    packer->window = *window;
    ct_stream_state_clear(&packer->state);
    ct_encoder_start(&packer->encoder, &window->process);

    const struct ct_stream_point point = point_of(packer, false);

    if (packer->fanout.history)
        ct_history_start(packer->fanout.history, &point);
    ct_fanout_connect(&packer->fanout, packer->output, &point);
    return 0;
}

static int packer_write(struct ct_sink *sink, const struct ct_event *events, size_t count,
                        struct ct_error *error)
{
    struct packer *packer = packer_of(sink);

    (void)error;
    for (const struct ct_event *event = events; event < events + count; event++) {
        const bool is_progress = event->kind == CT_PROGRESS;

        if (ct_encoder_put(&packer->encoder, event) && event->kind != CT_BEGIN &&
            event->kind != CT_END)
            ct_fanout_note(&packer->fanout, event);
        if (is_progress)
            packer->window.time = CT_MAX(packer->window.time, event->time);
        if (is_progress || ct_encoder_size(&packer->encoder) >= packer->chunk_bytes)
            deliver(packer, is_progress);
    }
    return 0;
}

static int packer_flush(struct ct_sink *sink, struct ct_error *error)
{
    (void)error;
    deliver(packer_of(sink), false);
    return 0;
}

static int packer_stop(struct ct_sink *sink, uint64_t time, struct ct_error *error)
{
    struct packer *packer = packer_of(sink);

    packer_flush(sink, error);

    const struct ct_stream_point point = point_of(packer, false);

    ct_fanout_disconnect(&packer->fanout, packer->output, &point, time);
    if (packer->fanout.history)
        ct_history_stop(packer->fanout.history);
    return 0;
}

static void packer_close(struct ct_sink *sink)
{
    ct_fanout_free(&packer_of(sink)->fanout);
    ct_encoder_free(&packer_of(sink)->encoder);
    ct_stream_state_free(&packer_of(sink)->state);
}

struct ct_sink *ct_packer_new(struct ct_chunk_sink *sink, struct ct_history *history,
                              size_t chunk_bytes)
{
    static const struct ct_sink_calls calls = {
        .start = packer_start,
        .write = packer_write,
        .flush = packer_flush,
        .stop = packer_stop,
        .close = packer_close,
    };
    struct packer *packer = ct_test_keep(calloc(1, sizeof *packer));

    packer->sink.calls = &calls;
    packer->output = sink;
    packer->fanout.history = history;
    packer->chunk_bytes = chunk_bytes;
    packer->encoder = (struct ct_encoder){.state = &packer->state,
                                          .target = CT_CHUNK_TARGET_MAX,
                                          .take = ct_fanout_store,
                                          .context = &packer->fanout};
    return &packer->sink;
}
