/* The thread of an async sink: it delivers the queue's items to the real sink. */
#pragma once

#include "async_sink/delivery.h"

struct ct_worker {
    struct ct_thread thread;
    int wake_fd;
    uint64_t (*viewer_of)(const struct ct_sink *sink); /* see ct_async_sink_options; or NULL */

    /* Only the worker thread uses these. */
    struct ct_delivery delivery;
    uint64_t window_viewer; /* the viewer that the present window is for */
    uint64_t flush_at;
    uint64_t serve_at;

    pthread_mutex_t mutex;  /* guards the rest */
    pthread_cond_t changed; /* broadcast after each item, flush or sleep */
    struct ct_chunk_queue queue;
    bool asleep;
    bool closing;
    uint64_t flushes_wanted; /* counts calls of ct_async_sink_wait() */
    uint64_t flushes_done;
    uint64_t flush_after; /* the wanted flush is due once this many items are finished */
    /* Copies for other threads, as of the last item, flush or sleep. */
    uint64_t viewer;
    int failure;
    struct ct_error error;
};

/*
 * The thread's function; `argument` is the worker. Once `closing` is set and the queue is empty, it
 * stops and closes the sink, and returns.
 */
void ct_worker_run(void *argument);

/* Wakes the worker if it is asleep. The caller holds the mutex. */
void ct_worker_wake(struct ct_worker *worker);
