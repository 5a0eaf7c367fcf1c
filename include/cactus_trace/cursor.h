/*
 * Private: reaching the calling thread's cursor. A compiler may keep a thread-local address across
 * a call, and a fiber can come back from one on another thread. So each record finds the cursor
 * anew, with inline assembly whose result the compiler cannot reuse.
 */
#ifndef CACTUS_TRACE_CURSOR_H
#define CACTUS_TRACE_CURSOR_H

#include "abi.h"

#ifdef __x86_64__

/* The cursor's offset from %fs, which is the same on every thread. */
typedef uintptr_t cactus_trace_self_;

CACTUS_TRACE_INLINE_ cactus_trace_self_ cactus_trace_find_self_(void)
{
    cactus_trace_self_ self;

    __asm__("mov{q cactus_trace_thread_@gottpoff(%%rip), %0| %0, QWORD PTR "
            "cactus_trace_thread_@gottpoff[rip]}"
            : "=r"(self));
    return self;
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

#else

typedef volatile struct cactus_trace_cursor_ *cactus_trace_self_;

CACTUS_TRACE_INLINE_ cactus_trace_self_ cactus_trace_find_self_(void)
{
    cactus_trace_self_ self;
    uintptr_t offset;

    /* Volatile too, or it would be moved ahead of a closed gate. */
    __asm__ volatile("adrp %0, :gottprel:cactus_trace_thread_\n\t"
                     "ldr %0, [%0, #:gottprel_lo12:cactus_trace_thread_]"
                     : "=r"(offset));
    __asm__ volatile("mrs %0, tpidr_el0\n\tadd %0, %0, %1" : "=&r"(self) : "r"(offset) : "memory");
    return self;
}

#define CACTUS_TRACE_GET_(result, self, field) ((result) = (self)->field)
#define CACTUS_TRACE_SET_(self, field, value) ((self)->field = (value))

#endif

#endif
