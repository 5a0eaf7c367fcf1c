/*
 * Runs a sink on a thread of its own, behind a bounded queue. A slow or broken output then loses
 * only its own events, and a message says so.
 *
 * The drain thread calls its chunk sink, which queues references to the shared chunks. While the
 * queue is full, it queues what repacker.h makes of them instead.
 */
#pragma once

#include "async_sink/delivery.h"
#include "base/time.h"
#include "chunk/history.h"

/* How long a peer (a pipe's reader, a socket's other end) may keep a set-up call waiting. */
#define CT_PEER_TIMEOUT (1500 * CT_MS)

struct ct_async_sink_options {
    const char *name;     /* of the output, for messages; it is copied */
    size_t bytes;         /* the size of the queue */
    size_t chunk_bytes;   /* the usual limit of a chunk's size */
    struct ct_file *file; /* that the sink writes to, or NULL */
    enum ct_on_failure on_failure;
    bool quiet;        /* print no messages */
    bool takes_events; /* through ct_async_sink_put(), and no chunks */
    /*
     * For a live sink that is replayed the history. Returns a number that identifies the connected
     * viewer, or 0 if there is none. A window is for one viewer, and ends when that goes.
     */
    uint64_t (*viewer)(const struct ct_sink *sink);
    /*
     * Whether the drain may go on waiting for room. It is called repeatedly while the queue is
     * full and the sink is busy rather than stalled. If NULL, the drain never waits.
     */
    bool (*may_wait)(void *context);
    void *context;
};

struct ct_async_sink;

/* Starts the worker thread. Takes ownership of `sink`, even on failure. */
int ct_async_sink_new(struct ct_async_sink **result, struct ct_sink *sink,
                      const struct ct_async_sink_options *options, struct ct_error *error);

/* What the drain thread calls. The next three functions are for that thread too. */
struct ct_chunk_sink *ct_async_sink_input(struct ct_async_sink *async);

/* In place of a start: starts the window with the history's past, for that viewer or for 0. */
void ct_async_sink_replay(struct ct_async_sink *async, const struct ct_history *history,
                          const struct ct_stream_point *point, uint64_t viewer);

/* With `takes_events`, in place of writing chunks. A CT_PROGRESS only flushes the others. */
void ct_async_sink_put(struct ct_async_sink *async, const struct ct_event *event);

struct ct_async_sink_status {
    uint64_t window_bytes; /* of the chunks that have been queued in this window, but idle ones */
    size_t past_bytes;     /* of the history's chunks that are still queued */
    uint64_t viewer;
    bool has_failed; /* the present window gets no further */
};

struct ct_async_sink_status ct_async_sink_status(struct ct_async_sink *async);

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
