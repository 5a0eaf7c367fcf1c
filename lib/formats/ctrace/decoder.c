#include "formats/ctrace/decoder.h"

#include "base/alloc.h"
#include "formats/ctrace/block.h"

#define WORDS_MAX 512

struct ct_decoder *ct_decoder_new(size_t block_max)
{
    struct ct_decoder *decoder = ct_alloc(sizeof *decoder + block_max);

    if (decoder)
        decoder->room_size = block_max;
    return decoder;
}

void ct_decoder_free(struct ct_decoder *decoder)
{
    if (!decoder)
        return;
    ct_validator_free(&decoder->keeper);
    ct_dictionary_free(&decoder->definitions);
    ct_free(decoder);
}

bool ct_decoder_load(struct ct_decoder *decoder, struct ct_byte_reader payload)
{
    decoder->broken =
        !ct_block_unpack(payload, decoder->room, decoder->room_size, decoder->columns) ||
        !ct_dictionary_read(&decoder->definitions, decoder->columns[CT_COLUMN_DEFINITIONS]);
    decoder->decoded = decoder->next_state = decoder->next_real = 0;
    decoder->pace = (struct ct_delta_predictor){0};
    decoder->clock = decoder->definitions.place.window.time;
    decoder->track = decoder->thread = CT_TRACK_MAX;
    return !decoder->broken;
}

/* Words that are missing read as 0, and those that a later release added are skipped. */
static void take_words(struct ct_decoder *decoder, struct ct_byte_reader *in,
                       struct ct_event *event)
{
    uint64_t *words = decoder->words[decoder->keeper.count];
    size_t known = ct_kinds[event->kind].words;
    size_t stored = ct_take_below(in, WORDS_MAX + 1);

    for (size_t i = 0; i < known; i++)
        words[i] = i < stored ? ct_take_uint(in) : 0;
    for (size_t i = known; i < stored; i++)
        ct_take_uint(in);
    event->value.payload = words;
    event->length = (uint16_t)(known * sizeof *words);
}

static uint64_t take_real(struct ct_byte_reader *planes, size_t index)
{
    size_t count = ct_bytes_left(planes) / 8;
    uint64_t bits = 0;

    planes->bad = index >= count;
    for (size_t byte = 0; byte < 8 && index < count; byte++)
        bits |= (uint64_t)planes->at[byte * count + index] << 8 * byte;
    return bits;
}

static bool take_value(struct ct_decoder *decoder, struct ct_shape *shape, struct ct_event *event)
{
    struct ct_byte_reader *in = &decoder->columns[CT_COLUMN_NUMBERS];
    uint32_t index;

    switch (shape->form) {
    case CT_VALUE_INTEGER:
        event->value.id = shape->previous += (uint64_t)ct_take_int(in);
        break;
    case CT_VALUE_REAL:
        in = &decoder->columns[CT_COLUMN_REALS];
        event->value.id = shape->previous ^= take_real(in, decoder->next_real++);
        break;
    case CT_VALUE_TEXT:
        ct_take_text(in = &decoder->columns[CT_COLUMN_TEXT], event);
        break;
    case CT_VALUE_WORDS:
        take_words(decoder, in, event);
        break;
    case CT_VALUE_TRACK:
        index = ct_take_below(in, decoder->definitions.tracks.count);
        event->value.payload = in->bad ? NULL : &decoder->definitions.tracks.items[index];
        event->length = sizeof(struct ct_track);
        break;
    default:
        break;
    }
    if (!shape->has_value)
        event->value.id = event->length = 0;
    return !in->bad;
}

/* Events are made in place: a copy would have to wait for all these small stores. */
CT_INLINE void set_event(struct ct_event *event, uint64_t time, uint32_t site, uint32_t track,
                         enum ct_kind kind)
{
    event->time = time;
    event->value.id = 0;
    event->site = site;
    event->track = event->thread = track;
    event->length = 0;
    event->kind = (uint8_t)kind;
    event->flags = 0;
}

static bool take_event(struct ct_decoder *decoder, uint32_t step, struct ct_shape *shape)
{
    struct ct_byte_reader *times = &decoder->columns[CT_COLUMN_TIMES];
    struct ct_event *event = ct_validator_next(&decoder->keeper);
    uint64_t *guess = ct_delta_predictor_slot(&decoder->pace, decoder->pace.step, step);

    decoder->clock += *guess = ct_take_gap(times, *guess);
    decoder->pace.step = step;
    set_event(event, decoder->clock, shape->site, decoder->track, shape->kind);
    event->thread = decoder->thread;
    event->flags = shape->flags;
    if (times->bad || !take_value(decoder, shape, event))
        return false;
    if (shape->kind == CT_NO_KIND)
        decoder->unknown++;
    else if (!ct_validator_accept(&decoder->keeper))
        return false;
    decoder->decoded += shape->kind != CT_PROGRESS;
    return true;
}

/* Any step. False if the block is malformed. */
static bool take_step(struct ct_decoder *decoder)
{
    struct ct_byte_reader *steps = &decoder->columns[CT_COLUMN_STEPS];
    uint32_t step = ct_take_below(steps, CT_STEP_FIRST_SHAPE + decoder->definitions.shapes.count);

    switch (step) {
    case CT_STEP_TRACK:
        decoder->track = decoder->thread = ct_take_below(steps, CT_TRACK_MAX);
        return !steps->bad;
    case CT_STEP_THREAD:
        decoder->thread = ct_take_below(steps, CT_TRACK_MAX);
        return !steps->bad;
    case CT_STEP_BACK:
        decoder->clock -= ct_take_uint(&decoder->columns[CT_COLUMN_TIMES]);
        return true;
    case CT_STEP_END:
        return take_event(decoder, step, &(struct ct_shape){.kind = CT_END});
    default:
        return take_event(decoder, step,
                          &decoder->definitions.shapes.items[step - CT_STEP_FIRST_SHAPE]);
    }
}

CT_INLINE bool is_plain_span(const struct ct_decoder *decoder, uint8_t step)
{
    size_t index = (size_t)step - CT_STEP_FIRST_SHAPE;

    return step == CT_STEP_END || (index < decoder->definitions.shapes.count &&
                                   decoder->definitions.shapes.items[index].kind == CT_BEGIN);
}

/* The common case: begins and ends that need nothing from the keeper but a place. */
static void take_plain_spans(struct ct_decoder *decoder)
{
    struct ct_validator *keeper = &decoder->keeper;
    struct ct_track_state *track = ct_track_state(&keeper->scene, decoder->track);

    if (!track || decoder->thread != decoder->track)
        return;

    struct ct_byte_reader steps = decoder->columns[CT_COLUMN_STEPS];
    struct ct_byte_reader times = decoder->columns[CT_COLUMN_TIMES];
    const struct ct_shape *shapes = decoder->definitions.shapes.items;
    const size_t shape_count =
        CT_MIN(decoder->definitions.shapes.count, 0x80 - CT_STEP_FIRST_SHAPE);
    const size_t capacity = CT_MIN(track->capacity, CT_DEPTH_MAX);
    const size_t limit = CT_MIN(ct_bytes_left(&steps), ct_validator_room(keeper));
    const uint32_t number = decoder->track;
    struct ct_event *out = &keeper->events[keeper->count], *open = track->open;
    size_t depth = track->depth, count = 0;
    uint64_t clock = decoder->clock, last = track->time;
    uint32_t last_step = decoder->pace.step;

    for (; count < limit; count++) {
        uint32_t step = steps.at[count];
        size_t index = (size_t)step - CT_STEP_FIRST_SHAPE;
        struct ct_byte_reader rest = times;
        uint64_t *guess = ct_delta_predictor_slot(&decoder->pace, last_step, step);
        uint64_t time = clock + ct_take_gap(&rest, *guess);

        if (rest.bad || time < last || time > CT_TIME_MAX)
            break;
        if (step == CT_STEP_END && depth && !open[depth - 1].length) {
            set_event(&out[count], time, open[--depth].site, number, CT_END);
        } else if (index < shape_count && shapes[index].kind == CT_BEGIN && depth < capacity &&
                   !shapes[index].flags && shapes[index].form == CT_VALUE_NONE) {
            set_event(&out[count], time, shapes[index].site, number, CT_BEGIN);
            set_event(&open[depth++], time, shapes[index].site, number, CT_BEGIN);
        } else {
            break;
        }
        ct_delta_predictor_update(guess, time - clock);
        last = clock = time;
        last_step = step;
        times = rest;
    }
    decoder->columns[CT_COLUMN_STEPS].at += count;
    decoder->columns[CT_COLUMN_TIMES].at = times.at;
    decoder->clock = clock;
    decoder->pace.step = last_step;
    decoder->decoded += count;
    keeper->count += count;
    track->time = last;
    track->depth = depth;
}

/* After blocks that were whole, this finds nothing to do. */
static void restore_tracks(struct ct_decoder *decoder)
{
    const struct ct_dictionary *all = &decoder->definitions;

    while (!decoder->broken && decoder->next_state < all->states.count &&
           ct_validator_room(&decoder->keeper)) {
        int added =
            ct_validator_restore(&decoder->keeper, all, &all->states.items[decoder->next_state]);

        decoder->next_state += added == 0;
        decoder->broken = added < 0;
    }
}

size_t ct_decoder_next(struct ct_decoder *decoder)
{
    struct ct_validator *keeper = &decoder->keeper;
    const struct ct_byte_reader *steps = &decoder->columns[CT_COLUMN_STEPS];

    keeper->count = 0;
    restore_tracks(decoder);
    while (!decoder->broken && ct_bytes_left(steps) && ct_validator_room(keeper)) {
        if (is_plain_span(decoder, *steps->at))
            take_plain_spans(decoder);
        if (ct_bytes_left(steps) && ct_validator_room(keeper))
            decoder->broken = !take_step(decoder);
    }
    return keeper->count;
}
