/*
 * CACTUS_TRACE_PRINT. Its queue gets only the messages to print, and none of the shared chunks, so
 * that a flood of spans cannot crowd the messages out.
 */
#pragma once

#include "runtime/dispatcher.h"

struct ct_printer {
    struct ct_chunk_sink input;
    struct ct_async_sink *output; /* NULL unless it is open */
    int32_t level;
};

/* Also adds it to the dispatcher. Close `output` if it is set, even after a failure. */
int ct_printer_open(struct ct_printer *printer, struct ct_dispatcher *dispatcher,
                    struct ct_error *error);
