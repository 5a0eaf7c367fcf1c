#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/compiler.h"
#include "base/lock.h"
#include "base/sanitizer.h"

struct header {
    size_t size; /* with this header */
    struct header *next_free;
};

static size_t in_use; /* atomic and relaxed: a statistic, which orders nothing */

#if CT_ANY_SANITIZER

/* The sanitizers can only check blocks that come from their own allocator. */
static struct header *allocate(size_t size)
{
    return calloc(1, size);
}

static void release(struct header *block)
{
    free(block);
}

bool ct_heap_reserve(size_t bytes)
{
    (void)bytes;
    return true;
}

#else

#define SMALLEST 32
#define LARGEST_SHIFT 16
#define LARGEST ((size_t)1 << LARGEST_SHIFT)
#define CHUNK (4 * LARGEST)

/* Small blocks have sizes that are powers of two. CT_LOCK_HEAP guards these. */
static struct header *free_lists[LARGEST_SHIFT + 1];
static char *chunk;
static size_t chunk_left;
static size_t chunks_total;

static void *map(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    return memory == MAP_FAILED ? NULL : memory;
}

static unsigned size_class(size_t size)
{
    return 64 - (unsigned)__builtin_clzll(CT_MAX(size, SMALLEST) - 1);
}

static bool map_chunk(size_t size)
{
    char *fresh = map(size);

    if (fresh) {
        chunks_total += size - chunk_left;
        chunk = fresh;
        chunk_left = size;
    }
    return fresh != NULL;
}

bool ct_heap_reserve(size_t bytes)
{
    ct_lock(CT_LOCK_HEAP);
    bool reserved =
        chunks_total >= bytes || map_chunk(CT_ROUND_UP(bytes - chunks_total + chunk_left, LARGEST));
    ct_unlock(CT_LOCK_HEAP);
    return reserved;
}

static struct header *cut_from_chunk(size_t size)
{
    if (chunk_left < size && !map_chunk(CHUNK))
        return NULL;
    chunk_left -= size;
    return (void *)(chunk + chunk_left);
}

static struct header *allocate(size_t size)
{
    if (size > LARGEST)
        return map(size);

    unsigned shift = size_class(size);

    ct_lock(CT_LOCK_HEAP);
    struct header *block = free_lists[shift];
    if (block)
        free_lists[shift] = block->next_free;
    else
        block = cut_from_chunk((size_t)1 << shift);
    ct_unlock(CT_LOCK_HEAP);
    return block ? memset(block, 0, size) : NULL;
}

static void release(struct header *block)
{
    if (block->size > LARGEST) {
        munmap(block, block->size);
        return;
    }

    unsigned shift = size_class(block->size);

    ct_lock(CT_LOCK_HEAP);
    block->next_free = free_lists[shift];
    free_lists[shift] = block;
    ct_unlock(CT_LOCK_HEAP);
}

#endif

void *ct_alloc(size_t size)
{
    if (size > PTRDIFF_MAX - sizeof(struct header))
        return NULL;
    size += sizeof(struct header);

    struct header *block = allocate(size);

    if (!block)
        return NULL;
    block->size = size;
    __atomic_fetch_add(&in_use, size, __ATOMIC_RELAXED);
    return block + 1;
}

void ct_free(void *block)
{
    if (!block)
        return;

    struct header *header = (struct header *)block - 1;

    __atomic_fetch_sub(&in_use, header->size, __ATOMIC_RELAXED);
    release(header);
}

char *ct_copy(const void *data, size_t length)
{
    char *copy = ct_alloc(length + 1);

    return copy && length ? memcpy(copy, data, length) : copy;
}

size_t ct_heap_in_use(void)
{
    return __atomic_load_n(&in_use, __ATOMIC_RELAXED);
}

bool ct_grow_array(void *array_pointer, size_t *capacity, size_t count, size_t item_size)
{
    size_t wanted = CT_MAX(count, 2 * *capacity + 4);
    size_t bytes;
    void *old;

    if (__builtin_mul_overflow(wanted, item_size, &bytes))
        return false;

    void *grown = ct_alloc(bytes);

    if (!grown)
        return false;
    memcpy(&old, array_pointer, sizeof old);
    if (old)
        memcpy(grown, old, *capacity * item_size);
    ct_free(old);
    memcpy(array_pointer, &grown, sizeof grown);
    *capacity = wanted;
    return true;
}
