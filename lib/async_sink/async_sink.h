/*
 * Gives a sink a thread and a bounded queue of its own, so that a slow or broken one loses only its
 * own data, and says so. The async's own calls never fail, and its flush only wakes the thread.
 */
#ifndef CT_ASYNC_SINK_ASYNC_SINK_H
#define CT_ASYNC_SINK_ASYNC_SINK_H

#include "base/time.h"
#include "stream/sink.h"

/* How long a peer may keep a set-up call waiting. */
#define CT_PEER_TIMEOUT (1500 * CT_MS)

struct ct_async_sink_options {
    const char *name; /* in messages; copied */
    size_t bytes;
    bool quiet; /* no messages */
    /* Asked while the queue is full and the sink is busy rather than stalled. NULL: never wait. */
    bool (*may_wait)(void *context);
    void *context;
};

struct ct_async_sink;

/* Owns `sink` from here on, even if it fails. */
int ct_async_sink_new(struct ct_async_sink **result, struct ct_sink *sink,
                      const struct ct_async_sink_options *options, struct ct_error *error);

/* Where the events go in. End it with ct_async_sink_close(), not ct_sink_close(). */
struct ct_sink *ct_async_sink_input(struct ct_async_sink *async);

/*
 * From any thread: waits until all that is queued has been written and flushed. Gives the sink's
 * failure in the latest window, or -ETIMEDOUT once it has waited `timeout` for its peer.
 */
int ct_async_sink_wait(struct ct_async_sink *async, uint64_t timeout, struct ct_error *error);

/* From any thread. */
bool ct_async_sink_has_failed(struct ct_async_sink *async);

/* Lets it finish in the background, so that several relays can close at once. */
void ct_async_sink_begin_closing(struct ct_async_sink *async);

/*
 * Waits for as long as the sink gets on, within a bound, and frees both. False if the thread hangs
 * in the kernel; it is then left behind, and whatever the sink uses must not be freed.
 */
bool ct_async_sink_close(struct ct_async_sink *async);

#endif
