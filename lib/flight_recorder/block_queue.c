#include "flight_recorder/block_queue.h"

#include <string.h>

#include "base/alloc.h"
#include "base/compiler.h"

#define PAGE_DATA (CT_BLOCK_QUEUE_PAGE - 24)

/* Page 0 stays unused, so that 0 can mean none. */
struct ct_block_queue_page {
    uint64_t tag; /* this and the next two are set only in a block's first page */
    uint64_t size;
    uint32_t next_block;
    uint32_t next_page; /* of the block, or of the free list */
    uint8_t data[PAGE_DATA];
};

_Static_assert(sizeof(struct ct_block_queue_page) == CT_BLOCK_QUEUE_PAGE, "no padding");

bool ct_block_queue_init(struct ct_block_queue *queue, size_t size)
{
    size_t count = size / CT_BLOCK_QUEUE_PAGE + 2;

    *queue = (struct ct_block_queue){.fresh = 1};
    return count <= UINT32_MAX && (queue->pages = ct_alloc(count * CT_BLOCK_QUEUE_PAGE));
}

void ct_block_queue_free(struct ct_block_queue *queue)
{
    ct_free(queue->pages);
}

size_t ct_block_queue_cost(size_t size)
{
    return (size / PAGE_DATA + 1) * CT_BLOCK_QUEUE_PAGE;
}

static uint32_t allocate_page(struct ct_block_queue *queue)
{
    uint32_t number = queue->free ? queue->free : queue->fresh++;

    queue->free = queue->pages[number].next_page; /* 0 in a page that was never used */
    queue->pages[number].next_page = 0;
    queue->used += CT_BLOCK_QUEUE_PAGE;
    return number;
}

uint32_t ct_block_queue_push(struct ct_block_queue *queue, const uint8_t *data, size_t size,
                             uint64_t tag)
{
    uint32_t block = allocate_page(queue);
    struct ct_block_queue_page *page = &queue->pages[block];

    page->tag = tag;
    page->size = size;
    page->next_block = CT_NO_BLOCK;
    for (; size > PAGE_DATA; size -= PAGE_DATA, data += PAGE_DATA) {
        memcpy(page->data, data, PAGE_DATA);
        page->next_page = allocate_page(queue);
        page = &queue->pages[page->next_page];
    }
    memcpy(page->data, data, size);
    if (queue->newest)
        queue->pages[queue->newest].next_block = block;
    else
        queue->oldest = block;
    return queue->newest = block;
}

void ct_block_queue_pop(struct ct_block_queue *queue)
{
    uint32_t number = queue->oldest;

    if (!(queue->oldest = queue->pages[number].next_block))
        queue->newest = CT_NO_BLOCK;
    while (number) {
        uint32_t next = queue->pages[number].next_page;

        queue->pages[number].next_page = queue->free;
        queue->free = number;
        queue->used -= CT_BLOCK_QUEUE_PAGE;
        number = next;
    }
}

uint32_t ct_block_queue_next(const struct ct_block_queue *queue, uint32_t block)
{
    return queue->pages[block].next_block;
}

uint64_t ct_block_queue_tag(const struct ct_block_queue *queue, uint32_t block)
{
    return queue->pages[block].tag;
}

size_t ct_block_queue_copy(const struct ct_block_queue *queue, uint32_t block, uint8_t *out)
{
    size_t size = queue->pages[block].size;

    for (size_t at = 0; at < size; at += PAGE_DATA, block = queue->pages[block].next_page)
        memcpy(out + at, queue->pages[block].data, CT_MIN(PAGE_DATA, size - at));
    return size;
}
