/*
 * The spans that are open on one track, outermost first. Each user chooses what to keep for a span;
 * one that needs only the CT_BEGIN events uses stream_state.h. A zeroed stack is empty.
 * It is usually an unnamed member of a track's struct, and the macros then take that struct. They
 * evaluate it more than once.
 */
#pragma once

#include "base/alloc.h"
#include "stream/event.h"

#define CT_SPAN_STACK(type)                                                                        \
    struct {                                                                                       \
        type *open; /* NOLINT(bugprone-macro-parentheses) */                                       \
        size_t depth;                                                                              \
        size_t capacity;                                                                           \
    }

/* The new innermost entry, for the caller to fill. NULL at `limit`, or if memory is short. */
#define CT_SPAN_PUSH_UP_TO(stack, limit)                                                           \
    ((stack).depth < (limit) && CT_RESERVE((stack).open, (stack).capacity, (stack).depth + 1)      \
         ? &(stack).open[(stack).depth++]                                                          \
         : NULL)
#define CT_SPAN_PUSH(stack) CT_SPAN_PUSH_UP_TO(stack, CT_DEPTH_MAX)

/* The innermost entry, or NULL. */
#define CT_SPAN_TOP(stack) ((stack).depth ? &(stack).open[(stack).depth - 1] : NULL)

/* For a stack that is not empty. The entry stays valid until the next push. */
#define CT_SPAN_POP(stack) (&(stack).open[--(stack).depth])

#define CT_SPAN_STACK_FREE(stack) ct_free((stack).open)
