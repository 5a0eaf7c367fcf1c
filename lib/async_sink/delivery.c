#include "async_sink/delivery.h"

#include <unistd.h>

#include "base/time.h"

bool ct_delivery_init(struct ct_delivery *delivery, size_t chunk_bytes)
{
    if (delivery->sink->calls->write_chunk)
        return delivery->sink->calls->reserve_chunk(delivery->sink, chunk_bytes);
    return (delivery->decoder = ct_decoder_new(chunk_bytes)) &&
           ct_buffer_room(&delivery->chunk, chunk_bytes);
}

void ct_delivery_close(struct ct_delivery *delivery)
{
    ct_sink_close(delivery->sink);
    ct_decoder_free(delivery->decoder);
    ct_buffer_free(&delivery->chunk);
}

static void report_failure(const struct ct_delivery *delivery)
{
    static const char *const consequences[] = {
        [CT_FAILURE_STOPS] = "; this output has stopped",
        [CT_FAILURE_RETRIES] = "; this output has stopped, and is tried again every second",
        [CT_FAILURE_CONTINUES] = "",
    };

    ct_message("%s%s", delivery->error.text, consequences[delivery->on_failure]);
}

void ct_delivery_cut_short(struct ct_delivery *delivery)
{
    if (delivery->open && delivery->file)
        delivery->file->is_cut_short = true;
}

/* Takes the result of a call to the sink. A failed stop is reported too, if its cause differs. */
static void check(struct ct_delivery *delivery, int code)
{
    if (code == 0)
        return;
    ct_delivery_cut_short(delivery);

    struct ct_error stop_error;
    int stop_code = delivery->open ? ct_sink_stop(delivery->sink, ct_now(), &stop_error) : 0;

    if (!delivery->quiet && !delivery->is_retrying) {
        report_failure(delivery);
        if (stop_code && stop_code != code)
            ct_message("%s", stop_error.text);
    }
    ct_loss_add(&delivery->lost, delivery->file && delivery->file->deleted ? delivery->in_file
                                                                           : delivery->unflushed);
    delivery->unflushed = delivery->in_file = (struct ct_loss){0};
    delivery->open = delivery->dirty = false;
    delivery->is_retrying = delivery->on_failure == CT_FAILURE_RETRIES;
    delivery->failure = delivery->on_failure == CT_FAILURE_CONTINUES ? 0 : code;
}

static void note_content(struct ct_delivery *delivery, struct ct_loss content)
{
    if (delivery->file && delivery->file_number != delivery->file->next_number) {
        delivery->file_number = delivery->file->next_number;
        delivery->unflushed = delivery->in_file = (struct ct_loss){0};
    }
    ct_loss_add(&delivery->unflushed, content);
    ct_loss_add(&delivery->in_file, content);
    delivery->dirty = true;
}

/* On a track of the output's own thread, which ends before the window declares its tracks. */
static void record_loss(struct ct_delivery *delivery, const struct ct_window *window)
{
    const struct ct_loss lost = delivery->lost;
    const struct ct_track info = {window->process, CT_THREAD_TRACK, gettid(), "cactus-output"};
    const struct ct_event events[] = {
        ct_track_event(0, window->time, &info),
        ct_event_with(CT_DROPPED, 0, window->time, &lost, sizeof lost),
        ct_event_at(CT_TRACK_END, 0, window->time),
    };

    delivery->lost = (struct ct_loss){0};
    note_content(delivery, lost);
    check(delivery, ct_sink_write(delivery->sink, events, CT_COUNT(events), &delivery->error));
}

/* A retry that fails at once is not reported again, and leaves no file behind. */
static void finish_retry(struct ct_delivery *delivery, const struct ct_window *window)
{
    if (delivery->open && !ct_loss_is_empty(delivery->lost))
        record_loss(delivery, window);
    ct_delivery_flush(delivery);
    if (delivery->open) {
        delivery->is_retrying = false;
        ct_file_confirm(delivery->file);
        ct_message("writing %s, after the failure", delivery->file->path);
    }
}

void ct_delivery_start(struct ct_delivery *delivery, const struct ct_window_start *start)
{
    const bool is_retry = delivery->on_failure == CT_FAILURE_RETRIES &&
                          (delivery->is_retrying || !ct_loss_is_empty(start->lost));

    ct_loss_add(&delivery->lost, start->lost);
    delivery->unflushed = delivery->in_file = (struct ct_loss){0};
    delivery->failure = 0;
    delivery->open = true;
    if (is_retry)
        delivery->file->is_provisional = true;
    if (delivery->decoder)
        ct_validator_start(&delivery->decoder->validator, start->window.time);
    check(delivery, ct_sink_start(delivery->sink, &start->window, &delivery->error));
    if (is_retry)
        finish_retry(delivery, &start->window);
}

static int decode(struct ct_delivery *delivery, const struct ct_chunk *chunk)
{
    struct ct_decoder *decoder = delivery->decoder;
    uint8_t *bytes = (uint8_t *)ct_buffer_room(&delivery->chunk, chunk->size);
    int code = 0;

    if (!bytes || !ct_chunk_copy(chunk, bytes))
        return CT_FAIL_MEMORY(&delivery->error);
    ct_decoder_load(decoder, (struct ct_byte_reader){bytes, bytes + chunk->size, false});
    for (size_t count; code == 0 && (count = ct_decoder_next(decoder));) {
        code = ct_sink_write(delivery->sink, decoder->validator.events, count, &delivery->error);
        ct_thread_note_progress();
    }

    /* The drain's own chunk can only fail to decode for lack of memory. */
    return code == 0 && decoder->malformed ? CT_FAIL_MEMORY(&delivery->error) : code;
}

void ct_delivery_write(struct ct_delivery *delivery, const struct ct_chunk *chunk)
{
    if (!delivery->open) {
        ct_loss_add(&delivery->lost, chunk->counts.content);
        return;
    }
    note_content(delivery, chunk->counts.content);
    if (delivery->decoder) {
        check(delivery, decode(delivery, chunk));
        return;
    }
    check(delivery, delivery->sink->calls->write_chunk(delivery->sink, chunk, &delivery->error));
    delivery->unflushed = (struct ct_loss){0}; /* such a sink buffers nothing */
}

void ct_delivery_flush(struct ct_delivery *delivery)
{
    if (!delivery->open)
        return;

    int code = ct_sink_flush(delivery->sink, &delivery->error);

    if (code == 0 && delivery->file)
        code = ct_file_check_exists(delivery->file, &delivery->error);
    check(delivery, code);
    delivery->unflushed = (struct ct_loss){0};
    delivery->dirty = false;
}

void ct_delivery_stop(struct ct_delivery *delivery, uint64_t time)
{
    if (!delivery->open)
        return;
    delivery->open = delivery->dirty = false;
    check(delivery, ct_sink_stop(delivery->sink, time, &delivery->error));
}
