/* The worker thread of an async sink: it takes blocks from the queue, and calls the real sink. */
#pragma once

#include "async_sink/event_queue.h"

struct ct_worker {
    struct ct_sink *sink;
    bool quiet;
    struct ct_thread thread;
    int wake_fd;

    /* Only the worker thread uses these. */
    bool open;   /* the sink is inside a window */
    bool behind; /* from the sink's latest serve(); see struct ct_poll_set */
    bool dirty;  /* the sink has had events since the last flush */
    uint64_t flush_at;
    uint64_t serve_at;
    struct ct_error sink_error;

    pthread_mutex_t mutex;  /* guards the rest */
    pthread_cond_t changed; /* broadcast after each block, flush or sleep */
    struct ct_event_queue queue;
    bool asleep;
    bool has_timer; /* it will wake by itself within a flush period */
    bool closing;
    uint64_t flushes_wanted; /* counts calls of ct_async_sink_wait() */
    uint64_t flushes_done;
    uint64_t flush_after; /* the wanted flush is due once this many blocks are finished */
    int failure;          /* of the sink, in the latest window */
    struct ct_error error;
};

/*
 * The thread's function; `argument` is the worker. Once `closing` is set and the queue is empty, it
 * stops and closes the sink, and returns.
 */
void ct_worker_run(void *argument);

/* Wakes the worker if it is asleep. The caller holds the mutex. */
void ct_worker_wake(struct ct_worker *worker);
