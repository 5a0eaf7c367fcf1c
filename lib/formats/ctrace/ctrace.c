#include "formats/ctrace/ctrace.h"

#include "chunk/chunk.h"
#include "chunk/span_run.h"
#include "formats/ctrace/block.h"

struct ctrace {
    struct ct_sink sink;
    struct ct_file *file;
    bool in_window;
    struct ct_block_position position; /* of the next block */
    struct ct_buffer block;
    /* For events, which only the command writes in bulk. The library passes chunks. */
    struct ct_encoder encoder;
    struct ct_stream_state state;
    int failure; /* of take_packed(), until take_failure() */
    struct ct_error error;
};

static struct ctrace *ctrace_of(struct ct_sink *sink)
{
    return CT_CONTAINER(sink, struct ctrace, sink);
}

/* Returns where the block's chunk goes, or NULL if memory is short. */
static uint8_t *begin_block(struct ctrace *ctrace, size_t chunk_size)
{
    uint8_t *block = (uint8_t *)ct_buffer_room(&ctrace->block, CT_BLOCK_PREFIX_MAX + chunk_size);

    return block ? ct_block_position_write(block + CT_BLOCK_HEADER_SIZE, &ctrace->position) : NULL;
}

/* A block that is only partly written is removed again, so that the file holds whole blocks. */
static int write_block(struct ctrace *ctrace, const uint8_t *end, uint64_t events,
                       struct ct_error *error)
{
    uint8_t *block = (uint8_t *)ctrace->block.data;
    const size_t size = (size_t)(end - block);
    const uint64_t size_before = ctrace->file->size;

    ct_block_header_write(block, CT_CTRACE_VERSION, CT_BLOCK_OF_EVENTS,
                          size - CT_BLOCK_HEADER_SIZE);

    int code = ct_file_write(ctrace->file, block, size, error);

    if (code) {
        ct_file_truncate(ctrace->file, size_before);
        return code;
    }
    ctrace->position.number++;
    ctrace->position.events_before += events;
    return 0;
}

static void take_packed(void *context, const struct ct_packed_chunk *chunk)
{
    struct ctrace *ctrace = context;
    uint8_t *out = chunk->data ? begin_block(ctrace, chunk->size) : NULL;

    if (ctrace->failure)
        return;
    ctrace->failure = out ? write_block(ctrace, ct_store_bytes(out, chunk->data, chunk->size),
                                        chunk->counts.events, &ctrace->error)
                          : CT_FAIL_MEMORY(&ctrace->error);
}

static int take_failure(struct ctrace *ctrace, struct ct_error *error)
{
    int code = ctrace->failure;

    if (code)
        *error = ctrace->error;
    ctrace->failure = 0;
    return code;
}

void ct_ctrace_sink_continue(struct ct_sink *sink, const struct ct_block_position *position)
{
    struct ctrace *ctrace = ctrace_of(sink);

    ctrace->in_window = true;
    ctrace->position = *position;
    ct_stream_state_clear(&ctrace->state);
    ct_encoder_start(&ctrace->encoder, &position->window.process);
}

static int ctrace_start(struct ct_sink *sink, const struct ct_window *window,
                        struct ct_error *error)
{
    struct ctrace *ctrace = ctrace_of(sink);
    int code = ct_file_open(ctrace->file, error);

    if (code)
        return code;
    ct_ctrace_sink_continue(
        sink, &(struct ct_block_position){.window = *window, .piece = ctrace->file->piece});

    /* An empty block, so that the file is valid at once and a live reader learns of the process. */
    ct_encoder_seal(&ctrace->encoder);
    return take_failure(ctrace, error);
}

static int ctrace_write(struct ct_sink *sink, const struct ct_event *events, size_t count,
                        struct ct_error *error)
{
    struct ctrace *ctrace = ctrace_of(sink);

    for (size_t at = 0; at < count && !ctrace->failure;) {
        if (!ct_encoder_put(&ctrace->encoder, &events[at++]) && !ctrace->failure)
            return CT_FAIL_MEMORY(error);
        if (at < count)
            at += ct_span_run_put_events(&ctrace->encoder, events + at, count - at);
    }
    return take_failure(ctrace, error);
}

/* CT_PROGRESS alone is worth a block to a live reader, but must not make an idle file grow. */
static bool is_worth_a_block(const struct ctrace *ctrace, const struct ct_chunk_counts *counts)
{
    return counts->events || ctrace->file->special;
}

static int ctrace_flush(struct ct_sink *sink, struct ct_error *error)
{
    struct ctrace *ctrace = ctrace_of(sink);

    if (is_worth_a_block(ctrace, &ctrace->encoder.counts))
        ct_encoder_flush(&ctrace->encoder);
    return take_failure(ctrace, error);
}

static int ctrace_write_chunk(struct ct_sink *sink, const struct ct_chunk *chunk,
                              struct ct_error *error)
{
    struct ctrace *ctrace = ctrace_of(sink);
    int code = ctrace_flush(sink, error);

    if (code || !is_worth_a_block(ctrace, &chunk->counts))
        return code;
    ctrace->position.sequence = chunk->sequence;

    uint8_t *out = begin_block(ctrace, chunk->size);

    if (!out || !ct_chunk_copy(chunk, out))
        return CT_FAIL_MEMORY(error);
    return write_block(ctrace, out + chunk->size, chunk->counts.events, error);
}

static bool ctrace_reserve_chunk(struct ct_sink *sink, size_t bytes)
{
    return begin_block(ctrace_of(sink), bytes) != NULL;
}

static int ctrace_stop(struct ct_sink *sink, uint64_t time, struct ct_error *error)
{
    struct ctrace *ctrace = ctrace_of(sink);

    if (!ctrace->in_window)
        return 0;
    ctrace->in_window = false;
    ctrace->position.last = true;
    ctrace->position.stop_time = time;
    ctrace->position.is_cut_short = ctrace->file->is_cut_short;
    if (ctrace->file->is_cut_short) /* the events that are left may follow a block that is lost */
        ct_encoder_start(&ctrace->encoder, &ctrace->position.window.process);
    ct_encoder_seal(&ctrace->encoder);

    int code = take_failure(ctrace, error);

    /* The block's events are lost, but there is always room for an empty one. */
    if (code == -ENOMEM) {
        ctrace->position.is_cut_short = true;
        ct_encoder_seal(&ctrace->encoder);
        take_failure(ctrace, CT_IGNORE_ERROR);
    }
    return ct_file_close(ctrace->file, code, error);
}

static void ctrace_close(struct ct_sink *sink)
{
    struct ctrace *ctrace = ctrace_of(sink);

    ct_encoder_free(&ctrace->encoder);
    ct_stream_state_free(&ctrace->state);
    ct_buffer_free(&ctrace->block);
    ct_free(ctrace);
}

struct ct_sink *ct_ctrace_sink(struct ct_file *file)
{
    static const struct ct_sink_calls calls = {
        .start = ctrace_start,
        .write = ctrace_write,
        .flush = ctrace_flush,
        .stop = ctrace_stop,
        .close = ctrace_close,
        .write_chunk = ctrace_write_chunk,
        .reserve_chunk = ctrace_reserve_chunk,
    };
    struct ctrace *ctrace = ct_alloc(sizeof *ctrace);

    if (!ctrace)
        return NULL;
    ctrace->sink.calls = &calls;
    ctrace->file = file;
    ctrace->encoder = (struct ct_encoder){.state = &ctrace->state,
                                          .target = CT_CHUNK_TARGET_MAX,
                                          .take = take_packed,
                                          .context = ctrace};

    /* Room for an empty block, so that a window can be completed even if memory has run out. */
    if (ct_encoder_reserve(&ctrace->encoder, CT_KIB / 2) && begin_block(ctrace, CT_KIB / 2))
        return &ctrace->sink;
    ctrace_close(&ctrace->sink);
    return NULL;
}
