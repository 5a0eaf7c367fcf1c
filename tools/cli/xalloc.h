/*
 * Allocation that ends the command if memory is short, for work on stored traces, which can be run
 * again. Code that `capture` runs returns the failure instead, so that the recording is kept.
 */
#pragma once

#include "base/alloc.h"
#include "cli/status.h"

#define CT_REQUIRE_MEMORY(allocated) (CT_LIKELY(allocated) ? (void)0 : ct_cli_out_of_memory())
#define CT_XRESERVE(array, capacity, count) CT_REQUIRE_MEMORY(CT_RESERVE(array, capacity, count))

/* Takes the result of any call that gives NULL if memory is short. */
CT_INLINE void *ct_allocated(void *block)
{
    CT_REQUIRE_MEMORY(block);
    return block;
}

#define ct_xalloc(size) ct_allocated(ct_alloc(size))
