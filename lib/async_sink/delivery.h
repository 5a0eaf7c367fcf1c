/*
 * Makes an output's calls to its sink, on the output's thread. It decodes the chunks unless the
 * sink takes them as they are, and deals with the sink's failures.
 */
#pragma once

#include "async_sink/chunk_queue.h"
#include "base/file.h"
#include "chunk/decoder.h"

/* A sink that fails is stopped, and gets nothing until the next window. Beyond that: */
enum ct_on_failure {
    CT_FAILURE_STOPS,     /* the output counts as failed */
    CT_FAILURE_RETRIES,   /* likewise, and the next file says how much was lost meanwhile */
    CT_FAILURE_CONTINUES, /* the output goes on, since each window is an incident of its own */
};

/* Set the first four fields, zero the rest, and call ct_delivery_init(). */
struct ct_delivery {
    struct ct_sink *sink;
    struct ct_file *file; /* that the sink writes to, or NULL */
    enum ct_on_failure on_failure;
    bool quiet;

    bool open;   /* the sink is inside a window */
    bool dirty;  /* it has had events since the last flush */
    int failure; /* of the latest window, with its cause in `error` */
    struct ct_error error;
    /* The rest is private. */
    struct ct_decoder *decoder;
    struct ct_buffer chunk;
    unsigned file_number;
    struct ct_loss unflushed, in_file; /* the content that a failure, or a deletion, would lose */
    struct ct_loss lost;               /* to failures, and not yet recorded in a window */
    bool is_retrying;                  /* no window has begun since the last failure */
};

/* Makes room for chunks of that size. False if memory is short. */
bool ct_delivery_init(struct ct_delivery *delivery, size_t chunk_bytes);
void ct_delivery_close(struct ct_delivery *delivery); /* closes the sink */

/* Each does nothing that the state of the window does not allow. */
void ct_delivery_start(struct ct_delivery *delivery, const struct ct_window_start *start);
void ct_delivery_write(struct ct_delivery *delivery, const struct ct_chunk *chunk);
void ct_delivery_flush(struct ct_delivery *delivery);
void ct_delivery_cut_short(struct ct_delivery *delivery); /* before a stop that loses the rest */
void ct_delivery_stop(struct ct_delivery *delivery, uint64_t time);
