#include "stream/segment_writer.h"

int ct_segment_writer_start(struct ct_segment_writer *sequel, const struct ct_window *window,
                            struct ct_error *error)
{
    struct ct_batch *batch = &sequel->batch;

    sequel->window = *window;
    sequel->open = true;
    ct_batch_init(batch, sequel->sink);

    /* A failure is noted in the batch, which then keeps all but the stop from the sink. */
    batch->failure = ct_sink_start(sequel->sink, window, &batch->error);
    ct_stream_state_resume(&sequel->scene, window->time, batch);
    return ct_batch_send(batch, error);
}

static bool has_straggler(const struct ct_event *events, size_t count, uint64_t start)
{
    bool found = false;

    for (size_t i = 0; i < count; i++)
        found |= events[i].time < start;
    return found;
}

int ct_segment_writer_write(struct ct_segment_writer *sequel, const struct ct_event *events,
                            size_t count, struct ct_error *error)
{
    struct ct_batch *batch = &sequel->batch;

    if (!batch->failure && !ct_stream_state_apply_all(&sequel->scene, events, count))
        batch->failure = CT_FAIL_MEMORY(&batch->error);
    if (has_straggler(events, count, sequel->window.time)) {
        for (size_t i = 0; i < count; i++) {
            struct ct_event event = events[i];

            event.time = CT_MAX(event.time, sequel->window.time);
            ct_batch_add(batch, &event);
        }
    } else if (count && !batch->failure) {
        batch->failure = ct_sink_write(sequel->sink, events, count, &batch->error);
    }
    return ct_batch_send(batch, error);
}

int ct_segment_writer_flush(struct ct_segment_writer *sequel, struct ct_error *error)
{
    struct ct_batch *batch = &sequel->batch;

    if (!batch->failure)
        batch->failure = ct_sink_flush(sequel->sink, &batch->error);
    return ct_batch_send(batch, error);
}

int ct_segment_writer_stop(struct ct_segment_writer *sequel, uint64_t time, struct ct_error *error)
{
    struct ct_error later;

    if (!sequel->open)
        return 0;
    sequel->open = false;
    time = CT_MAX(time, sequel->window.time);

    bool failed_before = sequel->batch.failure != 0;

    ct_stream_state_cut(&sequel->scene, time, &sequel->batch);

    int code = failed_before ? 0 : ct_batch_send(&sequel->batch, error);
    int stopped = ct_sink_stop(sequel->sink, time, code ? &later : error);

    return code ? code : stopped;
}

void ct_segment_writer_close(struct ct_segment_writer *sequel)
{
    ct_sink_close(sequel->sink);
    ct_stream_state_free(&sequel->scene);
}
