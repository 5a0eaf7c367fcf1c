/* Private: markers whose text has a size, or whose name is known only at run time. */
#ifndef CACTUS_TRACE_TEXT_H
#define CACTUS_TRACE_TEXT_H

#include "inline.h"

#define CACTUS_TRACE_TO_THE_NUL_ SIZE_MAX

/*
 * Not inlined, so that it can read its caller's stack pointer. The arguments are those of
 * `record_text` in struct cactus_trace_calls_.
 */
__attribute__((noinline, nothrow, unused)) static uint32_t
cactus_trace_write_text_(uintptr_t gate, uintptr_t first, uint64_t value, const char *text,
                         size_t size)
{
    if (!cactus_trace_library_is_open_())
        return 0;
    return cactus_trace_library_()->record_text(gate, first, value, text, size,
                                                CACTUS_TRACE_CALLER_());
}

/* Returns the id of a begin. */
CACTUS_TRACE_INLINE_ uint32_t cactus_trace_record_text_(struct cactus_trace_marker_ marker,
                                                        unsigned kind, uint64_t value,
                                                        const char *text, size_t size)
{
    cactus_trace_pop_pending_arguments_();

    const uintptr_t gate = CACTUS_TRACE_PEEK_(marker.unit->gate);

    if (cactus_trace_is_off_(gate))
        return 0;
    return cactus_trace_write_text_(gate, CACTUS_TRACE_CAST_(uintptr_t, marker.site) + kind, value,
                                    text, size);
}

CACTUS_TRACE_INLINE_ uint32_t cactus_trace_begin_dynamic_(struct cactus_trace_marker_ marker,
                                                          const char *text)
{
    return cactus_trace_begin_(marker, CACTUS_TRACE_IS_SCOPE_DYNAMIC_, cactus_trace_address_(text));
}

CACTUS_TRACE_INLINE_ void cactus_trace_instant_dynamic_(struct cactus_trace_marker_ marker,
                                                        const char *text)
{
    cactus_trace_record_text_(marker, CACTUS_TRACE_IS_INSTANT_, 0, text, CACTUS_TRACE_TO_THE_NUL_);
}

#endif
