/* Stands in for the library, in a program that a test compiles only to run the header's own code.
 */
#pragma once

#include <cactus_trace/abi.h>

__thread struct cactus_trace_cursor_ cactus_trace_thread_;

void cactus_trace_attach_(struct cactus_trace_unit_ *unit, uint32_t abi) CACTUS_TRACE_NOEXCEPT_
{
    (void)unit, (void)abi;
}

void cactus_trace_detach_(struct cactus_trace_unit_ *unit) CACTUS_TRACE_NOEXCEPT_
{
    (void)unit;
}

uint64_t cactus_trace_fresh_id_(void) CACTUS_TRACE_NOEXCEPT_
{
    return 1;
}
