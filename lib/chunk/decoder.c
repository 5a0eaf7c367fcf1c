#include "chunk/decoder.h"

#include "base/alloc.h"
#include "chunk/columns.h"

#define WORDS_MAX 512 /* the format's limit for one event */

struct ct_decoder *ct_decoder_new(size_t chunk_bytes)
{
    struct ct_decoder *decoder = ct_alloc(sizeof *decoder);

    if (decoder && !ct_buffer_room(&decoder->unpacked, chunk_bytes)) {
        ct_free(decoder);
        return NULL;
    }
    return decoder;
}

void ct_decoder_free(struct ct_decoder *decoder)
{
    if (!decoder)
        return;
    ct_stream_state_free(&decoder->validator.state);
    ct_dictionary_free(&decoder->dictionary);
    ct_buffer_free(&decoder->unpacked);
    ct_free(decoder);
}

bool ct_decoder_load(struct ct_decoder *decoder, struct ct_byte_reader chunk)
{
    decoder->malformed =
        !ct_columns_unpack(chunk, &decoder->unpacked, decoder->columns) ||
        !ct_dictionary_read(&decoder->dictionary, decoder->columns[CT_COLUMN_DEFINITIONS]);
    decoder->decoded = decoder->next_saved_track = decoder->next_real = 0;
    decoder->predictor = (struct ct_delta_predictor){0};
    decoder->clock = decoder->dictionary.start_time;
    decoder->track = decoder->thread = CT_TRACK_MAX;
    return !decoder->malformed;
}

/* Words that an older release did not write are 0; those that a newer one added are skipped. */
static void decode_words(struct ct_decoder *decoder, struct ct_byte_reader *in,
                         struct ct_event *event)
{
    uint64_t *words = decoder->words[decoder->validator.count];
    size_t known = ct_kinds[event->kind].words;
    size_t stored = ct_read_below(in, WORDS_MAX + 1);

    for (size_t i = 0; i < known; i++)
        words[i] = i < stored ? ct_read_uint(in) : 0;
    for (size_t i = known; i < stored; i++)
        ct_read_uint(in);
    event->value.payload = words;
    event->length = (uint16_t)(known * sizeof *words);
}

/* The column is transposed: see split_reals() in encoder.c. */
static uint64_t decode_real(struct ct_byte_reader *planes, size_t index)
{
    size_t count = ct_bytes_left(planes) / 8;
    uint64_t bits = 0;

    planes->bad = index >= count;
    for (size_t byte = 0; byte < 8 && index < count; byte++)
        bits |= (uint64_t)planes->at[byte * count + index] << 8 * byte;
    return bits;
}

static bool decode_value(struct ct_decoder *decoder, struct ct_shape *shape, struct ct_event *event)
{
    struct ct_byte_reader *in = &decoder->columns[CT_COLUMN_NUMBERS];
    uint32_t index;

    switch (shape->form) {
    case CT_VALUE_INTEGER:
        event->value.id = shape->previous += (uint64_t)ct_read_int(in);
        break;
    case CT_VALUE_REAL:
        in = &decoder->columns[CT_COLUMN_REALS];
        event->value.id = shape->previous ^= decode_real(in, decoder->next_real++);
        break;
    case CT_VALUE_TEXT:
        ct_read_event_text(in = &decoder->columns[CT_COLUMN_TEXT], event);
        break;
    case CT_VALUE_WORDS:
        decode_words(decoder, in, event);
        break;
    case CT_VALUE_TRACK:
        index = ct_read_below(in, decoder->dictionary.tracks.count);
        event->value.payload = in->bad ? NULL : &decoder->dictionary.tracks.items[index];
        event->length = sizeof(struct ct_track);
        break;
    default:
        break;
    }
    if (!shape->has_value)
        event->value.id = event->length = 0;
    return !in->bad;
}

static bool decode_event(struct ct_decoder *decoder, uint32_t step, struct ct_shape *shape)
{
    struct ct_byte_reader *times = &decoder->columns[CT_COLUMN_TIMES];
    struct ct_event *event = ct_validator_next(&decoder->validator);
    uint64_t *guess = ct_delta_predictor_slot(&decoder->predictor, decoder->predictor.step, step);
    uint64_t gap = ct_read_gap(times, *guess, decoder->dictionary.is_version_1);

    ct_delta_predictor_update(guess, gap, decoder->dictionary.is_version_1);
    decoder->clock += gap;
    decoder->predictor.step = step;
    ct_event_set(event, shape->kind, decoder->clock, shape->site, decoder->track, decoder->thread);
    event->flags = shape->flags;
    if (times->bad || !decode_value(decoder, shape, event))
        return false;
    if (shape->kind == CT_NO_KIND)
        decoder->unknown++;
    else if (!ct_validator_accept(&decoder->validator))
        return false;
    decoder->decoded += shape->kind != CT_PROGRESS;
    return true;
}

/* The general path, for any step. False if the chunk is malformed. */
static bool decode_step(struct ct_decoder *decoder)
{
    struct ct_byte_reader *steps = &decoder->columns[CT_COLUMN_STEPS];
    uint32_t step = ct_read_below(steps, CT_STEP_FIRST_SHAPE + decoder->dictionary.shapes.count);

    switch (step) {
    case CT_STEP_TRACK:
        decoder->track = decoder->thread = ct_read_below(steps, CT_TRACK_MAX);
        return !steps->bad;
    case CT_STEP_THREAD:
        decoder->thread = ct_read_below(steps, CT_TRACK_MAX);
        return !steps->bad;
    case CT_STEP_BACK:
        decoder->clock -= ct_read_uint(&decoder->columns[CT_COLUMN_TIMES]);
        return true;
    case CT_STEP_END:
        return decode_event(decoder, step, &(struct ct_shape){.kind = CT_END});
    default:
        return decode_event(decoder, step,
                            &decoder->dictionary.shapes.items[step - CT_STEP_FIRST_SHAPE]);
    }
}

CT_INLINE bool is_plain_span(const struct ct_decoder *decoder, uint8_t step)
{
    size_t index = (size_t)step - CT_STEP_FIRST_SHAPE;

    return step == CT_STEP_END || (index < decoder->dictionary.shapes.count &&
                                   decoder->dictionary.shapes.items[index].kind == CT_BEGIN);
}

/*
 * The fast path: a run of begins and ends on the current track that have one-byte steps, no flags
 * and no text, and need no correction. It does the validator's work for them itself.
 */
static void decode_plain_spans(struct ct_decoder *decoder)
{
    struct ct_validator *validator = &decoder->validator;
    struct ct_track_state *track = ct_track_state(&validator->state, decoder->track);

    if (!track || decoder->thread != decoder->track)
        return;

    struct ct_byte_reader steps = decoder->columns[CT_COLUMN_STEPS];
    struct ct_byte_reader times = decoder->columns[CT_COLUMN_TIMES];
    const struct ct_shape *shapes = decoder->dictionary.shapes.items;
    const size_t shape_count = CT_MIN(decoder->dictionary.shapes.count, 0x80 - CT_STEP_FIRST_SHAPE);
    const size_t capacity = CT_MIN(track->capacity, CT_DEPTH_MAX);
    const size_t limit = CT_MIN(ct_bytes_left(&steps), ct_validator_room(validator));
    const uint32_t number = decoder->track;
    const bool is_version_1 = decoder->dictionary.is_version_1;
    struct ct_event *out = &validator->events[validator->count], *open = track->open;
    size_t depth = track->depth, count = 0;
    uint64_t clock = decoder->clock, last = track->time;
    uint32_t last_step = decoder->predictor.step;

    for (; count < limit; count++) {
        uint32_t step = steps.at[count];
        size_t index = (size_t)step - CT_STEP_FIRST_SHAPE;
        struct ct_byte_reader rest = times;
        uint64_t *guess = ct_delta_predictor_slot(&decoder->predictor, last_step, step);
        uint64_t time = clock + ct_read_gap(&rest, *guess, is_version_1);

        if (rest.bad || time < last || time > CT_TIME_MAX)
            break;
        if (step == CT_STEP_END && depth && !open[depth - 1].length) {
            ct_event_set(&out[count], CT_END, time, open[--depth].site, number, number);
        } else if (index < shape_count && shapes[index].kind == CT_BEGIN && depth < capacity &&
                   !shapes[index].flags && shapes[index].form == CT_VALUE_NONE) {
            ct_event_set(&out[count], CT_BEGIN, time, shapes[index].site, number, number);
            ct_event_set(&open[depth++], CT_BEGIN, time, shapes[index].site, number, number);
        } else {
            break;
        }
        ct_delta_predictor_update(guess, time - clock, is_version_1);
        last = clock = time;
        last_step = step;
        times = rest;
    }
    decoder->columns[CT_COLUMN_STEPS].at += count;
    decoder->columns[CT_COLUMN_TIMES].at = times.at;
    decoder->clock = clock;
    decoder->predictor.step = last_step;
    decoder->decoded += count;
    validator->count += count;
    track->time = last;
    track->depth = depth;
}

/* Brings each track to the chunk's state record. That adds events only after a chunk was lost. */
static void restore_tracks(struct ct_decoder *decoder)
{
    const struct ct_dictionary *dictionary = &decoder->dictionary;

    while (!decoder->malformed && decoder->next_saved_track < dictionary->saved_tracks.count &&
           ct_validator_room(&decoder->validator)) {
        int added =
            ct_validator_restore(&decoder->validator, dictionary,
                                 &dictionary->saved_tracks.items[decoder->next_saved_track]);

        decoder->next_saved_track += added == 0;
        decoder->malformed = added < 0;
    }
}

size_t ct_decoder_next(struct ct_decoder *decoder)
{
    struct ct_validator *validator = &decoder->validator;
    const struct ct_byte_reader *steps = &decoder->columns[CT_COLUMN_STEPS];

    validator->count = 0;
    restore_tracks(decoder);
    while (!decoder->malformed && ct_bytes_left(steps) && ct_validator_room(validator)) {
        if (is_plain_span(decoder, *steps->at))
            decode_plain_spans(decoder);
        if (ct_bytes_left(steps) && ct_validator_room(validator))
            decoder->malformed = !decode_step(decoder);
    }
    return validator->count;
}
