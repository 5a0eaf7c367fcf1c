#include "flight_recorder/history.h"

#include "base/alloc.h"
#include "flight_recorder/block_queue.h"
#include "formats/ctrace/decoder.h"
#include "formats/ctrace/encoder.h"

/* The history is forgotten a block at a time, so there should be this many at least. */
#define BLOCKS_MIN 16
#define TARGET_MIN (4 * CT_KIB)

struct ct_history {
    uint64_t span;
    size_t size;
    struct ct_window window;
    uint64_t now, sealed_at;
    bool pinned, truncated, replaying;
    size_t added_while_pinned;
    struct ct_encoder *encoder;
    struct ct_block_queue blocks; /* each block's tag is the latest progress at its end */
    struct ct_decoder *evicted;   /* reads what is forgotten, to know how things stood after it */
    struct ct_decoder *replay;    /* has a copy of the block that it is in */
    uint32_t replay_next;         /* CT_NO_BLOCK for the one that is not sealed yet */
    bool replay_loaded;
    uint8_t payload[];
};

struct ct_history *ct_history_new(uint64_t span, size_t size)
{
    size_t target = CT_MIN(CT_MAX(size / BLOCKS_MIN, TARGET_MIN), CT_BLOCK_TARGET_MAX);
    size_t block_max = target + CT_BLOCK_EXCESS;
    struct ct_history *history = ct_alloc(sizeof *history + block_max);

    if (!history)
        return NULL;
    history->span = span;
    history->size = size;

    /* A block goes in before others make way, and the newest stays whatever its size. */
    if (size <= SIZE_MAX / 2 &&
        ct_block_queue_init(&history->blocks, size + 2 * ct_block_queue_cost(block_max)) &&
        (history->encoder = ct_encoder_new(target)) &&
        (history->evicted = ct_decoder_new(block_max)) &&
        (history->replay = ct_decoder_new(block_max)))
        return history;
    ct_history_free(history);
    return NULL;
}

void ct_history_free(struct ct_history *history)
{
    if (!history)
        return;
    ct_block_queue_free(&history->blocks);
    ct_encoder_free(history->encoder);
    ct_decoder_free(history->evicted);
    ct_decoder_free(history->replay);
    ct_free(history);
}

void ct_history_start(struct ct_history *history, const struct ct_window *window)
{
    while (history->blocks.oldest)
        ct_block_queue_pop(&history->blocks);
    history->window = *window;
    history->now = history->sealed_at = window->time;
    history->pinned = history->replaying = false;
    ct_encoder_start(history->encoder, window);
    ct_validator_start(&history->evicted->validator, window->time);
}

static void load(struct ct_history *history, struct ct_decoder *decoder, uint32_t block)
{
    size_t size = ct_block_queue_copy(&history->blocks, block, history->payload);

    ct_decoder_load(decoder,
                    (struct ct_byte_reader){history->payload, history->payload + size, false});
}

/* Forgets what it should. False if there is still too much, because a replay needs it. */
static bool trim(struct ct_history *history)
{
    struct ct_block_queue *blocks = &history->blocks;

    while (blocks->oldest != blocks->newest) {
        bool expired = history->span &&
                       history->now - ct_block_queue_tag(blocks, blocks->oldest) >= history->span;
        bool over_size = blocks->used > history->size;

        if (!over_size && (!expired || history->pinned))
            break;
        if (history->replaying && history->replay_next == blocks->oldest)
            return !over_size;
        history->truncated |= history->span && !expired;
        load(history, history->evicted, blocks->oldest);
        while (ct_decoder_next(history->evicted))
            continue;
        ct_block_queue_pop(blocks);
    }
    return true;
}

static void seal(struct ct_history *history)
{
    struct ct_byte_reader block = ct_encoder_seal(history->encoder);
    size_t size = ct_bytes_left(&block) - CT_BLOCK_HEADER_SIZE;
    uint32_t number =
        ct_block_queue_push(&history->blocks, block.at + CT_BLOCK_HEADER_SIZE, size, history->now);

    history->sealed_at = history->now;
    history->added_while_pinned += ct_block_queue_cost(size);
    if (history->replay_next == CT_NO_BLOCK)
        history->replay_next = number;
}

ptrdiff_t ct_history_add(struct ct_history *history, const struct ct_event *events, size_t count)
{
    size_t done = 0;

    while (done < count && trim(history)) {
        ptrdiff_t taken = ct_encoder_add(history->encoder, events + done, count - done);

        if (taken < 0)
            return taken;
        done += (size_t)taken;
        history->now = CT_MAX(history->now, ct_encoder_progress(history->encoder));
        if (done < count ||
            (history->span && history->now - history->sealed_at > history->span / BLOCKS_MIN))
            seal(history);
    }
    return (ptrdiff_t)done;
}

void ct_history_pin(struct ct_history *history, bool pinned)
{
    if (!history->pinned)
        history->added_while_pinned = 0;
    history->pinned = pinned;
}

bool ct_history_is_half_full(const struct ct_history *history)
{
    return history->pinned && history->added_while_pinned >= history->size / 2;
}

bool ct_history_was_truncated(const struct ct_history *history)
{
    return history->truncated;
}

bool ct_history_rewind(struct ct_history *history, struct ct_window *window,
                       struct ct_stream_state *state)
{
    const struct ct_validator *evicted = &history->evicted->validator;

    *window = history->window;
    window->time = evicted->progress;
    history->replay_next = history->blocks.oldest;
    history->replay_loaded = false;
    history->replaying = ct_validator_resume(&history->replay->validator, evicted) &&
                         ct_stream_state_copy(state, &evicted->state);
    return history->replaying;
}

size_t ct_history_next(struct ct_history *history, const struct ct_event **events)
{
    *events = history->replay->validator.events;
    while (history->replaying) {
        size_t count = history->replay_loaded ? ct_decoder_next(history->replay) : 0;

        if (count)
            return count;
        if (history->replay_next == CT_NO_BLOCK && ct_encoder_count(history->encoder) &&
            trim(history))
            seal(history);
        history->replaying = history->replay_loaded = history->replay_next != CT_NO_BLOCK;
        if (history->replaying) {
            load(history, history->replay, history->replay_next);
            history->replay_next = ct_block_queue_next(&history->blocks, history->replay_next);
        }
    }
    return 0;
}

void ct_history_end_replay(struct ct_history *history)
{
    history->replaying = false;
}
