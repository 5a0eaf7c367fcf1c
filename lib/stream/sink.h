/*
 * The sink interface. A sink is an output format, or a stage in front of another sink, which it
 * then owns.
 *
 * A window is the events from one start to its stop, such as one file's. It is complete in itself,
 * and declares its tracks anew. One thread at a time calls a sink: for each window start, any
 * number of writes and flushes, and stop; and finally close.
 *
 * Calls return 0, or a negative errno with the cause in `error`. After a failure, even of start,
 * the sink's next call is stop, in which it saves what it can; another window may follow. If the
 * caller itself has failed, a stop may come with spans still open. If a file `is_cut_short` at its
 * stop, its sink ends it with a gap (gap.h).
 *
 * In the library every output has a thread of its own (async_sink.h), so a sink may wait for a slow
 * peer, as long as it does so in ct_wait(). It allocates with ct_alloc(), though not in the steady
 * state, and passes its descriptors through ct_fd_register().
 */
#pragma once

#include "base/thread.h"
#include "stream/event.h"

struct ct_window {
    uint64_t time;             /* no event is earlier */
    struct ct_process process; /* the traced process; with several, the one that merges them */
};

/* The descriptors and the deadline for which a sink wants its serve() called. */
struct ct_poll_set {
    struct pollfd fds[CT_WAIT_MAX];
    size_t count;
    uint64_t deadline;
};

struct ct_chunk;
struct ct_sink;

struct ct_sink_calls {
    int (*start)(struct ct_sink *, const struct ct_window *window, struct ct_error *error);
    int (*write)(struct ct_sink *, const struct ct_event *events, size_t count,
                 struct ct_error *error);
    /* Optional, like stop. Writes out whatever is buffered; about every 60 ms while events come. */
    int (*flush)(struct ct_sink *, struct ct_error *error);
    int (*stop)(struct ct_sink *, uint64_t time, struct ct_error *error);
    /*
     * Optional, for a sink with peers or timers. Does whatever it can without blocking, and adds to
     * `interest`, which comes empty and with no deadline. It is called between the other calls,
     * inside and outside windows, and when one of those descriptors is ready or the deadline
     * passes.
     */
    void (*serve)(struct ct_sink *, struct ct_poll_set *interest);
    /* Disconnects any peers, and frees the sink. */
    void (*close)(struct ct_sink *);
    /* Optional. The library then passes chunks as they are, and does not decode them for write. */
    int (*write_chunk)(struct ct_sink *, const struct ct_chunk *chunk, struct ct_error *error);
    /* Along with that: makes room for a chunk of this size now. False if memory is short. */
    bool (*reserve_chunk)(struct ct_sink *, size_t bytes);
};

/* The first member of each implementation. */
struct ct_sink {
    const struct ct_sink_calls *calls;
};

static inline int ct_sink_start(struct ct_sink *sink, const struct ct_window *window,
                                struct ct_error *error)
{
    return sink->calls->start(sink, window, error);
}

static inline int ct_sink_write(struct ct_sink *sink, const struct ct_event *events, size_t count,
                                struct ct_error *error)
{
    return sink->calls->write(sink, events, count, error);
}

static inline int ct_sink_flush(struct ct_sink *sink, struct ct_error *error)
{
    return sink->calls->flush ? sink->calls->flush(sink, error) : 0;
}

static inline int ct_sink_stop(struct ct_sink *sink, uint64_t time, struct ct_error *error)
{
    return sink->calls->stop ? sink->calls->stop(sink, time, error) : 0;
}

static inline void ct_sink_serve(struct ct_sink *sink, struct ct_poll_set *interest)
{
    if (sink->calls->serve)
        sink->calls->serve(sink, interest);
}

static inline void ct_sink_close(struct ct_sink *sink)
{
    if (sink)
        sink->calls->close(sink);
}
