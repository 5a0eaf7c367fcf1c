/*
 * The latest chunks of a window: the one past that all flight recorders and the black box share.
 * Only the drain thread uses it.
 *
 * Now and then it adds a key, as a video has key frames: chunks that declare every live track and
 * begin every open span. The past always starts with a key, so old chunks are evicted from one key
 * to the next, without being decoded. A reader skips every key but the first.
 */
#pragma once

#include "chunk/chunk_sink.h"

/* The history is cut into about this many parts. Its chunks should be no larger than one. */
#define CT_HISTORY_PARTS 16

/* The tags of its blocks. */
enum ct_history_tag {
    CT_TAG_SEQUENCE,
    CT_TAG_KEY_TIME, /* at which a window that starts with this key starts; 0 if it is no key */
};

struct ct_history;

/*
 * Keeps what fits into `size` bytes, and about `span` ns unless that is 0. `memory` has that size,
 * is zeroed and stays the caller's; or is NULL for the heap. Returns NULL if memory is short.
 */
struct ct_history *ct_history_new(uint64_t span, size_t size, void *memory);
void ct_history_free(struct ct_history *history);

/* It takes chunks only from a start to its stop, and forgets them at the stop. */
void ct_history_start(struct ct_history *history, const struct ct_stream_point *point);
void ct_history_stop(struct ct_history *history);
bool ct_history_is_started(const struct ct_history *history);

/* Returns the chunk, with no reference for the caller; or NULL if it is not kept. */
struct ct_chunk *ct_history_add(struct ct_history *history, const struct ct_packed_chunk *packed,
                                uint64_t sequence);

/* After the chunks up to the point: adds a key if one is due, and evicts what is too old. */
void ct_history_advance(struct ct_history *history, const struct ct_stream_point *point);

/* Adds to the count of pins. While it has any, chunks are evicted only to make room. */
void ct_history_pin(struct ct_history *history, int change);

size_t ct_history_size(const struct ct_history *history);

/* True once, when it has first had to evict a chunk that was younger than `span`. */
bool ct_history_take_truncation(struct ct_history *history);

/* The window that the past starts. False if there is no past, because a key did not fit. */
bool ct_history_window(const struct ct_history *history, struct ct_window *window);

/* Calls `visit` for each chunk of that window so far. */
void ct_history_replay(const struct ct_history *history,
                       void (*visit)(void *context, struct ct_chunk *chunk), void *context);
