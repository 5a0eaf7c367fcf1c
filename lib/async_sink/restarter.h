/*
 * A stage in front of a rotating output that starts a new window, and so a new file:
 *  - when the file has reached its size, if the output takes chunks as they are. One that takes
 *    events knows its size only on its own thread, and has stream/rotation.h there;
 *  - every second while the output has failed.
 */
#pragma once

#include "async_sink/async_sink.h"

/* Set up by ct_restarter_init(). All but `input` is private. */
struct ct_restarter {
    struct ct_chunk_sink input;
    struct ct_async_sink *output;
    uint64_t size;
    uint64_t retry_at; /* CT_NEVER unless the output has failed */
    /* A full file ends at this point, but only once there is something for the next. */
    bool is_full;
    struct ct_stream_point end;
    struct ct_stream_state end_state;
};

/* `size` is 0 if the output rotates by itself. The output stays the caller's. */
void ct_restarter_init(struct ct_restarter *restarter, struct ct_async_sink *output, uint64_t size);
void ct_restarter_free(struct ct_restarter *restarter);
