#include "stream/segment_writer.h"

int ct_segment_writer_start(struct ct_segment_writer *writer, const struct ct_window *window,
                            struct ct_error *error)
{
    struct ct_batch *batch = &writer->batch;

    writer->window = *window;
    writer->open = true;
    ct_batch_init(batch, writer->sink);

    /* Once the batch holds a failure, it writes nothing more, so the sink gets only its stop. */
    batch->failure = ct_sink_start(writer->sink, window, &batch->error);
    ct_stream_state_resume(&writer->state, window->time, batch);
    return ct_batch_send(batch, error);
}

static bool has_earlier_event(const struct ct_event *events, size_t count, uint64_t start)
{
    bool found = false;

    for (size_t i = 0; i < count; i++)
        found |= events[i].time < start;
    return found;
}

int ct_segment_writer_write(struct ct_segment_writer *writer, const struct ct_event *events,
                            size_t count, struct ct_error *error)
{
    struct ct_batch *batch = &writer->batch;

    if (!batch->failure && !ct_stream_state_apply_all(&writer->state, events, count))
        batch->failure = CT_FAIL_MEMORY(&batch->error);
    if (has_earlier_event(events, count, writer->window.time)) {
        for (size_t i = 0; i < count; i++) {
            struct ct_event event = events[i];

            event.time = CT_MAX(event.time, writer->window.time);
            ct_batch_add(batch, &event);
        }
    } else if (count && !batch->failure) {
        batch->failure = ct_sink_write(writer->sink, events, count, &batch->error);
    }
    return ct_batch_send(batch, error);
}

int ct_segment_writer_flush(struct ct_segment_writer *writer, struct ct_error *error)
{
    if (!writer->batch.failure)
        writer->batch.failure = ct_sink_flush(writer->sink, &writer->batch.error);
    return ct_batch_send(&writer->batch, error);
}

int ct_segment_writer_stop(struct ct_segment_writer *writer, uint64_t time, struct ct_error *error)
{
    if (!writer->open)
        return 0;
    writer->open = false;
    time = CT_MAX(time, writer->window.time);

    bool failed_before = writer->batch.failure != 0;

    ct_stream_state_cut(&writer->state, time, &writer->batch);

    int code = failed_before ? 0 : ct_batch_send(&writer->batch, error);
    int stopped = ct_sink_stop(writer->sink, time, code ? CT_IGNORE_ERROR : error);

    return code ? code : stopped;
}

void ct_segment_writer_close(struct ct_segment_writer *writer)
{
    ct_sink_close(writer->sink);
    ct_stream_state_free(&writer->state);
}
