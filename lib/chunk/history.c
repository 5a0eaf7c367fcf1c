#include "chunk/history.h"

#define KEY_CHUNK_BYTES (16 * CT_KIB)

struct entry {
    struct ct_chunk *chunk;
    uint64_t key_time; /* see CT_TAG_KEY_TIME */
    struct entry *newer;
    struct entry *next_key; /* in the first entry of a key */
};

struct ct_history {
    uint64_t span;
    size_t size;
    void *own_memory;
    struct ct_block_queue blocks; /* one for each entry */
    /*
     * The past starts at `start`, which is NULL if there is none. Older entries stay while an
     * output still needs them, unless their room is needed.
     */
    struct entry *oldest, *start, *last_key, *newest;
    struct ct_process process;
    uint64_t now;
    uint64_t keyed_at;
    size_t key_bytes, bytes_since_key;
    int pins;
    bool started, truncated, reported_truncation;
    struct ct_buffer scratch;

    /* For the key that is being written. */
    struct ct_encoder encoder;
    struct ct_stream_state key_state;
    uint64_t key_sequence;
    struct entry *new_key; /* its first entry */
    bool key_failed;
};

static void set_start(struct ct_history *history, struct entry *key)
{
    history->start = key;
    if (!key)
        history->last_key = NULL;
    ct_block_queue_mark_start(&history->blocks, key ? key->chunk->block : CT_NO_BLOCK);
}

/* Whether the past is long enough without its oldest part. */
static bool oldest_part_has_expired(const struct ct_history *history)
{
    const struct entry *next = history->start ? history->start->next_key : NULL;

    return history->span && next && history->now - next->key_time >= history->span;
}

static void evict_oldest(struct ct_history *history)
{
    struct entry *entry = history->oldest;

    if (entry == history->start) {
        history->truncated |= history->span && !oldest_part_has_expired(history);
        set_start(history, entry->next_key);
    }
    history->key_failed |= entry == history->new_key;
    if (ct_chunk_is_shared(entry->chunk))
        ct_chunk_leave_queue(entry->chunk, &history->scratch);
    ct_chunk_unref(entry->chunk);
    ct_block_queue_pop(&history->blocks);
    if (!(history->oldest = entry->newer))
        history->newest = NULL;
    ct_free(entry);
}

/* NULL if it does not fit, or memory is short. */
static struct entry *append(struct ct_history *history, const struct ct_packed_chunk *packed,
                            uint64_t sequence, uint64_t key_time)
{
    const uint64_t tags[] = {[CT_TAG_SEQUENCE] = sequence, [CT_TAG_KEY_TIME] = key_time};
    const size_t cost = ct_block_queue_cost(packed->size);

    while (history->blocks.room < cost && history->oldest)
        evict_oldest(history);

    struct entry *entry = history->blocks.room < cost ? NULL : ct_alloc(sizeof *entry);

    if (!entry || !(entry->chunk = ct_chunk_new_in(&history->blocks, packed, sequence))) {
        ct_free(entry);
        return NULL;
    }
    entry->chunk->block = ct_block_queue_push(&history->blocks, packed->data, packed->size, tags);
    entry->key_time = key_time;
    *(history->newest ? &history->newest->newer : &history->oldest) = entry;
    history->bytes_since_key += cost;
    return history->newest = entry;
}

static void take_key_chunk(void *context, const struct ct_packed_chunk *packed)
{
    struct ct_history *history = context;
    struct entry *entry = append(history, packed, history->key_sequence, history->keyed_at);

    history->key_failed |= !entry;
    if (!history->new_key)
        history->new_key = entry;
}

static void add_key(struct ct_history *history, const struct ct_stream_point *point)
{
    /* Its time tells a key from the one before, and from other chunks. */
    history->keyed_at = CT_MAX(point->window.time, 1);
    history->key_sequence = point->sequence;
    history->key_failed = false;
    history->bytes_since_key = 0;
    ct_encoder_start(&history->encoder, &history->process);

    bool encoded = ct_encoder_resume(&history->encoder, point->state, point->window.time);

    ct_encoder_seal(&history->encoder);
    if (encoded && !history->key_failed) {
        if (history->last_key)
            history->last_key->next_key = history->new_key;
        else
            set_start(history, history->new_key);
        history->last_key = history->new_key;
    }
    history->new_key = NULL;
    history->key_bytes = history->bytes_since_key;
    history->bytes_since_key = 0;
}

struct ct_history *ct_history_new(uint64_t span, size_t size, void *memory)
{
    struct ct_history *history = ct_alloc(sizeof *history);
    const size_t chunk_bytes = CT_MIN(size / CT_HISTORY_PARTS, CT_CHUNK_TARGET_MAX);

    if (!history || !ct_buffer_room(&history->scratch, chunk_bytes + CT_CHUNK_MARGIN) ||
        (!memory && !(memory = history->own_memory = ct_alloc(size)))) {
        ct_history_free(history);
        return NULL;
    }
    history->span = span;
    history->size = size;
    history->encoder = (struct ct_encoder){.state = &history->key_state,
                                           .target = KEY_CHUNK_BYTES,
                                           .take = take_key_chunk,
                                           .context = history};
    ct_block_queue_init(&history->blocks, memory, size);
    return history;
}

void ct_history_free(struct ct_history *history)
{
    if (!history)
        return;
    while (history->oldest)
        evict_oldest(history);
    ct_encoder_free(&history->encoder);
    ct_stream_state_free(&history->key_state);
    ct_buffer_free(&history->scratch);
    ct_free(history->own_memory);
    ct_free(history);
}

void ct_history_start(struct ct_history *history, const struct ct_stream_point *point)
{
    history->started = true;
    ct_history_advance(history, point);
}

void ct_history_stop(struct ct_history *history)
{
    history->started = false;
    set_start(history, NULL);
}

bool ct_history_is_started(const struct ct_history *history)
{
    return history->started;
}

struct ct_chunk *ct_history_add(struct ct_history *history, const struct ct_packed_chunk *packed,
                                uint64_t sequence)
{
    struct entry *entry = history->start ? append(history, packed, sequence, 0) : NULL;

    if (!entry)
        set_start(history, NULL); /* the past would have a hole */
    return entry ? entry->chunk : NULL;
}

static bool key_is_due(const struct ct_history *history)
{
    const size_t part = history->size / CT_HISTORY_PARTS;
    const bool by_age =
        history->span && history->now - history->keyed_at > history->span / CT_HISTORY_PARTS;

    /* With very many tracks or open spans, the keys must not crowd out the events. */
    if (history->key_bytes > CT_MAX(history->bytes_since_key, part / CT_HISTORY_PARTS + CT_KIB))
        return false;
    return history->now > history->keyed_at && (by_age || history->bytes_since_key >= part);
}

void ct_history_advance(struct ct_history *history, const struct ct_stream_point *point)
{
    if (!history->started)
        return;
    history->now = point->window.time;
    history->process = point->window.process; /* whose wall offset may have changed */
    if (!history->start || key_is_due(history))
        add_key(history, point);
    while (!history->pins && oldest_part_has_expired(history))
        set_start(history, history->start->next_key);
    while (history->oldest != history->start && !ct_chunk_is_shared(history->oldest->chunk))
        evict_oldest(history);
}

void ct_history_pin(struct ct_history *history, int change)
{
    history->pins += change;
}

size_t ct_history_size(const struct ct_history *history)
{
    return history->size;
}

bool ct_history_take_truncation(struct ct_history *history)
{
    bool is_new = history->truncated && !history->reported_truncation;

    history->reported_truncation |= is_new;
    return is_new;
}

bool ct_history_window(const struct ct_history *history, struct ct_window *window)
{
    if (history->start)
        *window = (struct ct_window){history->start->key_time, history->process};
    return history->start != NULL;
}

void ct_history_replay(const struct ct_history *history,
                       void (*visit)(void *context, struct ct_chunk *chunk), void *context)
{
    for (const struct entry *entry = history->start; entry; entry = entry->newer)
        if (!entry->key_time || entry->key_time == history->start->key_time)
            visit(context, entry->chunk);
}
