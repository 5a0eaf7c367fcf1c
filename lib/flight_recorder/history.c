#include "flight_recorder/history.h"

#include "base/alloc.h"
#include "flight_recorder/block_queue.h"
#include "formats/ctrace/decoder.h"
#include "formats/ctrace/encoder.h"

/* Whole blocks are evicted, so the history is cut into at least this many. */
#define BLOCKS_MIN 16
#define TARGET_MIN (4 * CT_KIB)

struct ct_history {
    uint64_t span;
    size_t size;
    struct ct_window window;
    uint64_t now;       /* the latest CT_PROGRESS */
    uint64_t sealed_at; /* `now` when the last block was completed */
    bool pinned, truncated, replaying;
    size_t added_while_pinned;    /* bytes */
    struct ct_encoder *encoder;   /* holds the newest block, which is not complete yet */
    struct ct_block_queue blocks; /* each is tagged with `now` at its end */
    struct ct_decoder *evicted;   /* decodes evicted blocks, to know the state after them */
    struct ct_decoder *replay;    /* has its own copy of the block being replayed */
    uint32_t replay_next;         /* the next to replay; CT_NO_BLOCK for the encoder's */
    bool replay_loaded;
    uint8_t payload[]; /* scratch space for one block */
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

    /* Two blocks extra: one is added before others are evicted, and the newest is never evicted. */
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

static void load_block(struct ct_history *history, struct ct_decoder *decoder, uint32_t block)
{
    size_t size = ct_block_queue_copy(&history->blocks, block, history->payload);

    ct_decoder_load(decoder,
                    (struct ct_byte_reader){history->payload, history->payload + size, false});
}

/*
 * Evicts blocks that are too old or do not fit. Returns false if the history is still over its
 * size, because the replay has yet to read the oldest block.
 */
static bool evict(struct ct_history *history)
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
        load_block(history, history->evicted, blocks->oldest);
        while (ct_decoder_next(history->evicted))
            continue;
        ct_block_queue_pop(blocks);
    }
    return true;
}

static void seal_block(struct ct_history *history)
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

    while (done < count && evict(history)) {
        ptrdiff_t taken = ct_encoder_add(history->encoder, events + done, count - done);

        if (taken < 0)
            return taken;
        done += (size_t)taken;
        history->now = CT_MAX(history->now, ct_encoder_counts(history->encoder).progress);
        if (done < count ||
            (history->span && history->now - history->sealed_at > history->span / BLOCKS_MIN))
            seal_block(history);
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
        if (history->replay_next == CT_NO_BLOCK && ct_encoder_counts(history->encoder).events &&
            evict(history))
            seal_block(history);
        history->replaying = history->replay_loaded = history->replay_next != CT_NO_BLOCK;
        if (history->replaying) {
            load_block(history, history->replay, history->replay_next);
            history->replay_next = ct_block_queue_next(&history->blocks, history->replay_next);
        }
    }
    return 0;
}

void ct_history_end_replay(struct ct_history *history)
{
    history->replaying = false;
}
