#include "formats/span_arguments.h"

char *ct_span_arguments_add(struct ct_span_arguments *arguments, size_t depth, uint64_t key,
                            size_t room, size_t byte_limit, unsigned *repeats)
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

struct ct_strview ct_span_arguments_take(struct ct_span_arguments *arguments, size_t depth)
{
    struct ct_buffer *encoded = &arguments->encoded;
    size_t end = encoded->length;

    while (ct_span_has_arguments(arguments, depth))
        encoded->length = arguments->list[--arguments->count].start;
    return (struct ct_strview){encoded->data + encoded->length, end - encoded->length};
}

void ct_span_arguments_clear(struct ct_span_arguments *arguments)
{
    arguments->count = 0;
    arguments->encoded.length = 0;
}

void ct_span_arguments_free(struct ct_span_arguments *arguments)
{
    ct_free(arguments->list);
    ct_buffer_free(&arguments->encoded);
}
