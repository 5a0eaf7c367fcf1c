#include "chunk/encoder.h"

#include "chunk/columns.h"

#define RECORDS_TARGET 4096

/* The most that one event adds to the steps or the times, and to a column of values beside text. */
#define EVENT_BYTES_MAX (4 * CT_UINT_MAX_SIZE)

bool ct_encoder_reserve(struct ct_encoder *encoder, size_t bytes)
{
    bool reserved = ct_buffer_room(&encoder->dictionary.column, bytes) &&
                    ct_buffer_room(&encoder->planes, bytes) &&
                    ct_buffer_room(&encoder->packed, bytes + CT_COLUMNS_OVERHEAD);

    for (int i = CT_COLUMN_STEPS; i < CT_COLUMN_COUNT && reserved; i++)
        reserved = ct_buffer_room(&encoder->columns[i], bytes);
    return reserved;
}

void ct_encoder_free(struct ct_encoder *encoder)
{
    for (int i = 0; i < CT_COLUMN_COUNT; i++)
        ct_buffer_free(&encoder->columns[i]);
    ct_buffer_free(&encoder->planes);
    ct_buffer_free(&encoder->packed);
    ct_dictionary_writer_free(&encoder->dictionary);
    ct_free(encoder->saved_in_chunk);
}

static void begin_chunk(struct ct_encoder *encoder)
{
    for (int i = 0; i < CT_COLUMN_COUNT; i++)
        encoder->columns[i].length = 0;
    encoder->track = encoder->thread = CT_NO_TRACK;
    encoder->counts = (struct ct_chunk_counts){0};
    encoder->has_events = false;
    encoder->predictor = (struct ct_delta_predictor){0};
    ct_dictionary_writer_clear(&encoder->dictionary);
}

void ct_encoder_start(struct ct_encoder *encoder, const struct ct_process *process)
{
    encoder->process = *process;
    begin_chunk(encoder);
}

CT_INLINE uint8_t *end_of(const struct ct_encoder *encoder, enum ct_column column)
{
    return (uint8_t *)encoder->columns[column].data + encoder->columns[column].length;
}

CT_INLINE void end_at(struct ct_encoder *encoder, enum ct_column column, const uint8_t *end)
{
    ct_buffer_end_at(&encoder->columns[column], (const char *)end);
}

CT_INLINE void put(struct ct_encoder *encoder, enum ct_column column, uint64_t value)
{
    end_at(encoder, column, ct_store_uint(end_of(encoder, column), value));
}

/* Writes the track's state record on its first use in a chunk, so that the chunk stands alone. */
static bool save_track_state(struct ct_encoder *encoder, uint32_t number)
{
    if (!CT_RESERVE(encoder->saved_in_chunk, encoder->saved_capacity, number + 1))
        return false;
    if (encoder->saved_in_chunk[number] != encoder->dictionary.chunk) {
        const struct ct_track_state *track = ct_track_state(encoder->state, number);

        encoder->saved_in_chunk[number] = encoder->dictionary.chunk;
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

static void put_step(struct ct_encoder *encoder, uint32_t step, uint64_t time)
{
    if (CT_UNLIKELY(!encoder->has_events))
        encoder->start_time = encoder->clock = time;
    if (time < encoder->clock) {
        put(encoder, CT_COLUMN_STEPS, CT_STEP_BACK);
        put(encoder, CT_COLUMN_TIMES, encoder->clock - time);
        encoder->clock = time;
    }
    put(encoder, CT_COLUMN_STEPS, step);
    end_at(encoder, CT_COLUMN_TIMES,
           ct_store_gap(end_of(encoder, CT_COLUMN_TIMES), &encoder->predictor,
                        encoder->predictor.step, step, time - encoder->clock));
    encoder->predictor.step = step;
    encoder->clock = time;
    encoder->has_events = true;
}

static enum ct_column column_of(unsigned form)
{
    return form == CT_VALUE_REAL   ? CT_COLUMN_REALS
           : form == CT_VALUE_TEXT ? CT_COLUMN_TEXT
                                   : CT_COLUMN_NUMBERS;
}

static uint8_t *store_value(struct ct_encoder *encoder, uint8_t *out,
                            struct ct_defined_shape *shape, const struct ct_event *event)
{
    const uint64_t previous = shape->previous;
    const size_t length = CT_MIN(event->length, CT_TEXT_MAX);
    const uint64_t *words = event->value.payload;

    shape->previous = event->value.id;
    switch (shape->form) {
    case CT_VALUE_INTEGER:
        return ct_store_int(out, (int64_t)(event->value.id - previous));
    case CT_VALUE_REAL:
        return ct_store_fixed(out, event->value.id ^ previous, 8);
    case CT_VALUE_TEXT:
        return ct_store_string(out, event->value.text, length);
    case CT_VALUE_WORDS:
        out = ct_store_uint(out, length / sizeof *words);
        for (size_t i = 0; i < length / sizeof *words; i++)
            out = ct_store_uint(out, words[i]);
        return out;
    default:
        return ct_store_uint(
            out, ct_dictionary_writer_track(&encoder->dictionary, event->value.payload));
    }
}

static void count(struct ct_chunk_counts *counts, const struct ct_event *event)
{
    counts->events += event->kind != CT_PROGRESS;
    if (event->kind == CT_DROPPED)
        ct_loss_add(&counts->content, *(const struct ct_loss *)event->value.payload);
    else if (event->kind == CT_BEGIN)
        counts->content.spans += !(event->flags & CT_CUT);
    else if (event->kind != CT_END && !ct_event_is(event, CT_STRUCTURAL))
        counts->content.events++;
}

bool ct_encoder_put(struct ct_encoder *encoder, const struct ct_event *event)
{
    struct ct_dictionary_writer *dictionary = &encoder->dictionary;

    if (CT_UNLIKELY(ct_encoder_size(encoder) >= encoder->target ||
                    dictionary->records >= RECORDS_TARGET))
        ct_encoder_seal(encoder);

    const bool plain_end = event->kind == CT_END && event->flags == 0;
    const uint32_t step = plain_end ? CT_STEP_END : ct_dictionary_writer_step(dictionary, event);
    struct ct_defined_shape *shape =
        step >= CT_STEP_FIRST_SHAPE ? &dictionary->shapes[step - CT_STEP_FIRST_SHAPE] : NULL;
    const bool has_value = shape && shape->form != CT_VALUE_NONE;
    const enum ct_column values = column_of(has_value ? shape->form : CT_VALUE_NONE);

    /* A word of payload takes up to 10 bytes. */
    if (!step || !ct_buffer_room(&encoder->columns[CT_COLUMN_STEPS], EVENT_BYTES_MAX) ||
        !ct_buffer_room(&encoder->columns[CT_COLUMN_TIMES], EVENT_BYTES_MAX) ||
        (has_value &&
         !ct_buffer_room(&encoder->columns[values], EVENT_BYTES_MAX + event->length * 5U / 4)) ||
        (event->kind != CT_PROGRESS && !put_track_and_thread(encoder, event)) ||
        !ct_stream_state_apply(encoder->state, event))
        return false;
    put_step(encoder, step, event->time);
    /* A state record may have added definitions, but never a shape, so `shape` has not moved. */
    if (has_value)
        end_at(encoder, values, store_value(encoder, end_of(encoder, values), shape, event));
    count(&encoder->counts, event);
    return true;
}

/* Lets the functions of stream_state.h, which write to a batch, write to an encoder. */
struct encoder_sink {
    struct ct_sink sink;
    struct ct_encoder *encoder;
    struct ct_batch batch;
};

static int put_all(struct ct_sink *sink, const struct ct_event *events, size_t count,
                   struct ct_error *error)
{
    for (size_t i = 0; i < count; i++)
        if (!ct_encoder_put(CT_CONTAINER(sink, struct encoder_sink, sink)->encoder, &events[i]))
            return CT_FAIL_MEMORY(error);
    return 0;
}

static struct ct_batch *batch_for(struct encoder_sink *sink, struct ct_encoder *encoder)
{
    static const struct ct_sink_calls calls = {.write = put_all};

    sink->sink.calls = &calls;
    sink->encoder = encoder;
    ct_batch_init(&sink->batch, &sink->sink);
    return &sink->batch;
}

bool ct_encoder_resume(struct ct_encoder *encoder, const struct ct_stream_state *from,
                       uint64_t time)
{
    struct encoder_sink sink;

    ct_stream_state_clear(encoder->state);
    ct_stream_state_resume(from, time, batch_for(&sink, encoder));
    return ct_batch_send(&sink.batch, NULL) == 0;
}

bool ct_encoder_cut(struct ct_encoder *encoder, uint64_t time)
{
    struct encoder_sink sink;

    ct_stream_state_cut(encoder->state, time, batch_for(&sink, encoder));
    return ct_batch_send(&sink.batch, NULL) == 0;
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

static struct ct_byte_reader bytes_of(const struct ct_buffer *buffer)
{
    const uint8_t *start = (const uint8_t *)(buffer->data ? buffer->data : "");

    return (struct ct_byte_reader){start, start + buffer->length, false};
}

void ct_encoder_seal(struct ct_encoder *encoder)
{
    struct ct_packed_chunk chunk = {.counts = encoder->counts};
    struct ct_byte_reader columns[CT_COLUMN_COUNT];

    ct_dictionary_writer_origin(&encoder->dictionary, &encoder->process,
                                encoder->has_events ? encoder->start_time : 0);
    for (int i = 0; i < CT_COLUMN_COUNT; i++)
        columns[i] = bytes_of(i == CT_COLUMN_DEFINITIONS ? &encoder->dictionary.column
                                                         : &encoder->columns[i]);

    char *planes = ct_buffer_room(&encoder->planes, encoder->columns[CT_COLUMN_REALS].length);
    uint8_t *out =
        (uint8_t *)ct_buffer_room(&encoder->packed, ct_encoder_size(encoder) + CT_COLUMNS_OVERHEAD);

    if (planes && out && !encoder->dictionary.failed) {
        columns[CT_COLUMN_REALS] = split_reals(columns[CT_COLUMN_REALS], (uint8_t *)planes);
        chunk.data = out;
        chunk.size = (size_t)(ct_columns_pack(out, columns, true) - out);
    }
    begin_chunk(encoder);
    encoder->take(encoder->context, &chunk);
}
