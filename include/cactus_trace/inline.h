/* Private: the code at a marker's own site, which reads its gate and calls a routine. */
#ifndef CACTUS_TRACE_INLINE_H
#define CACTUS_TRACE_INLINE_H

#include "sites.h"

/* Comes before a routine that reads its caller's stack pointer. It costs no instruction. */
CACTUS_TRACE_INLINE_ void cactus_trace_pop_pending_arguments_(void)
{
#if defined(__x86_64__) && !defined(__clang__)
    /* gcc puts off popping the arguments of an earlier call, but not past the end of a block. */
    __asm__ goto("" : : : : popped);
popped:;
#endif
}

/*
 * Returns the span's id. `value` is its budget or the address of its text, if it has one. Here and
 * below `kind` is a constant, so only one call remains.
 */
CACTUS_TRACE_INLINE_ uint32_t cactus_trace_begin_(struct cactus_trace_marker_ marker, unsigned kind,
                                                  uint64_t value)
{
    cactus_trace_pop_pending_arguments_();

    uintptr_t first = CACTUS_TRACE_CAST_(uintptr_t, marker.site) + kind;
    uintptr_t gate = CACTUS_TRACE_PEEK_(marker.unit->gate);

    if (kind == CACTUS_TRACE_IS_SCOPE_BUDGET_ || kind == CACTUS_TRACE_IS_BEGIN_BUDGET_)
        return cactus_trace_write_budget_begin_(first, gate, value);
    if (kind == CACTUS_TRACE_IS_SCOPE_DYNAMIC_ || kind == CACTUS_TRACE_IS_BEGIN_DYNAMIC_)
        return cactus_trace_write_dynamic_begin_(first, gate, value);
    return cactus_trace_write_begin_(first, gate);
}

/* `kind` is that of a begin with a budget. */
CACTUS_TRACE_INLINE_ uint32_t cactus_trace_begin_deadline_(struct cactus_trace_marker_ marker,
                                                           unsigned kind, uint64_t release,
                                                           uint64_t budget)
{
    cactus_trace_pop_pending_arguments_();
    return cactus_trace_write_deadline_begin_(CACTUS_TRACE_CAST_(uintptr_t, marker.site) + kind,
                                              CACTUS_TRACE_PEEK_(marker.unit->gate), budget,
                                              release);
}

CACTUS_TRACE_INLINE_ void cactus_trace_span_at_(struct cactus_trace_marker_ marker, uint64_t begin,
                                                uint64_t end)
{
    if (cactus_trace_library_is_open_())
        cactus_trace_library_()->span_at(CACTUS_TRACE_PEEK_(marker.unit->gate), marker.site, begin,
                                         end);
}

CACTUS_TRACE_INLINE_ void cactus_trace_end_(void)
{
    cactus_trace_pop_pending_arguments_();
    cactus_trace_write_end_();
}

CACTUS_TRACE_INLINE_ void cactus_trace_end_scope_(uint32_t id)
{
    cactus_trace_pop_pending_arguments_();
    cactus_trace_write_scope_end_(id);
}

/* Whether the record's time has to follow its cause on another thread. */
CACTUS_TRACE_INLINE_ bool cactus_trace_is_fenced_(unsigned kind)
{
    return kind == CACTUS_TRACE_IS_FLOW_STEP_ || kind == CACTUS_TRACE_IS_FLOW_END_ ||
           kind == CACTUS_TRACE_IS_ASYNC_END_;
}

/* Any record of fixed size that is no begin or end. */
CACTUS_TRACE_INLINE_ void cactus_trace_record_(struct cactus_trace_marker_ marker, unsigned kind,
                                               uint64_t value)
{
    uintptr_t first = CACTUS_TRACE_CAST_(uintptr_t, marker.site) + kind;
    uintptr_t gate = CACTUS_TRACE_PEEK_(marker.unit->gate);

    if (kind == CACTUS_TRACE_IS_INSTANT_ || kind == CACTUS_TRACE_IS_FRAME_)
        cactus_trace_write_time_(first, gate);
    else if (kind == CACTUS_TRACE_IS_ARG_ || kind == CACTUS_TRACE_IS_UNSIGNED_ARG_ ||
             kind == CACTUS_TRACE_IS_REAL_ARG_)
        cactus_trace_write_number_(first, gate, value);
    else if (cactus_trace_is_fenced_(kind))
        cactus_trace_write_fenced_number_(first, gate, value);
    else
        cactus_trace_write_timed_number_(first, gate, value);
}

CACTUS_TRACE_INLINE_ uint64_t cactus_trace_bits_(double value)
{
    uint64_t bits;

    __builtin_memcpy(&bits, &value, sizeof bits);
    return bits;
}

CACTUS_TRACE_INLINE_ uint64_t cactus_trace_address_(const char *text)
{
    return CACTUS_TRACE_CAST_(uintptr_t, text);
}

/* In the next four, `kind` is that of a counter or an argument, without its type. */
CACTUS_TRACE_INLINE_ void cactus_trace_signed_(struct cactus_trace_marker_ marker, unsigned kind,
                                               int64_t value)
{
    cactus_trace_record_(marker, kind, CACTUS_TRACE_CONVERT_(uint64_t, value));
}

CACTUS_TRACE_INLINE_ void cactus_trace_unsigned_(struct cactus_trace_marker_ marker, unsigned kind,
                                                 uint64_t value)
{
    cactus_trace_record_(marker, kind + CACTUS_TRACE_UNSIGNED_, value);
}

CACTUS_TRACE_INLINE_ void cactus_trace_real_(struct cactus_trace_marker_ marker, unsigned kind,
                                             double value)
{
    cactus_trace_record_(marker, kind + CACTUS_TRACE_REAL_, cactus_trace_bits_(value));
}

CACTUS_TRACE_INLINE_ void cactus_trace_string_(struct cactus_trace_marker_ marker, unsigned kind,
                                               const char *text)
{
    uintptr_t first = CACTUS_TRACE_CAST_(uintptr_t, marker.site) + kind + CACTUS_TRACE_TEXT_;

    cactus_trace_write_in_library_(first, CACTUS_TRACE_PEEK_(marker.unit->gate),
                                   cactus_trace_address_(text), 0);
}

CACTUS_TRACE_INLINE_ void cactus_trace_snapshot_(const char *reason)
{
    cactus_trace_write_in_library_(CACTUS_TRACE_IS_SNAPSHOT_,
                                   CACTUS_TRACE_PEEK_(cactus_trace_module_.unit.gate),
                                   cactus_trace_address_(reason), 0);
}

/* A NULL site leaves the fiber. */
CACTUS_TRACE_INLINE_ void cactus_trace_fiber_(const struct cactus_trace_site_ *site, uint64_t id)
{
    if (cactus_trace_library_is_open_())
        cactus_trace_library_()->fiber(site, id);
}

CACTUS_TRACE_INLINE_ bool cactus_trace_is_on_(const struct cactus_trace_unit_ *unit)
{
    return (CACTUS_TRACE_PEEK_(unit->gate) & ~CACTUS_TRACE_GATE_MUTED_) != 0;
}

#endif
