/* Gives a .ctrace reader its input from memory. */
#pragma once

#include <string.h>

#include "formats/ctrace/reader.h"

/* Copies as many of the bytes as fit, and returns how many. A size of 0 ends the input. */
static inline size_t ct_feed(struct ct_ctrace_reader *reader, const void *data, size_t size)
{
    size_t room_size;
    void *room = ct_ctrace_room(reader, &room_size);

    size = CT_MIN(size, room_size);
    if (size)
        memcpy(room, data, size);
    ct_ctrace_filled(reader, size);
    return size;
}
