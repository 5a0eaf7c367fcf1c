/* Small macros that every part of the library uses. */
#pragma once

#include <cactus_trace/abi.h>
#include <stddef.h>
#include <stdint.h>

#define CT_LIKELY(x) __builtin_expect(!!(x), 1)
#define CT_UNLIKELY(x) __builtin_expect(!!(x), 0)
#define CT_INLINE static inline __attribute__((always_inline))
#define CT_NOINLINE __attribute__((noinline))
#define CT_THREAD_LOCAL __thread CACTUS_TRACE_TLS_MODEL_
#define CT_PRINTF(string, first) __attribute__((format(printf, string, first)))

/* Prefetches the memory 1 KiB past `pointer`, which need not be mapped. */
#define CT_PREFETCH(pointer)                                                                       \
    __builtin_prefetch((const void *)((uintptr_t)(pointer) + 1024)) /* NOLINT(*-int-to-ptr) */

#define CT_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define CT_MIN(a, b) ((a) < (b) ? (a) : (b))
#define CT_MAX(a, b) ((a) > (b) ? (a) : (b))
#define CT_ROUND_UP(n, unit) (((n) + (unit)-1) / (unit) * (unit))
#define CT_CONTAINER(pointer, type, member)                                                        \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

#define CT_KIB ((size_t)1024)
#define CT_MIB (1024 * CT_KIB)

/* For the command, which is only built for 64 bits. The library has base/wide.h instead. */
#ifdef __SIZEOF_INT128__
__extension__ typedef unsigned __int128 ct_u128;
#endif
