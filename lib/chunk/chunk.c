#include "chunk/chunk.h"

#include "base/lock.h"

/* The heap recycles small blocks, and would map and unmap a large one each time. */
#define PIECE_BYTES (4 * CT_KIB - 32)

struct ct_chunk_piece {
    struct ct_chunk_piece *next;
    uint8_t data[]; /* PIECE_BYTES, or fewer in the last */
};

static void free_pieces(struct ct_chunk_piece *piece)
{
    for (struct ct_chunk_piece *next; piece; piece = next) {
        next = piece->next;
        ct_free(piece);
    }
}

/* NULL if memory is short. */
static struct ct_chunk_piece *copy_to_pieces(const uint8_t *data, size_t size)
{
    struct ct_chunk_piece *first = NULL;
    struct ct_chunk_piece **link = &first;

    for (size_t at = 0; at < size; at += PIECE_BYTES, link = &(*link)->next) {
        size_t length = CT_MIN(PIECE_BYTES, size - at);

        if (!(*link = ct_alloc(sizeof **link + length))) {
            free_pieces(first);
            return NULL;
        }
        memcpy((*link)->data, data + at, length);
    }
    return first;
}

struct ct_chunk *ct_chunk_new_in(const struct ct_block_queue *queue,
                                 const struct ct_packed_chunk *packed, uint64_t sequence)
{
    struct ct_chunk *chunk = packed->data ? ct_alloc(sizeof *chunk) : NULL;

    if (chunk)
        *chunk = (struct ct_chunk){packed->counts, sequence, packed->size, 1, .queue = queue};
    return chunk;
}

struct ct_chunk *ct_chunk_new(const struct ct_packed_chunk *packed, uint64_t sequence)
{
    struct ct_chunk *chunk = ct_chunk_new_in(NULL, packed, sequence);

    if (chunk && !(chunk->pieces = copy_to_pieces(packed->data, packed->size))) {
        ct_free(chunk);
        return NULL;
    }
    return chunk;
}

struct ct_chunk *ct_chunk_ref(struct ct_chunk *chunk)
{
    /* Relaxed: the caller has a reference already, and the queue's mutex passes the new one on. */
    __atomic_fetch_add(&chunk->references, 1, __ATOMIC_RELAXED);
    return chunk;
}

void ct_chunk_unref(struct ct_chunk *chunk)
{
    /* Pairs with itself and with ct_chunk_is_shared(): each use is over before the bytes go. */
    if (!chunk || __atomic_sub_fetch(&chunk->references, 1, __ATOMIC_ACQ_REL) > 0)
        return;
    free_pieces(chunk->pieces);
    ct_free(chunk);
}

bool ct_chunk_is_shared(const struct ct_chunk *chunk)
{
    /* Pairs with the release in ct_chunk_unref(). */
    return __atomic_load_n(&chunk->references, __ATOMIC_ACQUIRE) > 1;
}

void ct_chunk_leave_queue(struct ct_chunk *chunk, struct ct_buffer *scratch)
{
    uint8_t *bytes = (uint8_t *)ct_buffer_room(scratch, chunk->size);
    struct ct_chunk_piece *pieces =
        bytes && ct_chunk_copy(chunk, bytes) ? copy_to_pieces(bytes, chunk->size) : NULL;

    ct_lock(CT_LOCK_CHUNKS);
    chunk->pieces = pieces;
    chunk->queue = NULL;
    ct_unlock(CT_LOCK_CHUNKS);
}

bool ct_chunk_copy(const struct ct_chunk *chunk, uint8_t *out)
{
    ct_lock(CT_LOCK_CHUNKS);
    bool copied = chunk->queue && ct_block_queue_copy(chunk->queue, chunk->block, out);
    const struct ct_chunk_piece *piece = chunk->pieces;
    ct_unlock(CT_LOCK_CHUNKS);

    /* Pieces never change, so they need no lock. */
    for (size_t at = 0; piece; piece = piece->next, at += PIECE_BYTES)
        copied = memcpy(out + at, piece->data, CT_MIN(PIECE_BYTES, chunk->size - at));
    return copied;
}
