#include "chunk/block_queue.h"

#include <string.h>

#include "base/compiler.h"

#define PAGE_BYTES ((size_t)512)
#define PAGE_DATA (PAGE_BYTES - sizeof(struct ct_block_info) - sizeof(uint32_t))

/* Page 0 holds no block, so that 0 can mean none. Its `info.next` is the marked start. */
struct ct_block_queue_page {
    struct ct_block_info info; /* set only in a block's first page */
    uint32_t next_page;        /* of the block, or of the free list */
    uint8_t data[PAGE_DATA];
};

_Static_assert(sizeof(struct ct_block_queue_page) == PAGE_BYTES && PAGE_DATA == 484,
               "the layout in a black box");

void ct_block_queue_init(struct ct_block_queue *queue, void *memory, size_t bytes)
{
    uint32_t count = (uint32_t)CT_MIN(bytes / PAGE_BYTES, UINT32_MAX);

    *queue = (struct ct_block_queue){
        .room = count ? (count - 1) * PAGE_BYTES : 0, .pages = memory, .count = count, .fresh = 1};
}

size_t ct_block_queue_cost(size_t size)
{
    return (size / PAGE_DATA + 1) * PAGE_BYTES;
}

static uint32_t allocate_page(struct ct_block_queue *queue)
{
    uint32_t number = queue->free ? queue->free : queue->fresh++;

    queue->free = queue->pages[number].next_page; /* 0 in a page that was never used */
    queue->pages[number].next_page = 0;
    queue->room -= PAGE_BYTES;
    return number;
}

/* Keeps the compiler from moving other stores across this one, since a kill may come between. */
static void link_block(uint32_t *link, uint32_t block)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    *(volatile uint32_t *)link = block;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

uint32_t ct_block_queue_push(struct ct_block_queue *queue, const uint8_t *data, size_t size,
                             const uint64_t tags[2])
{
    uint32_t block = allocate_page(queue);
    struct ct_block_queue_page *page = &queue->pages[block];

    page->info = (struct ct_block_info){{tags[0], tags[1]}, (uint32_t)size, CT_NO_BLOCK};
    for (; size > PAGE_DATA; size -= PAGE_DATA, data += PAGE_DATA) {
        memcpy(page->data, data, PAGE_DATA);
        page->next_page = allocate_page(queue);
        page = &queue->pages[page->next_page];
    }
    memcpy(page->data, data, size);
    link_block(queue->newest ? &queue->pages[queue->newest].info.next : &queue->oldest, block);
    return queue->newest = block;
}

void ct_block_queue_pop(struct ct_block_queue *queue)
{
    uint32_t number = queue->oldest;

    if (!(queue->oldest = queue->pages[number].info.next))
        queue->newest = CT_NO_BLOCK;
    while (number) {
        uint32_t next = queue->pages[number].next_page;

        queue->pages[number].next_page = queue->free;
        queue->free = number;
        queue->room += PAGE_BYTES;
        number = next;
    }
}

void ct_block_queue_mark_start(struct ct_block_queue *queue, uint32_t block)
{
    link_block(&queue->pages[0].info.next, block);
}

uint32_t ct_block_queue_start(const struct ct_block_queue *queue)
{
    return queue->count ? queue->pages[0].info.next : CT_NO_BLOCK;
}

const struct ct_block_info *ct_block_queue_info(const struct ct_block_queue *queue, uint32_t block)
{
    return block != CT_NO_BLOCK && block < queue->count ? &queue->pages[block].info : NULL;
}

bool ct_block_queue_copy(const struct ct_block_queue *queue, uint32_t block, uint8_t *out)
{
    const struct ct_block_info *info = ct_block_queue_info(queue, block);
    size_t at = 0;

    for (; info && at < info->size && ct_block_queue_info(queue, block); at += PAGE_DATA) {
        memcpy(out + at, queue->pages[block].data, CT_MIN(PAGE_DATA, info->size - at));
        block = queue->pages[block].next_page;
    }
    return info && at >= info->size;
}
