/*
 * A queue of blocks of bytes in a fixed amount of memory. Freed pages are used again first, so
 * only as much of it is ever touched as the queue has in_hold_off at once.
 */
#ifndef CT_FLIGHT_RECORDER_BLOCK_QUEUE_H
#define CT_FLIGHT_RECORDER_BLOCK_QUEUE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CT_BLOCK_QUEUE_PAGE ((size_t)512)
#define CT_NO_BLOCK 0

/* Blocks are known by a number, which is that of their first page. */
struct ct_block_queue {
    uint32_t oldest, newest;
    size_t used; /* bytes, in whole pages */
    /* The rest is private. */
    struct ct_block_queue_page *pages;
    uint32_t fresh, free;
};

/* False if memory is short. */
bool ct_block_queue_init(struct ct_block_queue *queue, size_t size);
void ct_block_queue_free(struct ct_block_queue *queue);

/* The bytes that a block of that size takes. The caller sees to it that there is room. */
size_t ct_block_queue_cost(size_t size);
uint32_t ct_block_queue_push(struct ct_block_queue *queue, const uint8_t *data, size_t size,
                             uint64_t tag);

void ct_block_queue_pop(struct ct_block_queue *queue);

uint32_t ct_block_queue_next(const struct ct_block_queue *queue, uint32_t block);
uint64_t ct_block_queue_tag(const struct ct_block_queue *queue, uint32_t block);

/* Gives its size. */
size_t ct_block_queue_copy(const struct ct_block_queue *queue, uint32_t block, uint8_t *out);

#endif
