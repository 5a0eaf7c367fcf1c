/* Private: reaching the calling thread's cursor, and writing a record where it points. */
#ifndef CACTUS_TRACE_CURSOR_H
#define CACTUS_TRACE_CURSOR_H

#include <stdbool.h>

#include "abi.h"

#define CACTUS_TRACE_RARE_(condition) __builtin_expect(!!(condition), 0)

/* Orders this thread's accesses against its own signal handlers. It costs no instruction. */
#define CACTUS_TRACE_BARRIER_() __atomic_signal_fence(__ATOMIC_SEQ_CST)

/*
 * The cursor is found by its offset from the thread pointer. That is the same on every thread,
 * unless musl's dlopen loaded the library, which then puts it into no gate.
 */
CACTUS_TRACE_INLINE_ uintptr_t cactus_trace_cursor_offset_(void)
{
    uintptr_t offset;

#if CACTUS_TRACE_INITIAL_EXEC_ && defined(__x86_64__)
    __asm__("mov{q cactus_trace_thread_@gottpoff(%%rip), %0| %0, QWORD PTR "
            "cactus_trace_thread_@gottpoff[rip]}"
            : "=r"(offset));
#elif CACTUS_TRACE_INITIAL_EXEC_ && defined(__aarch64__)
    __asm__("adrp %0, :gottprel:cactus_trace_thread_\n\t"
            "ldr %0, [%0, #:gottprel_lo12:cactus_trace_thread_]"
            : "=r"(offset));
#else
    offset = CACTUS_TRACE_CAST_(uintptr_t, &cactus_trace_thread_) -
             CACTUS_TRACE_CAST_(uintptr_t, __builtin_thread_pointer());
#endif
    return offset;
}

/* The accesses are assembly, so that no compiler keeps one thread's address for use on another. */
#ifdef __x86_64__

typedef uintptr_t cactus_trace_self_;

CACTUS_TRACE_INLINE_ cactus_trace_self_ cactus_trace_find_self_(uintptr_t cursor_offset)
{
    return cursor_offset;
}

#define CACTUS_TRACE_GET_(result, self, field)                                                     \
    __asm__ volatile("mov{q %%fs:%c2(%1), %0| %0, QWORD PTR fs:[%1+%c2]}"                          \
                     : "=r"(result)                                                                \
                     : "r"(self), "i"(offsetof(struct cactus_trace_cursor_, field))                \
                     : "memory")

#define CACTUS_TRACE_SET_(self, field, value)                                                      \
    __asm__ volatile("mov{q %0, %%fs:%c2(%1)| QWORD PTR fs:[%1+%c2], %0}"                          \
                     :                                                                             \
                     : "re"(value), "r"(self), "i"(offsetof(struct cactus_trace_cursor_, field))   \
                     : "memory")

/* Without -mprfchw, __builtin_prefetch() would fetch the line only for reading. */
#define CACTUS_TRACE_PREFETCH_(base, bytes)                                                        \
    __asm__ volatile("prefetchw {%c1(%0)|[%0+%c1]}" : : "r"(base), "i"(bytes))

#else

typedef volatile struct cactus_trace_cursor_ *cactus_trace_self_;

CACTUS_TRACE_INLINE_ cactus_trace_self_ cactus_trace_find_self_(uintptr_t cursor_offset)
{
    cactus_trace_self_ self;

#ifdef __aarch64__
    __asm__ volatile("mrs %0, tpidr_el0\n\tadd %0, %0, %1"
#else
    __asm__ volatile("mrc p15, 0, %0, c13, c0, 3\n\tadd %0, %0, %1"
#endif
                     : "=&r"(self)
                     : "r"(cursor_offset)
                     : "memory");
    return self;
}

#define CACTUS_TRACE_GET_(result, self, field) ((result) = (self)->field)
#define CACTUS_TRACE_SET_(self, field, value) ((self)->field = (value))

#ifdef __aarch64__
#define CACTUS_TRACE_PREFETCH_(base, bytes)                                                        \
    __asm__ volatile("prfm pstl1keep, [%0, %1]" : : "r"(base), "i"(bytes))
#else
#define CACTUS_TRACE_PREFETCH_(base, bytes) __builtin_prefetch((base) + (bytes) / sizeof *(base), 1)
#endif

#endif

/* A record that is being written. */
struct cactus_trace_writer_ {
    cactus_trace_self_ self;
    uintptr_t ring;
    uint64_t *next;
    uint64_t *limit;
};

/* Clears the busy mark. */
CACTUS_TRACE_INLINE_ void cactus_trace_release_ring_(const struct cactus_trace_writer_ *writer)
{
    CACTUS_TRACE_BARRIER_();
    CACTUS_TRACE_SET_(writer->self, ring, writer->ring);
    CACTUS_TRACE_BARRIER_();
}

/*
 * Marks the thread's ring busy, if it has one with room at `next`. A signal handler that comes
 * before the mark finishes its own records first, and one that comes after finds the ring busy.
 */
CACTUS_TRACE_INLINE_ bool cactus_trace_take_ring_(struct cactus_trace_writer_ *writer,
                                                  uintptr_t open_gate)
{
    const uintptr_t busy = CACTUS_TRACE_BUSY_;

    writer->self = cactus_trace_find_self_(open_gate);
    CACTUS_TRACE_GET_(writer->ring, writer->self, ring);
    /* 0 cannot be left to the test of `limit`: a handler may claim a ring before that is read. */
    if (CACTUS_TRACE_RARE_(writer->ring <= busy))
        return false;
    CACTUS_TRACE_SET_(writer->self, ring, busy);
    CACTUS_TRACE_BARRIER_();
    CACTUS_TRACE_GET_(writer->next, writer->self, next);
    CACTUS_TRACE_GET_(writer->limit, writer->self, limit);
    if (CACTUS_TRACE_RARE_(CACTUS_TRACE_CAST_(uintptr_t, writer->next) >=
                           CACTUS_TRACE_CAST_(uintptr_t, writer->limit))) {
        cactus_trace_release_ring_(writer);
        return false;
    }
    /* These lines were last used before the ring wrapped, so they are seldom still cached. */
    CACTUS_TRACE_PREFETCH_(writer->next, 120);
    CACTUS_TRACE_PREFETCH_(writer->next, 320);
    return true;
}

CACTUS_TRACE_INLINE_ void cactus_trace_publish_(const struct cactus_trace_writer_ *writer)
{
    CACTUS_TRACE_SET_(writer->self, next, writer->next);
    /* Pairs with the acquire in ct_ring_head(): whoever sees the new head sees the record. */
    __atomic_store_n(CACTUS_TRACE_CAST_(uint64_t **, writer->ring), writer->next, __ATOMIC_RELEASE);
    cactus_trace_release_ring_(writer);
}

#endif
