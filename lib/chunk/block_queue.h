/*
 * A FIFO of variable-sized blocks of bytes, in a fixed piece of memory. Each block is a chain of
 * small pages. Freed pages are reused first, so the memory that is paged in never exceeds the most
 * that the queue has held at once.
 *
 * The memory may be part of a black box. So it holds no pointer, and whenever the process dies, the
 * blocks from the marked start on are whole. Its layout may never change.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CT_NO_BLOCK 0

struct ct_block_info {
    uint64_t tags[2]; /* of the caller's choice */
    uint32_t size;
    uint32_t next; /* the next newer block, or CT_NO_BLOCK */
};

/* A block is identified by the number of its first page. */
struct ct_block_queue {
    uint32_t oldest, newest;
    size_t room; /* for blocks whose costs add up to this */
    /* The rest is private. */
    struct ct_block_queue_page *pages;
    uint32_t count;
    uint32_t fresh; /* the first page that has never been used */
    uint32_t free;  /* the head of the free list, or 0 */
};

/* `memory` stays the caller's. It is zeroed; or it holds a queue, which is then only to be read. */
void ct_block_queue_init(struct ct_block_queue *queue, void *memory, size_t bytes);

/* How much room a block of `size` bytes takes. */
size_t ct_block_queue_cost(size_t size);

/* Appends a copy of the data. There must be room. */
uint32_t ct_block_queue_push(struct ct_block_queue *queue, const uint8_t *data, size_t size,
                             const uint64_t tags[2]);

/* Removes the oldest block, which must exist and must not be the marked start. */
void ct_block_queue_pop(struct ct_block_queue *queue);

/* Where a reader of the memory is to start: a block, or CT_NO_BLOCK. */
void ct_block_queue_mark_start(struct ct_block_queue *queue, uint32_t block);
uint32_t ct_block_queue_start(const struct ct_block_queue *queue);

/* The next two check the numbers that they follow, and give NULL or false for one out of range. */
const struct ct_block_info *ct_block_queue_info(const struct ct_block_queue *queue, uint32_t block);
bool ct_block_queue_copy(const struct ct_block_queue *queue, uint32_t block, uint8_t *out);
