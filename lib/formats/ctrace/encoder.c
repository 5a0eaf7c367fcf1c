#include "formats/ctrace/encoder.h"

#include "base/alloc.h"
#include "formats/ctrace/delta_predictor.h"

/*
 * is_full() is checked after this many small events, of at most 42 bytes each, or after one large
 * event. COLUMN_SLACK is room for either.
 */
#define RUN_MAX 256
#define COLUMN_SLACK (16 * CT_KIB)
#define RECORDS_TARGET 4096
#define NO_TRACK UINT32_MAX

_Static_assert(CT_BLOCK_TARGET_MAX + CT_BLOCK_EXCESS <= CT_PAYLOAD_MAX,
               "a block fits in a payload");

struct ct_encoder {
    uint8_t *end[CT_COLUMN_COUNT]; /* of each column; the dictionary writer tracks its own */
    uint8_t *start[CT_COLUMN_COUNT];
    uint64_t clock, progress; /* the times of the last event, and of the last CT_PROGRESS */
    uint32_t track, thread;   /* as the steps so far have set them */
    size_t count, progress_count;
    size_t target;
    struct ct_stream_state state;
    uint32_t *saved_in_block; /* by track: the last block that has its state record */
    size_t saved_capacity;
    struct ct_dictionary_writer dictionary;
    struct ct_block_position position;
    struct ct_delta_predictor predictor;
    uint8_t *planes, *block; /* output buffers, for split_reals() and for the packed block */
    LZ4_stream_t lz4;
    uint8_t memory[];
};

struct ct_encoder *ct_encoder_new(size_t target)
{
    size_t column_size = target + COLUMN_SLACK;
    size_t columns_size = (CT_COLUMN_COUNT + 1) * column_size + CT_DICTIONARY_SLACK;
    struct ct_encoder *encoder =
        ct_alloc(sizeof *encoder + columns_size + target + CT_BLOCK_EXCESS);

    if (!encoder)
        return NULL;
    encoder->target = target;
    encoder->start[CT_COLUMN_DEFINITIONS] = encoder->dictionary.start = encoder->memory;
    for (size_t i = 1; i < CT_COLUMN_COUNT; i++)
        encoder->start[i] = encoder->memory + CT_DICTIONARY_SLACK + i * column_size;
    encoder->block = encoder->memory + columns_size;
    encoder->planes = encoder->block - column_size;
    return encoder;
}

void ct_encoder_free(struct ct_encoder *encoder)
{
    if (!encoder)
        return;
    ct_stream_state_free(&encoder->state);
    ct_dictionary_writer_free(&encoder->dictionary);
    ct_free(encoder->saved_in_block);
    ct_free(encoder);
}

static void begin_block(struct ct_encoder *encoder)
{
    memcpy(encoder->end, encoder->start, sizeof encoder->end);
    encoder->clock = encoder->position.window.time;
    encoder->track = encoder->thread = NO_TRACK;
    encoder->count = encoder->progress_count = 0;
    encoder->predictor = (struct ct_delta_predictor){0};
    ct_dictionary_writer_clear(&encoder->dictionary);
}

void ct_encoder_start(struct ct_encoder *encoder, const struct ct_window *window)
{
    encoder->position = (struct ct_block_position){.window = *window};
    encoder->progress = 0;
    ct_stream_state_clear(&encoder->state);
    begin_block(encoder);
}

CT_INLINE void put(struct ct_encoder *encoder, enum ct_column column, uint64_t value)
{
    encoder->end[column] = ct_store_uint(encoder->end[column], value);
}

/* Writes the track's state record on its first use in a block, so that the block stands alone. */
static bool save_track_state(struct ct_encoder *encoder, uint32_t number)
{
    if (!CT_RESERVE(encoder->saved_in_block, encoder->saved_capacity, number + 1))
        return false;
    if (encoder->saved_in_block[number] != encoder->dictionary.block) {
        const struct ct_track_state *track = ct_track_state(&encoder->state, number);

        encoder->saved_in_block[number] = encoder->dictionary.block;
        if (track)
            ct_dictionary_writer_state(&encoder->dictionary, number, track);
    }
    return true;
}

static bool put_track_and_thread(struct ct_encoder *encoder, const struct ct_event *event)
{
    if (event->track != encoder->track) {
        if (!save_track_state(encoder, event->track))
            return false;
        put(encoder, CT_COLUMN_STEPS, CT_STEP_TRACK);
        put(encoder, CT_COLUMN_STEPS, event->track);
        encoder->track = encoder->thread = event->track;
    }
    if (event->thread != encoder->thread) {
        if (!save_track_state(encoder, event->thread))
            return false;
        put(encoder, CT_COLUMN_STEPS, CT_STEP_THREAD);
        put(encoder, CT_COLUMN_STEPS, event->thread);
        encoder->thread = event->thread;
    }
    return true;
}

static void put_time(struct ct_encoder *encoder, uint32_t step, uint64_t time)
{
    uint64_t *guess = ct_delta_predictor_slot(&encoder->predictor, encoder->predictor.step, step);
    uint8_t **times = &encoder->end[CT_COLUMN_TIMES];

    if (time < encoder->clock) {
        put(encoder, CT_COLUMN_STEPS, CT_STEP_BACK);
        put(encoder, CT_COLUMN_TIMES, encoder->clock - time);
        encoder->clock = time;
    }
    *times = ct_store_gap(*times, guess, time - encoder->clock);
    encoder->predictor.step = step;
    encoder->clock = time;
}

static void put_value(struct ct_encoder *encoder, struct ct_defined_shape *shape,
                      const struct ct_event *event)
{
    uint8_t **end = encoder->end;
    size_t length = CT_MIN(event->length, CT_TEXT_MAX);
    const uint64_t *words = event->value.payload;

    switch (shape->form) {
    case CT_VALUE_INTEGER:
        end[CT_COLUMN_NUMBERS] =
            ct_store_int(end[CT_COLUMN_NUMBERS], (int64_t)(event->value.id - shape->previous));
        shape->previous = event->value.id;
        break;
    case CT_VALUE_REAL:
        end[CT_COLUMN_REALS] =
            ct_store_fixed(end[CT_COLUMN_REALS], event->value.id ^ shape->previous, 8);
        shape->previous = event->value.id;
        break;
    case CT_VALUE_TEXT:
        end[CT_COLUMN_TEXT] = ct_store_string(end[CT_COLUMN_TEXT], event->value.text, length);
        break;
    case CT_VALUE_WORDS:
        put(encoder, CT_COLUMN_NUMBERS, length / sizeof *words);
        for (size_t i = 0; i < length / sizeof *words; i++)
            put(encoder, CT_COLUMN_NUMBERS, words[i]);
        break;
    case CT_VALUE_TRACK:
        put(encoder, CT_COLUMN_NUMBERS,
            ct_dictionary_writer_track(&encoder->dictionary, event->value.payload));
        break;
    default:
        break;
    }
}

/* The general path, for an event of any kind. False if memory is short. */
static bool put_event(struct ct_encoder *encoder, const struct ct_event *event)
{
    bool plain_end = event->kind == CT_END && event->flags == 0;
    uint32_t step =
        plain_end ? CT_STEP_END : ct_dictionary_writer_step(&encoder->dictionary, event);

    if (!step || (event->kind != CT_PROGRESS && !put_track_and_thread(encoder, event)) ||
        !ct_stream_state_apply(&encoder->state, event))
        return false;
    put_time(encoder, step, event->time);
    put(encoder, CT_COLUMN_STEPS, step);
    if (!plain_end)
        put_value(encoder, &encoder->dictionary.shapes[step - CT_STEP_FIRST_SHAPE], event);
    if (event->kind == CT_PROGRESS) {
        encoder->progress = event->time;
        encoder->progress_count++;
    }
    return true;
}

/* The event's thread, length, kind and flags as one word, to check all four in one comparison. */
CT_INLINE uint64_t last_fields(const struct ct_event *event)
{
    uint64_t word;

    _Static_assert(offsetof(struct ct_event, thread) + sizeof word == sizeof *event, "8 bytes");
    memcpy(&word, (const char *)event + offsetof(struct ct_event, thread), sizeof word);
    return word;
}

/*
 * The fast path: a run of begins and ends on the current track that have no flags or text, and need
 * no new definition. Returns how many events it encoded.
 */
static CT_NOINLINE size_t put_plain_spans(struct ct_encoder *encoder, const struct ct_event *events,
                                          size_t count)
{
    const uint32_t number = encoder->track;
    struct ct_track_state *track = ct_track_state(&encoder->state, number);

    if (!track || !track->open || encoder->thread != number)
        return 0;

    /* Work in locals: a store through a byte pointer may alias any field, forcing reloads. */
    const struct ct_dictionary_writer *dictionary = &encoder->dictionary;
    const uint64_t plain_begin =
        last_fields(&(struct ct_event){.thread = number, .kind = CT_BEGIN});
    const uint64_t plain_end = last_fields(&(struct ct_event){.thread = number, .kind = CT_END});
    const struct ct_event *event = events, *end = events + count;
    uint8_t *steps = encoder->end[CT_COLUMN_STEPS], *times = encoder->end[CT_COLUMN_TIMES];
    struct ct_event *top = track->open + track->depth;
    const struct ct_event *bottom = track->open;
    const struct ct_event *ceiling = bottom + CT_MIN(track->capacity, CT_DEPTH_MAX);
    uint64_t clock = encoder->clock;
    uint32_t last_step = encoder->predictor.step;

    for (; event < end && event->track == number && event->time >= clock; event++) {
        uint64_t gap = event->time - clock;
        uint32_t step = CT_STEP_END;

        CT_PREFETCH(event, 0); /* another core has just written them */
        if (last_fields(event) == plain_end && top > bottom && !top[-1].length) {
            top--;
            *steps++ = CT_STEP_END;
        } else if (last_fields(event) == plain_begin && top < ceiling &&
                   (step = ct_dictionary_writer_begin_step(dictionary, event->site))) {
            *top++ = *event;
            steps = ct_store_uint(steps, step);
        } else {
            break;
        }
        times =
            ct_store_gap(times, ct_delta_predictor_slot(&encoder->predictor, last_step, step), gap);
        last_step = step;
        clock += gap;
    }
    if (event > events)
        track->time = encoder->clock = clock;
    track->depth = (size_t)(top - bottom);
    encoder->predictor.step = last_step;
    encoder->end[CT_COLUMN_STEPS] = steps;
    encoder->end[CT_COLUMN_TIMES] = times;
    return (size_t)(event - events);
}

static bool is_full(const struct ct_encoder *encoder)
{
    size_t size = (size_t)(encoder->dictionary.end - encoder->dictionary.start);

    for (int i = CT_COLUMN_STEPS; i < CT_COLUMN_COUNT; i++)
        size += (size_t)(encoder->end[i] - encoder->start[i]);
    return size >= encoder->target || encoder->dictionary.records >= RECORDS_TARGET;
}

/*
 * Encodes events, and stops after one that may have been large: it has text, or added definitions.
 * Returns how many it encoded, or -ENOMEM.
 */
static ptrdiff_t put_run(struct ct_encoder *encoder, const struct ct_event *events, size_t count)
{
    const uint32_t records = encoder->dictionary.records;
    const struct ct_event *event = events, *end = events + count;

    while (event < end) {
        if ((event->kind == CT_BEGIN || event->kind == CT_END) &&
            (event += put_plain_spans(encoder, event, (size_t)(end - event))) == end)
            break;
        if (!put_event(encoder, event))
            return -ENOMEM;
        if (event++->length || encoder->dictionary.records != records)
            break;
    }
    return event - events;
}

ptrdiff_t ct_encoder_add(struct ct_encoder *encoder, const struct ct_event *events, size_t count)
{
    size_t done = 0;

    while (done < count && !is_full(encoder)) {
        ptrdiff_t taken = put_run(encoder, events + done, CT_MIN(count - done, RUN_MAX));

        if (taken < 0)
            return taken;
        done += (size_t)taken;
        encoder->count += (size_t)taken;
    }
    return (ptrdiff_t)done;
}

struct ct_encoder_counts ct_encoder_counts(const struct ct_encoder *encoder)
{
    return (struct ct_encoder_counts){encoder->count, encoder->progress_count, encoder->progress};
}

/*
 * Transposes the doubles: all first bytes, then all second bytes, and so on. The bytes that rarely
 * change then form runs, which compress well.
 */
static struct ct_byte_reader split_reals(struct ct_byte_reader reals, uint8_t *planes)
{
    size_t count = ct_bytes_left(&reals) / 8;

    for (size_t byte = 0; byte < 8; byte++)
        for (size_t i = 0; i < count; i++)
            planes[byte * count + i] = reals.at[8 * i + byte];
    return (struct ct_byte_reader){planes, planes + 8 * count, false};
}

struct ct_byte_reader ct_encoder_seal(struct ct_encoder *encoder)
{
    struct ct_byte_reader columns[CT_COLUMN_COUNT];

    ct_dictionary_writer_window(&encoder->dictionary, &encoder->position);
    encoder->end[CT_COLUMN_DEFINITIONS] = encoder->dictionary.end;
    for (int i = 0; i < CT_COLUMN_COUNT; i++)
        columns[i] = (struct ct_byte_reader){encoder->start[i], encoder->end[i], false};
    columns[CT_COLUMN_REALS] = split_reals(columns[CT_COLUMN_REALS], encoder->planes);

    size_t size = ct_block_pack(encoder->block, columns, &encoder->lz4);

    encoder->position.number++;
    encoder->position.events_before += encoder->count - encoder->progress_count;
    begin_block(encoder);
    return (struct ct_byte_reader){encoder->block, encoder->block + size, false};
}

struct ct_byte_reader ct_encoder_stop(struct ct_encoder *encoder, uint64_t time)
{
    encoder->position.last = true;
    encoder->position.stop_time = time;
    return ct_encoder_seal(encoder);
}
