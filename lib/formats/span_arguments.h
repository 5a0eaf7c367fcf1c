/*
 * The arguments of one track's open spans, already encoded. Chrome JSON and Perfetto write a span's
 * arguments with its end, so they wait here until then. A span is identified by its depth, counted
 * from 1, and each call is about the innermost one. A zeroed struct holds none.
 */
#pragma once

#include "base/buffer.h"
#include "base/compiler.h"
#include "base/strview.h"

#define CT_SPAN_ARGUMENTS_MAX 256
#define CT_SPAN_ARGUMENT_BYTES (48 * CT_KIB)

struct ct_span_argument {
    uint64_t key; /* equal for names that the viewer would take for one */
    size_t start; /* in `encoded` */
    size_t depth;
};

struct ct_span_arguments {
    struct ct_span_argument *list; /* those of the outermost span first */
    size_t count;
    size_t capacity;
    struct ct_buffer encoded;
};

/*
 * Adds an argument, and returns `room` bytes to encode it in; finish with ct_buffer_end_at() on
 * `encoded`. Increases `*repeats` for each earlier argument of the span with the same key.
 * NULL if memory is short, or the span has CT_SPAN_ARGUMENTS_MAX arguments or `byte_limit` bytes.
 */
CT_INLINE char *ct_span_arguments_add(struct ct_span_arguments *arguments, size_t depth,
                                      uint64_t key, size_t room, size_t byte_limit,
                                      unsigned *repeats)
{
    size_t used = arguments->encoded.length;
    size_t first = arguments->count;

    for (; first && arguments->list[first - 1].depth == depth; first--)
        *repeats += arguments->list[first - 1].key == key;

    size_t count = arguments->count - first;

    if (depth == 0 || count >= CT_SPAN_ARGUMENTS_MAX ||
        (count && used - arguments->list[first].start >= byte_limit) ||
        !CT_RESERVE(arguments->list, arguments->capacity, arguments->count + 1))
        return NULL;

    char *out = ct_buffer_room(&arguments->encoded, room);

    if (out)
        arguments->list[arguments->count++] = (struct ct_span_argument){key, used, depth};
    return out;
}

CT_INLINE bool ct_span_has_arguments(const struct ct_span_arguments *arguments, size_t depth)
{
    return arguments->count && arguments->list[arguments->count - 1].depth == depth;
}

/* Removes the arguments of a span that has some. Their bytes stay valid until the next add. */
CT_INLINE struct ct_strview ct_span_arguments_take(struct ct_span_arguments *arguments,
                                                   size_t depth)
{
    struct ct_buffer *encoded = &arguments->encoded;
    size_t end = encoded->length;

    while (ct_span_has_arguments(arguments, depth))
        encoded->length = arguments->list[--arguments->count].start;
    return (struct ct_strview){encoded->data + encoded->length, end - encoded->length};
}

/* Keeps the memory. */
static inline void ct_span_arguments_clear(struct ct_span_arguments *arguments)
{
    arguments->count = 0;
    arguments->encoded.length = 0;
}

static inline void ct_span_arguments_free(struct ct_span_arguments *arguments)
{
    ct_free(arguments->list);
    ct_buffer_free(&arguments->encoded);
}
