/*
 * A sealed chunk in memory, which the outputs and the history share by reference. Its bytes are in
 * the history for as long as that keeps it, and otherwise on the heap. Any thread may use these.
 */
#pragma once

#include "chunk/block_queue.h"
#include "chunk/encoder.h"

struct ct_chunk {
    struct ct_chunk_counts counts;
    uint64_t sequence; /* how many events the drain had packed since init, at this chunk's end */
    size_t size;
    /* The rest is private. */
    unsigned references;
    /* Under CT_LOCK_CHUNKS. If both pointers are NULL, the bytes were lost for lack of memory. */
    const struct ct_block_queue *queue;
    uint32_t block;
    struct ct_chunk_piece *pieces;
};

/*
 * Each has one reference, and is NULL if memory is short. The first copies the bytes to the heap.
 * For the second, the caller pushes them onto `queue` and then sets `block`.
 */
struct ct_chunk *ct_chunk_new(const struct ct_packed_chunk *packed, uint64_t sequence);
struct ct_chunk *ct_chunk_new_in(const struct ct_block_queue *queue,
                                 const struct ct_packed_chunk *packed, uint64_t sequence);

struct ct_chunk *ct_chunk_ref(struct ct_chunk *chunk);
void ct_chunk_unref(struct ct_chunk *chunk); /* NULL is harmless */

/* Whether anyone but the caller has a reference. */
bool ct_chunk_is_shared(const struct ct_chunk *chunk);

/* Before its block is popped: moves the bytes to the heap, by way of `scratch`. */
void ct_chunk_leave_queue(struct ct_chunk *chunk, struct ct_buffer *scratch);

/* Copies its `size` bytes. False if they were lost. */
bool ct_chunk_copy(const struct ct_chunk *chunk, uint8_t *out);

/* About how much memory it takes. */
static inline size_t ct_chunk_cost(const struct ct_chunk *chunk)
{
    return ct_block_queue_cost(chunk->size);
}
