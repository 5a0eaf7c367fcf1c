#include "flight_recorder/block_queue.h"

#include <string.h>

#include "base/alloc.h"
#include "base/compiler.h"

#define PAGE_DATA (CT_BLOCK_QUEUE_PAGE - 24)

/* Page 0 stays unused, so that 0 can mean none. */
struct ct_block_queue_page {
    uint64_t note; /* this and the next two: on a block's first page */
    uint64_t size;
    uint32_t next_block;
    uint32_t next_page; /* of the block, or of the free list */
    uint8_t data[PAGE_DATA];
};

_Static_assert(sizeof(struct ct_block_queue_page) == CT_BLOCK_QUEUE_PAGE, "no padding");

bool ct_block_queue_init(struct ct_block_queue *store, size_t size)
{
    size_t count = size / CT_BLOCK_QUEUE_PAGE + 2;

    *store = (struct ct_block_queue){.fresh = 1};
    return count <= UINT32_MAX && (store->pages = ct_alloc(count * CT_BLOCK_QUEUE_PAGE));
}

void ct_block_queue_free(struct ct_block_queue *store)
{
    ct_free(store->pages);
}

size_t ct_block_queue_cost(size_t size)
{
    return (size / PAGE_DATA + 1) * CT_BLOCK_QUEUE_PAGE;
}

static uint32_t take_page(struct ct_block_queue *store)
{
    uint32_t number = store->free ? store->free : store->fresh++;

    store->free = store->pages[number].next_page; /* 0 on a fresh one */
    store->pages[number].next_page = 0;
    store->used += CT_BLOCK_QUEUE_PAGE;
    return number;
}

uint32_t ct_block_queue_push(struct ct_block_queue *store, const uint8_t *data, size_t size,
                             uint64_t note)
{
    uint32_t block = take_page(store);
    struct ct_block_queue_page *page = &store->pages[block];

    page->note = note;
    page->size = size;
    page->next_block = CT_NO_BLOCK;
    for (; size > PAGE_DATA; size -= PAGE_DATA, data += PAGE_DATA) {
        memcpy(page->data, data, PAGE_DATA);
        page->next_page = take_page(store);
        page = &store->pages[page->next_page];
    }
    memcpy(page->data, data, size);
    if (store->newest)
        store->pages[store->newest].next_block = block;
    else
        store->oldest = block;
    return store->newest = block;
}

void ct_block_queue_pop(struct ct_block_queue *store)
{
    uint32_t number = store->oldest;

    if (!(store->oldest = store->pages[number].next_block))
        store->newest = CT_NO_BLOCK;
    while (number) {
        uint32_t next = store->pages[number].next_page;

        store->pages[number].next_page = store->free;
        store->free = number;
        store->used -= CT_BLOCK_QUEUE_PAGE;
        number = next;
    }
}

uint32_t ct_block_queue_next(const struct ct_block_queue *store, uint32_t block)
{
    return store->pages[block].next_block;
}

uint64_t ct_block_queue_tag(const struct ct_block_queue *store, uint32_t block)
{
    return store->pages[block].note;
}

size_t ct_block_queue_copy(const struct ct_block_queue *store, uint32_t block, uint8_t *out)
{
    size_t size = store->pages[block].size;

    for (size_t at = 0; at < size; at += PAGE_DATA, block = store->pages[block].next_page)
        memcpy(out + at, store->pages[block].data, CT_MIN(PAGE_DATA, size - at));
    return size;
}
