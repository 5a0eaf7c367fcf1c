/*
 * Runs a sink on a thread of its own, behind a bounded queue. A slow or broken output then loses
 * only its own events, and a message says so.
 *
 * One thread, the producer (usually the drain), calls the input sink. Those calls copy events into
 * the queue and never fail; a flush only wakes the worker thread. While the queue is full,
 * drop_filter.h decides what is left out.
 */
#pragma once

#include "base/time.h"
#include "stream/sink.h"

/* How long a peer (a pipe's reader, a socket's other end) may keep a set-up call waiting. */
#define CT_PEER_TIMEOUT (1500 * CT_MS)

struct ct_async_sink_options {
    const char *name; /* of the output, for messages; it is copied */
    size_t bytes;     /* the size of the queue */
    bool quiet;       /* print no messages */
    /*
     * Whether the producer may go on waiting for room. It is called repeatedly while the queue is
     * full and the sink is busy rather than stalled. If NULL, the producer never waits.
     */
    bool (*may_wait)(void *context);
    void *context;
};

struct ct_async_sink;

/* Starts the worker thread. Takes ownership of `sink`, even on failure. */
int ct_async_sink_new(struct ct_async_sink **result, struct ct_sink *sink,
                      const struct ct_async_sink_options *options, struct ct_error *error);

/* The sink that the producer calls. Close it with ct_async_sink_close(), not ct_sink_close(). */
struct ct_sink *ct_async_sink_input(struct ct_async_sink *async);

/*
 * Waits until everything queued has been written and flushed. Any thread may call it. Returns the
 * sink's failure in the latest window, if any; or -ETIMEDOUT if the sink hangs, or has spent
 * `timeout` ns waiting for its peer.
 */
int ct_async_sink_wait(struct ct_async_sink *async, uint64_t timeout, struct ct_error *error);

/* Tells the worker to finish, without waiting, so that several outputs can close in parallel. */
void ct_async_sink_begin_closing(struct ct_async_sink *async);

/*
 * Waits for the worker to finish, and frees the async sink and its sink. Returns false if the
 * worker makes no progress for 10 s, as when it hangs in the kernel. It is then left running, and
 * whatever the sink uses must not be freed.
 */
bool ct_async_sink_close(struct ct_async_sink *async);
