/* A growable array of bytes. A zeroed struct is empty. */
#pragma once

#include <string.h>

#include "base/alloc.h"

struct ct_buffer {
    char *data;
    size_t length;
    size_t capacity;
};

/* Reserves `size` bytes at the end, or returns NULL. Write there, then call ct_buffer_end_at(). */
static inline char *ct_buffer_room(struct ct_buffer *buffer, size_t size)
{
    if (!CT_RESERVE(buffer->data, buffer->capacity, buffer->length + size + 1))
        return NULL;
    return buffer->data + buffer->length;
}

static inline void ct_buffer_end_at(struct ct_buffer *buffer, const char *end)
{
    buffer->length = (size_t)(end - buffer->data);
}

static inline bool ct_buffer_add(struct ct_buffer *buffer, const void *data, size_t size)
{
    char *room = ct_buffer_room(buffer, size);

    if (room && size) {
        memcpy(room, data, size);
        buffer->length += size;
    }
    return room != NULL;
}

static inline void ct_buffer_free(struct ct_buffer *buffer)
{
    ct_free(buffer->data);
    *buffer = (struct ct_buffer){0};
}
