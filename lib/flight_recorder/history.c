#include "flight_recorder/history.h"

#include "base/alloc.h"
#include "flight_recorder/block_queue.h"
#include "formats/ctrace/decoder.h"
#include "formats/ctrace/encoder.h"

/* The past is forgotten a block at a time, so there should be this many at least. */
#define BLOCKS 16
#define TARGET_MIN (4 * CT_KIB)

struct ct_history {
    uint64_t span;
    size_t size;
    struct ct_window window;
    uint64_t now, sealed_at;
    bool pinned, fell_short, replaying;
    size_t added_while_pinned;
    struct ct_encoder *encoder;
    struct ct_block_queue store; /* each block's note is the latest progress at its end */
    struct ct_decoder *tail;     /* reads what is forgotten, to know how things stood after it */
    struct ct_decoder *replay;   /* has a copy of the block that it is in */
    uint32_t replay_next;        /* CT_NO_BLOCK for the one that is not sealed yet */
    bool replay_loaded;
    uint8_t payload[];
};

struct ct_history *ct_history_new(uint64_t span, size_t size)
{
    size_t target = CT_MIN(CT_MAX(size / BLOCKS, TARGET_MIN), CT_BLOCK_TARGET_MAX);
    size_t block_max = target + CT_BLOCK_EXCESS;
    struct ct_history *past = ct_alloc(sizeof *past + block_max);

    if (!past)
        return NULL;
    past->span = span;
    past->size = size;

    /* A block goes in before others make way, and the newest stays whatever its size. */
    if (size <= SIZE_MAX / 2 &&
        ct_block_queue_init(&past->store, size + 2 * ct_block_queue_cost(block_max)) &&
        (past->encoder = ct_encoder_new(target)) && (past->tail = ct_decoder_new(block_max)) &&
        (past->replay = ct_decoder_new(block_max)))
        return past;
    ct_history_free(past);
    return NULL;
}

void ct_history_free(struct ct_history *past)
{
    if (!past)
        return;
    ct_block_queue_free(&past->store);
    ct_encoder_free(past->encoder);
    ct_decoder_free(past->tail);
    ct_decoder_free(past->replay);
    ct_free(past);
}

void ct_history_start(struct ct_history *past, const struct ct_window *window)
{
    while (past->store.oldest)
        ct_block_queue_pop(&past->store);
    past->window = *window;
    past->now = past->sealed_at = window->time;
    past->pinned = past->replaying = false;
    ct_encoder_start(past->encoder, window);
    ct_validator_start(&past->tail->keeper, window->time);
}

static void load(struct ct_history *past, struct ct_decoder *decoder, uint32_t block)
{
    size_t size = ct_block_queue_copy(&past->store, block, past->payload);

    ct_decoder_load(decoder, (struct ct_byte_reader){past->payload, past->payload + size, false});
}

/* Forgets what it should. False if there is still too much, because a replay needs it. */
static bool trim(struct ct_history *past)
{
    struct ct_block_queue *store = &past->store;

    while (store->oldest != store->newest) {
        bool stale =
            past->span && past->now - ct_block_queue_tag(store, store->oldest) >= past->span;
        bool in_the_way = store->used > past->size;

        if (!in_the_way && (!stale || past->pinned))
            break;
        if (past->replaying && past->replay_next == store->oldest)
            return !in_the_way;
        past->fell_short |= past->span && !stale;
        load(past, past->tail, store->oldest);
        while (ct_decoder_next(past->tail))
            continue;
        ct_block_queue_pop(store);
    }
    return true;
}

static void seal(struct ct_history *past)
{
    struct ct_byte_reader block = ct_encoder_seal(past->encoder);
    size_t size = ct_bytes_left(&block) - CT_BLOCK_HEADER_SIZE;
    uint32_t number =
        ct_block_queue_push(&past->store, block.at + CT_BLOCK_HEADER_SIZE, size, past->now);

    past->sealed_at = past->now;
    past->added_while_pinned += ct_block_queue_cost(size);
    if (past->replay_next == CT_NO_BLOCK)
        past->replay_next = number;
}

ptrdiff_t ct_history_add(struct ct_history *past, const struct ct_event *events, size_t count)
{
    size_t done = 0;

    while (done < count && trim(past)) {
        ptrdiff_t taken = ct_encoder_add(past->encoder, events + done, count - done);

        if (taken < 0)
            return taken;
        done += (size_t)taken;
        past->now = CT_MAX(past->now, ct_encoder_progress(past->encoder));
        if (done < count || (past->span && past->now - past->sealed_at > past->span / BLOCKS))
            seal(past);
    }
    return (ptrdiff_t)done;
}

void ct_history_pin(struct ct_history *past, bool pinned)
{
    if (!past->pinned)
        past->added_while_pinned = 0;
    past->pinned = pinned;
}

bool ct_history_is_half_full(const struct ct_history *past)
{
    return past->pinned && past->added_while_pinned >= past->size / 2;
}

bool ct_history_was_truncated(const struct ct_history *past)
{
    return past->fell_short;
}

bool ct_history_rewind(struct ct_history *past, struct ct_window *window,
                       struct ct_stream_state *scene)
{
    const struct ct_validator *tail = &past->tail->keeper;

    *window = past->window;
    window->time = tail->progress;
    past->replay_next = past->store.oldest;
    past->replay_loaded = false;
    past->replaying = ct_validator_resume(&past->replay->keeper, tail) &&
                      ct_stream_state_copy(scene, &tail->scene);
    return past->replaying;
}

size_t ct_history_next(struct ct_history *past, const struct ct_event **events)
{
    *events = past->replay->keeper.events;
    while (past->replaying) {
        size_t count = past->replay_loaded ? ct_decoder_next(past->replay) : 0;

        if (count)
            return count;
        if (past->replay_next == CT_NO_BLOCK && ct_encoder_count(past->encoder) && trim(past))
            seal(past);
        past->replaying = past->replay_loaded = past->replay_next != CT_NO_BLOCK;
        if (past->replaying) {
            load(past, past->replay, past->replay_next);
            past->replay_next = ct_block_queue_next(&past->store, past->replay_next);
        }
    }
    return 0;
}

void ct_history_end_replay(struct ct_history *past)
{
    past->replaying = false;
}
