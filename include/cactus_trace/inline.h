/* Private: the record path. The common case of each function has no call, lock or loop. */
#ifndef CACTUS_TRACE_INLINE_H
#define CACTUS_TRACE_INLINE_H

#include <stdbool.h>

#include "cursor.h"

#ifdef __cplusplus
#define CACTUS_TRACE_CAST_(type, value) reinterpret_cast<type>(value)
#define CACTUS_TRACE_CONVERT_(type, value) static_cast<type>(value)
#define CACTUS_TRACE_NULL_ nullptr
#else
#define CACTUS_TRACE_CAST_(type, value) ((type)(value))
#define CACTUS_TRACE_CONVERT_(type, value) ((type)(value))
#define CACTUS_TRACE_NULL_ NULL
#endif

#define CACTUS_TRACE_RARE_(condition) __builtin_expect(!!(condition), 0)

/* Orders this thread's accesses against its own signal handlers. It costs no instruction. */
#define CACTUS_TRACE_BARRIER_() __atomic_signal_fence(__ATOMIC_SEQ_CST)

/* Relaxed: a change of gate that is seen late only moves the edge of a window. */
#define CACTUS_TRACE_PEEK_(gate) __atomic_load_n(&(gate), __ATOMIC_RELAXED)

/* Under -masm=intel, gcc gives a memory operand its size and clang does not. */
#ifdef __clang__
#define CACTUS_TRACE_INTEL_SIZE_ "QWORD PTR "
#else
#define CACTUS_TRACE_INTEL_SIZE_ ""
#endif

CACTUS_TRACE_INLINE_ bool cactus_trace_gate_is_set_(const uintptr_t *gate)
{
#if defined(__x86_64__) && defined(__GCC_ASM_FLAG_OUTPUTS__)
    bool set;

    /* Compilers do not fold an atomic load into the compare. */
    __asm__ volatile("cmp{q $0, %1| " CACTUS_TRACE_INTEL_SIZE_ "%1, 0}"
                     : "=@ccne"(set)
                     : "m"(*gate));
    return set;
#elif defined(__aarch64__) && !defined(__clang__)
    uintptr_t value;

    /* gcc does not fold the low bits of the address into an atomic load. */
    __asm__ volatile("ldr %0, %1" : "=r"(value) : "m"(*gate));
    return value != 0;
#else
    return CACTUS_TRACE_PEEK_(*gate) != 0;
#endif
}

/* A record that is being written. */
struct cactus_trace_writer_ {
    cactus_trace_self_ self;
    uintptr_t ring;
    uint64_t *next;
};

/*
 * Marks the thread's ring busy, if it has one with room at `next`. A signal handler that comes
 * before the mark finishes its own records first, and one that comes after finds the ring busy.
 */
CACTUS_TRACE_INLINE_ bool cactus_trace_take_ring_(struct cactus_trace_writer_ *writer,
                                                  const uintptr_t *gate)
{
    const uintptr_t busy = CACTUS_TRACE_BUSY_;
    uint64_t *limit;

    writer->self = cactus_trace_find_self_();
    CACTUS_TRACE_GET_(writer->ring, writer->self, ring);
    writer->ring &= CACTUS_TRACE_PEEK_(*gate);
    if (CACTUS_TRACE_RARE_(!writer->ring))
        return false;
    CACTUS_TRACE_SET_(writer->self, ring, busy);
    CACTUS_TRACE_BARRIER_();
    CACTUS_TRACE_GET_(writer->next, writer->self, next);
    CACTUS_TRACE_GET_(limit, writer->self, limit);
    if (CACTUS_TRACE_RARE_(CACTUS_TRACE_CAST_(uintptr_t, writer->next) >=
                           CACTUS_TRACE_CAST_(uintptr_t, limit))) {
        CACTUS_TRACE_SET_(writer->self, ring, writer->ring);
        return false;
    }
    return true;
}

CACTUS_TRACE_INLINE_ void cactus_trace_publish_(const struct cactus_trace_writer_ *writer)
{
    CACTUS_TRACE_SET_(writer->self, next, writer->next);
    /* Pairs with the acquire in ct_ring_head(): whoever sees the new head sees the record. */
    __atomic_store_n(CACTUS_TRACE_CAST_(uint64_t **, writer->ring), writer->next, __ATOMIC_RELEASE);
    CACTUS_TRACE_BARRIER_();
    CACTUS_TRACE_SET_(writer->self, ring, writer->ring);
    CACTUS_TRACE_BARRIER_();
}

/* Only for a unit with an open gate, which has therefore been attached. */
CACTUS_TRACE_INLINE_ const struct cactus_trace_calls_ *
cactus_trace_library_(const struct cactus_trace_unit_ *unit)
{
    if (!unit->calls)
        __builtin_unreachable();
    return unit->calls;
}

CACTUS_TRACE_INLINE_ void cactus_trace_slow_(const struct cactus_trace_unit_ *unit,
                                             uintptr_t site_and_kind, uint64_t value)
{
    /* Pairs with the release in set_gates(): who sees an open gate sees `calls` and the pool. */
    uintptr_t gate = __atomic_load_n(&unit->gate, __ATOMIC_ACQUIRE);

    if (gate)
        cactus_trace_library_(unit)->record(gate, site_and_kind, value);
}

CACTUS_TRACE_INLINE_ void cactus_trace_end_(const struct cactus_trace_unit_ *unit, unsigned kind)
{
    if (!cactus_trace_gate_is_set_(&unit->gate))
        return;

    struct cactus_trace_writer_ writer;

    if (CACTUS_TRACE_RARE_(!cactus_trace_take_ring_(&writer, &unit->gate))) {
        cactus_trace_slow_(unit, kind, 0);
        return;
    }
    *writer.next++ = cactus_trace_tick_() * 4 + kind;
    cactus_trace_publish_(&writer);
}

/* What follows a record's first word. The library's own table is in lib/record/record_types.c. */
CACTUS_TRACE_INLINE_ bool cactus_trace_has_tick_(unsigned kind)
{
    return kind != CACTUS_TRACE_IS_ARG_ && kind != CACTUS_TRACE_IS_UNSIGNED_ARG_ &&
           kind != CACTUS_TRACE_IS_REAL_ARG_;
}

CACTUS_TRACE_INLINE_ bool cactus_trace_has_fenced_tick_(unsigned kind)
{
    return kind == CACTUS_TRACE_IS_FLOW_STEP_ || kind == CACTUS_TRACE_IS_FLOW_END_ ||
           kind == CACTUS_TRACE_IS_ASYNC_END_;
}

CACTUS_TRACE_INLINE_ bool cactus_trace_has_value_(unsigned kind)
{
    return kind != CACTUS_TRACE_IS_SCOPE_ && kind != CACTUS_TRACE_IS_BEGIN_ &&
           kind != CACTUS_TRACE_IS_NEXT_ && kind != CACTUS_TRACE_IS_INSTANT_ &&
           kind != CACTUS_TRACE_IS_FRAME_;
}

/* Any record of fixed size. `kind` is a constant, so only its own stores remain. */
CACTUS_TRACE_INLINE_ void cactus_trace_record_(const struct cactus_trace_unit_ *unit,
                                               const struct cactus_trace_site_ *site, unsigned kind,
                                               uint64_t value)
{
    if (!cactus_trace_gate_is_set_(&unit->gate))
        return;

    uintptr_t first = CACTUS_TRACE_CAST_(uintptr_t, site) + kind;
    struct cactus_trace_writer_ writer;

    if (CACTUS_TRACE_RARE_(!cactus_trace_take_ring_(&writer, &unit->gate))) {
        cactus_trace_slow_(unit, first, value);
        return;
    }
    *writer.next++ = first;
    if (cactus_trace_has_fenced_tick_(kind))
        cactus_trace_fence_();
    if (cactus_trace_has_tick_(kind))
        *writer.next++ = cactus_trace_tick_();
    if (cactus_trace_has_value_(kind))
        *writer.next++ = value;
    cactus_trace_publish_(&writer);
}

CACTUS_TRACE_INLINE_ uint64_t cactus_trace_bits_(double value)
{
    uint64_t bits;

    __builtin_memcpy(&bits, &value, sizeof bits);
    return bits;
}

CACTUS_TRACE_INLINE_ void cactus_trace_signed_(const struct cactus_trace_unit_ *unit,
                                               const struct cactus_trace_site_ *site, unsigned kind,
                                               int64_t value)
{
    cactus_trace_record_(unit, site, kind, CACTUS_TRACE_CONVERT_(uint64_t, value));
}

CACTUS_TRACE_INLINE_ void cactus_trace_unsigned_(const struct cactus_trace_unit_ *unit,
                                                 const struct cactus_trace_site_ *site,
                                                 unsigned kind, uint64_t value)
{
    cactus_trace_record_(unit, site, kind + CACTUS_TRACE_UNSIGNED_, value);
}

CACTUS_TRACE_INLINE_ void cactus_trace_real_(const struct cactus_trace_unit_ *unit,
                                             const struct cactus_trace_site_ *site, unsigned kind,
                                             double value)
{
    cactus_trace_record_(unit, site, kind + CACTUS_TRACE_REAL_, cactus_trace_bits_(value));
}

CACTUS_TRACE_INLINE_ void cactus_trace_text_(const struct cactus_trace_unit_ *unit,
                                             const struct cactus_trace_site_ *site, unsigned kind,
                                             const char *text)
{
    if (cactus_trace_gate_is_set_(&unit->gate))
        cactus_trace_slow_(unit, CACTUS_TRACE_CAST_(uintptr_t, site) + kind,
                           CACTUS_TRACE_CAST_(uintptr_t, text));
}

CACTUS_TRACE_INLINE_ void cactus_trace_fiber_(const struct cactus_trace_unit_ *unit,
                                              const struct cactus_trace_site_ *site, uint64_t id)
{
    /* The acquire is as in cactus_trace_slow_(). */
    if (cactus_trace_gate_is_set_(&unit->gate) && __atomic_load_n(&unit->gate, __ATOMIC_ACQUIRE))
        cactus_trace_library_(unit)->fiber(site, id);
}

CACTUS_TRACE_INLINE_ bool cactus_trace_is_on_(const struct cactus_trace_unit_ *unit)
{
    return (CACTUS_TRACE_PEEK_(unit->gate) & ~CACTUS_TRACE_GATE_MUTED_) != 0;
}

CACTUS_TRACE_INLINE_ bool cactus_trace_logs_(const struct cactus_trace_unit_ *unit, int level)
{
    return cactus_trace_gate_is_set_(&unit->log_gate) &&
           level >= CACTUS_TRACE_PEEK_(unit->log_level);
}

/* `words` holds the level and the count, then that many numbers. */
CACTUS_TRACE_INLINE_ void cactus_trace_log_numbers_(const struct cactus_trace_unit_ *unit,
                                                    const struct cactus_trace_site_ *site,
                                                    const uint64_t *words, size_t size)
{
    struct cactus_trace_writer_ writer;

    if (CACTUS_TRACE_RARE_(!cactus_trace_take_ring_(&writer, &unit->log_gate))) {
        uint64_t copy[CACTUS_TRACE_INLINE_WORDS_]; /* so that `words` can stay in registers */

        __builtin_memcpy(copy, words, size);
        cactus_trace_library_(unit)->log_numbers(site, copy);
        return;
    }
    *writer.next++ = CACTUS_TRACE_CAST_(uintptr_t, site) + CACTUS_TRACE_IS_LOG_;
    *writer.next++ = cactus_trace_tick_();
#pragma GCC unroll 17
    for (size_t i = 0; i < size / sizeof *words; i++)
        *writer.next++ = words[i];
    cactus_trace_publish_(&writer);
}

CACTUS_TRACE_INLINE_ uint64_t cactus_trace_log_header_(int level, uint64_t words)
{
    return words << 32 | CACTUS_TRACE_CONVERT_(uint8_t, level);
}

/* The next id of the thread's own block, or 0. The busy mark keeps a signal handler from it. */
CACTUS_TRACE_INLINE_ uint64_t cactus_trace_own_id_(void)
{
    const uintptr_t busy = CACTUS_TRACE_BUSY_;
    cactus_trace_self_ self = cactus_trace_find_self_();
    uintptr_t ring;
    uint64_t id;

    CACTUS_TRACE_GET_(ring, self, ring);
    CACTUS_TRACE_SET_(self, ring, busy);
    CACTUS_TRACE_GET_(id, self, flow_id);
    if (CACTUS_TRACE_RARE_(ring == busy || id % CACTUS_TRACE_ID_BLOCK_ == 0))
        id = 0;
    else
        CACTUS_TRACE_SET_(self, flow_id, id + 1);
    CACTUS_TRACE_SET_(self, ring, ring);
    return id;
}

#endif
