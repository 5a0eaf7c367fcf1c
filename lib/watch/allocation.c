/* The wrappers of malloc(), operator new, mmap() and their kin. */
#include <sys/types.h>

#include "watch/wrapper.h"

/*
 * A thread that allocates a million times a second would fill its ring. So each place gets only so
 * many spans in one step of the coarse clock, which is 1 to 10 ms. Large blocks always get theirs.
 */
#define SPANS_PER_STEP 16
#define LARGE (64 * CT_KIB)
#define PLACE_BITS 6

struct place {
    uint32_t key;
    uint16_t step, count;
};

static CT_THREAD_LOCAL struct place places[1 << PLACE_BITS];

static bool is_within_limit(const struct ct_caller *caller)
{
    const uint64_t hash =
        (caller->return_address ^ (uint64_t)caller->sp << 16) * UINT64_C(0x9E3779B97F4A7C15);
    const struct place now = {(uint32_t)(hash >> 24),
                              (uint16_t)(ct_time_of(CLOCK_MONOTONIC_COARSE) / CT_MS), 0};
    struct place *place = &places[hash >> (64 - PLACE_BITS)];

    if (place->key != now.key || place->step != now.step)
        *place = now;
    if (place->count == SPANS_PER_STEP)
        return false;
    place->count++;
    return true;
}

static struct ct_call begin(const struct cactus_trace_site_ *site, struct ct_caller *caller,
                            size_t bytes)
{
    const bool gets_span = !ct_is_nested(caller) && (bytes >= LARGE || is_within_limit(caller));

    return ct_call_begin(gets_span ? site : NULL, caller, bytes, 0);
}

#define BEGIN(label, bytes) begin(CT_SITE(label, CT_CATEGORY_ALLOCATION), CT_CALLER(), bytes)

/* NOLINTBEGIN(bugprone-macro-parentheses): the lists come with their own */

/* The address of a large block lets its first page faults be charged to the allocation. */
#define ALLOCATES(name, label, parameters, arguments, bytes)                                       \
    CT_WRAPPER(void *, name, CT_UNPACK parameters)                                                 \
    {                                                                                              \
        if (!ct_thread_watches(CT_WATCH_ALLOC))                                                    \
            return CT_NEXT(name) arguments;                                                        \
                                                                                                   \
        CT_SCOPED_CALL call = BEGIN(label, bytes);                                                 \
        void *memory = CT_NEXT(name) arguments;                                                    \
                                                                                                   \
        call.memory = (bytes) >= LARGE ? memory : NULL;                                            \
        return memory;                                                                             \
    }

#define FREES(name, label, parameters, arguments)                                                  \
    CT_WRAPPER(void, name, CT_UNPACK parameters)                                                   \
    {                                                                                              \
        if (!ct_thread_watches(CT_WATCH_ALLOC) || !memory) {                                       \
            CT_NEXT(name) arguments;                                                               \
            return;                                                                                \
        }                                                                                          \
                                                                                                   \
        CT_SCOPED_CALL call = BEGIN(label, 0);                                                     \
                                                                                                   \
        CT_NEXT(name) arguments;                                                                   \
    }

#define WRAP(type, name, label, parameters, arguments, bytes)                                      \
    CT_WRAPPER(type, name, CT_UNPACK parameters)                                                   \
    {                                                                                              \
        if (!ct_thread_watches(CT_WATCH_ALLOC))                                                    \
            return CT_NEXT(name) arguments;                                                        \
                                                                                                   \
        CT_SCOPED_CALL call = BEGIN(label, bytes);                                                 \
                                                                                                   \
        return CT_NEXT(name) arguments;                                                            \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

/* clang-format off */
ALLOCATES(malloc, "malloc", (size_t size), (size), size)
ALLOCATES(calloc, "calloc", (size_t count, size_t size), (count, size), count * size)
ALLOCATES(realloc, "realloc", (void *old, size_t size), (old, size), size)
ALLOCATES(aligned_alloc, "aligned_alloc", (size_t unit, size_t size), (unit, size), size)
ALLOCATES(memalign, "memalign", (size_t unit, size_t size), (unit, size), size)
WRAP(int, posix_memalign, "posix_memalign", (void **out, size_t unit, size_t size),
     (out, unit, size), size)
FREES(free, "free", (void *memory), (memory))

/* Allocators such as jemalloc have their own operators, which do not call malloc(). */
#define OPERATORS(size_t_letter) \
    ALLOCATES(_Znw##size_t_letter, "new", (size_t size), (size), size) \
    ALLOCATES(_Zna##size_t_letter, "new", (size_t size), (size), size) \
    ALLOCATES(_Znw##size_t_letter##RKSt9nothrow_t, "new", (size_t size, const void *tag), \
              (size, tag), size) \
    ALLOCATES(_Zna##size_t_letter##RKSt9nothrow_t, "new", (size_t size, const void *tag), \
              (size, tag), size) \
    ALLOCATES(_Znw##size_t_letter##St11align_val_t, "new", (size_t size, size_t unit), \
              (size, unit), size) \
    ALLOCATES(_Zna##size_t_letter##St11align_val_t, "new", (size_t size, size_t unit), \
              (size, unit), size) \
    FREES(_ZdlPv##size_t_letter, "delete", (void *memory, size_t size), (memory, size)) \
    FREES(_ZdaPv##size_t_letter, "delete", (void *memory, size_t size), (memory, size))
#ifdef __LP64__
OPERATORS(m)
#else
OPERATORS(j)
#endif
FREES(_ZdlPv, "delete", (void *memory), (memory))
FREES(_ZdaPv, "delete", (void *memory), (memory))

WRAP(void *, mmap, "mmap", (void *at, size_t size, int access, int flags, int fd, long offset),
     (at, size, access, flags, fd, offset), size)
#ifdef __GLIBC__
WRAP(void *, mmap64, "mmap", (void *at, size_t size, int access, int flags, int fd, off64_t offset),
     (at, size, access, flags, fd, offset), size)
#endif
WRAP(int, munmap, "munmap", (void *at, size_t size), (at, size), size)
WRAP(int, mprotect, "mprotect", (void *at, size_t size, int access), (at, size, access), size)
WRAP(int, madvise, "madvise", (void *at, size_t size, int advice), (at, size, advice), size)
/* clang-format on */
