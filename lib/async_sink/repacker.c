#include "async_sink/repacker.h"

#define CHUNK_BYTES (16 * CT_KIB)

static void encode(const struct ct_event *event, void *context)
{
    struct ct_repacker *repacker = context;

    repacker->failed = repacker->failed || !ct_encoder_put(&repacker->encoder, event);
}

bool ct_repacker_init(struct ct_repacker *repacker,
                      void (*take)(void *context, const struct ct_packed_chunk *chunk),
                      void *context)
{
    repacker->filter = (struct ct_drop_filter){.pass = encode, .context = repacker};
    repacker->encoder = (struct ct_encoder){
        .state = &repacker->state, .target = CHUNK_BYTES, .take = take, .context = context};
    return ct_encoder_reserve(&repacker->encoder, CT_KIB / 2);
}

void ct_repacker_free(struct ct_repacker *repacker)
{
    ct_drop_filter_reset(&repacker->filter);
    ct_encoder_free(&repacker->encoder);
    ct_stream_state_free(&repacker->state);
    ct_decoder_free(repacker->decoder);
    ct_buffer_free(&repacker->chunk);
}

void ct_repacker_start(struct ct_repacker *repacker, const struct ct_window *window,
                       const struct ct_stream_state *state)
{
    ct_drop_filter_reset(&repacker->filter);
    ct_encoder_start(&repacker->encoder, &window->process);
    repacker->active = false;
    repacker->failed = state && !ct_encoder_resume(&repacker->encoder, state, window->time);
    ct_encoder_flush(&repacker->encoder);
}

void ct_repacker_activate(struct ct_repacker *repacker, const struct ct_stream_point *point)
{
    if (repacker->active)
        return;
    repacker->active = true;
    repacker->failed |= !ct_stream_state_copy(&repacker->state, point->state) ||
                        !ct_drop_filter_follow(&repacker->filter, point->state);
    repacker->needs_state = true;
}

void ct_repacker_put(struct ct_repacker *repacker, const struct ct_event *event)
{
    repacker->failed = repacker->failed || !ct_drop_filter_put(&repacker->filter, event);
}

/* The decoder is made only if a queue overflows. It starts in the state of the activation. */
static bool prepare_decoder(struct ct_repacker *repacker)
{
    if (!repacker->decoder && !(repacker->decoder = ct_decoder_new(0)))
        return false;
    if (!repacker->needs_state)
        return true;
    repacker->needs_state = false;
    return ct_validator_resume(&repacker->decoder->validator, 0, &repacker->state);
}

void ct_repacker_put_chunk(struct ct_repacker *repacker, const struct ct_chunk *chunk)
{
    uint8_t *bytes = (uint8_t *)ct_buffer_room(&repacker->chunk, chunk->size);

    if (repacker->failed || !bytes || !prepare_decoder(repacker) || !ct_chunk_copy(chunk, bytes)) {
        repacker->failed = true;
        return;
    }

    struct ct_decoder *decoder = repacker->decoder;

    ct_decoder_load(decoder, (struct ct_byte_reader){bytes, bytes + chunk->size, false});
    for (size_t count; (count = ct_decoder_next(decoder));)
        for (size_t i = 0; i < count; i++)
            ct_repacker_put(repacker, &decoder->validator.events[i]);
    repacker->failed |= decoder->malformed;
}

void ct_repacker_stop(struct ct_repacker *repacker, const struct ct_stream_point *point,
                      uint64_t time)
{
    ct_repacker_activate(repacker, point);
    ct_drop_filter_resume(&repacker->filter);
    repacker->failed = repacker->failed || !ct_encoder_cut(&repacker->encoder, time);
    ct_encoder_flush(&repacker->encoder);
}
