/*
 * The table of the records in a ring. Code that treats several types alike asks the table, and
 * never compares their codes by size. abi.h has the codes that the header writes.
 */
#pragma once

#include <cactus_trace/abi.h>

#include "base/compiler.h"
#include "stream/event.h"

/* The codes that only the library writes, with the words that follow the first. */
enum ct_private_code {
    CT_IS_MUTED_ASYNC_END = CACTUS_TRACE_IS_PRIVATE_, /* tick, id */
    CT_IS_FIBER_ENTER = 48,                           /* tick, id, the fiber's loss count */
    CT_IS_FIBER_LEAVE = 50,                           /* tick */
    CT_IS_MUTED_NEXT = 52,                            /* tick */
    CT_IS_LOST_NEXT = 54,                             /* tick */
    CT_IS_GAP = 56,                                   /* struct ct_ring_gap */
    CT_IS_WRAP = 58,                                  /* none: go on at the ring's start */
    CT_IS_EXTENDED = 60,                              /* see extended.h */
};

enum ct_record_trait {
    CT_RECORD_TICK = 1 << 0,   /* the second word is a tick. An end has its own in the first */
    CT_RECORD_FENCED = 1 << 1, /* read after a fence, to follow its cause on another thread */
    CT_RECORD_VALUE = 1 << 2,  /* a word of value comes next */
    CT_RECORD_TEXT = 1 << 3,   /* text comes next; see ring_text.h */
    CT_RECORD_MERGED = 1 << 4, /* the drain takes it in time order across threads */
    CT_RECORD_PHASE = 1 << 5,  /* it ends the innermost span, and begins one that ends likewise */
};

/* The two ways to end a span. */
enum ct_ended_by {
    CT_BY_SCOPE = 1 << 0, /* its block is left */
    CT_BY_HAND = 1 << 1,  /* CACTUS_TRACE_END */
};

struct ct_record_type {
    const char *name; /* NULL for an unused code */
    uint8_t kind;     /* of the one event that it yields, or CT_NO_KIND */
    uint8_t traits;
    uint8_t ended_by; /* of a begin or an end */
    uint8_t flags;    /* of the event */
};

extern const struct ct_record_type ct_record_types[CACTUS_TRACE_KINDS_];

/*
 * `word` is a record's first. An end has an odd code in the low two bits, below its tick. Any other
 * record has its code in the low six, below the address of its site.
 */
CT_INLINE bool ct_is_end(uint64_t word)
{
    return word & 1;
}

CT_INLINE bool ct_is_caller_word(uint64_t word)
{
    return word % CACTUS_TRACE_KINDS_ == CACTUS_TRACE_IS_CALLER_;
}

/* Moves past the caller word and returns it, if that is what comes next. Otherwise 0. */
CT_INLINE uint64_t ct_take_caller(const uint64_t **at)
{
    return CT_LIKELY(ct_is_caller_word(**at)) ? *(*at)++ : 0;
}

/* From the caller word before a scope's end. 0 if its begin was not recorded, or in ABI 1. */
CT_INLINE uint32_t ct_ended_scope_id(uint64_t caller_word)
{
    return (uint32_t)(caller_word >> 32);
}
