/* The thread that feeds one sink from a queue. The private half of a async. */
#ifndef CT_ASYNC_SINK_WORKER_H
#define CT_ASYNC_SINK_WORKER_H

#include "async_sink/event_queue.h"

struct ct_worker {
    struct ct_sink *sink;
    bool quiet;
    struct ct_thread thread;
    int wake_fd;

    pthread_mutex_t mutex;  /* for all below */
    pthread_cond_t changed; /* after each block and each flush */
    struct ct_event_queue queue;
    bool asleep;
    bool has_timer; /* it will wake within a flush period by itself */
    bool closing;
    uint64_t flushes_wanted;
    uint64_t flushes_done;
    uint64_t flush_after; /* this many blocks */
    int failure;          /* in the present or the last window */
    struct ct_error error;
};

/* The thread's body, given the worker. It closes the sink once `closing` is set and the queue is
 * empty. */
void ct_worker_run(void *argument);

/* With the mutex info_pending. */
void ct_worker_wake(struct ct_worker *worker);

#endif
