#include "record/ring.h"

#include <sys/mman.h>
#include <unistd.h>

#include "black_box/black_box.h"

#define RESERVE_MAX 10752

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

size_t ct_ring_size(size_t bytes)
{
    return CT_ROUND_UP(CT_MAX(bytes, CT_RING_MIN), page_size());
}

/* NULL if memory is short. */
static void *map_private(size_t header, size_t bytes)
{
    char *memory = mmap(NULL, header + bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

    if (memory == MAP_FAILED)
        return NULL;

    /* Otherwise a fork would make each page copy-on-write, and the loop would fault on it. */
    madvise(memory + header, bytes, MADV_WIPEONFORK);
    return memory;
}

static void report_full_black_box(const struct ct_error *error)
{
    static bool reported; /* atomic and relaxed: it guards nothing */

    if (!__atomic_exchange_n(&reported, true, __ATOMIC_RELAXED))
        ct_message("%s; the black box will lack some threads' last events", error->text);
}

int ct_ring_create(struct ct_ring **ring, size_t bytes, bool needs_black_box,
                   struct ct_error *error)
{
    const size_t header = page_size();
    void *mapped = NULL;
    int code = ct_black_box_map(&mapped, CT_EXTENT_RING, header + bytes, error);

    if (code && code != -ENODEV && needs_black_box)
        return code;
    if (code && !(mapped = map_private(header, bytes)))
        return CT_FAIL(error, ENOMEM, "cannot allocate a ring of %zu KiB", bytes / CT_KIB);
    if (code && code != -ENODEV)
        report_full_black_box(error);

    char *memory = mapped;

    /* MAP_POPULATE may fail silently. The values differ, so the kernel cannot merge the pages. */
    for (size_t at = header; at < header + bytes; at += header)
        *(volatile uintptr_t *)(void *)(memory + at) = (uintptr_t)(memory + at);

    struct ct_ring *made = mapped;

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
    ct_black_box_unmap(ring, page_size() + ring->bytes);
}

int ct_ring_move_into_black_box(struct ct_ring *ring, struct ct_error *error)
{
    void *memory = ring;

    return ct_black_box_map(&memory, CT_EXTENT_RING, page_size() + ring->bytes, error);
}
