/*
 * A FIFO of variable-sized blocks of bytes, in a fixed amount of memory. Each block is a chain of
 * small pages. Freed pages are reused first, so the memory that is paged in never exceeds the most
 * that the queue has held at once.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CT_BLOCK_QUEUE_PAGE ((size_t)512)
#define CT_NO_BLOCK 0

/* A block is identified by the number of its first page. */
struct ct_block_queue {
    uint32_t oldest, newest;
    size_t used; /* bytes, in whole pages */
    /* The rest is private. */
    struct ct_block_queue_page *pages;
    uint32_t fresh; /* the first page that has never been used */
    uint32_t free;  /* the head of the free list, or 0 */
};

/* Makes room for blocks whose costs add up to `size`. False if memory is short. */
bool ct_block_queue_init(struct ct_block_queue *queue, size_t size);
void ct_block_queue_free(struct ct_block_queue *queue);

/* How much a block of `size` bytes adds to `used`, at most. */
size_t ct_block_queue_cost(size_t size);

/* Appends a copy of the data, with a tag of the caller's choice. There must be room. */
uint32_t ct_block_queue_push(struct ct_block_queue *queue, const uint8_t *data, size_t size,
                             uint64_t tag);

/* Removes the oldest block, which must exist. */
void ct_block_queue_pop(struct ct_block_queue *queue);

/* The next newer block, or CT_NO_BLOCK. */
uint32_t ct_block_queue_next(const struct ct_block_queue *queue, uint32_t block);
uint64_t ct_block_queue_tag(const struct ct_block_queue *queue, uint32_t block);

/* Copies the block's bytes to `out`, and returns their number. */
size_t ct_block_queue_copy(const struct ct_block_queue *queue, uint32_t block, uint8_t *out);
