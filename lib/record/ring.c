#include "record/ring.h"

#include <sys/mman.h>
#include <unistd.h>

#define RESERVE_MAX 10752

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

size_t ct_ring_size(size_t bytes)
{
    return CT_ROUND_UP(CT_MAX(bytes, CT_RING_MIN), page_size());
}

int ct_ring_create(struct ct_ring **ring, size_t bytes, struct ct_error *error)
{
    size_t header = page_size();
    char *memory = mmap(NULL, header + bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

    if (memory == MAP_FAILED)
        return CT_FAIL(error, ENOMEM, "cannot allocate a ring of %zu KiB", bytes / CT_KIB);

    /* Otherwise a fork would make each page copy-on-write, and the loop would fault on it. */
    madvise(memory + header, bytes, MADV_WIPEONFORK);

    /* MAP_POPULATE may fail silently. The values differ, so the kernel cannot merge the pages. */
    for (size_t at = header; at < header + bytes; at += header)
        *(volatile uintptr_t *)(void *)(memory + at) = (uintptr_t)(memory + at);

    struct ct_ring *made = (void *)memory;

    made->head = made->tail = made->data = (void *)(memory + header);
    made->end = made->data + bytes / sizeof(uint64_t);
    made->reserve = CT_MIN(ct_ring_words(made) / 6, RESERVE_MAX);
    made->bytes = bytes;
    ct_ring_set_state(made, CT_RING_SPARE);
    *ring = made;
    return 0;
}

void ct_ring_destroy(struct ct_ring *ring)
{
    munmap(ring, page_size() + ring->bytes);
}
