/*
 * What takes the drain's chunks. The drain thread makes every call, so none may fail or wait long.
 * As with stream/sink.h, each window is a start, any number of writes, and a stop.
 */
#pragma once

#include "chunk/chunk.h"

/* A point in the stream between two chunks, at which a window can be cut. */
struct ct_stream_point {
    const struct ct_stream_state *state; /* the tracks and open spans there */
    struct ct_window window;             /* of a window that would start there */
    uint64_t sequence;                   /* that of the chunk before */
    bool flush;     /* it follows a CT_PROGRESS, and what came before should be written out now */
    bool after_gap; /* chunks before it were lost, for lack of memory */
};

struct ct_chunk_sink;

struct ct_chunk_sink_calls {
    void (*start)(struct ct_chunk_sink *, const struct ct_stream_point *point);
    /* Optional. The chunks up to the point; take a reference to keep one. */
    void (*write)(struct ct_chunk_sink *, struct ct_chunk *const *chunks, size_t count,
                  const struct ct_stream_point *point);
    /* The spans that are open at the point are cut at `time`. */
    void (*stop)(struct ct_chunk_sink *, const struct ct_stream_point *point, uint64_t time);
    /*
     * Optional. Sees each event but begins and ends as it is packed, and so before its chunk.
     * Returns whether the present pass should end with a flush.
     */
    bool (*note)(struct ct_chunk_sink *, const struct ct_event *event);
};

/* The first member of each implementation. */
struct ct_chunk_sink {
    const struct ct_chunk_sink_calls *calls;
    struct ct_chunk_sink *next; /* for fanout.h */
};

static inline void ct_chunk_sink_start(struct ct_chunk_sink *sink,
                                       const struct ct_stream_point *point)
{
    sink->calls->start(sink, point);
}

static inline void ct_chunk_sink_write(struct ct_chunk_sink *sink, struct ct_chunk *const *chunks,
                                       size_t count, const struct ct_stream_point *point)
{
    if (sink->calls->write)
        sink->calls->write(sink, chunks, count, point);
}

static inline void ct_chunk_sink_stop(struct ct_chunk_sink *sink,
                                      const struct ct_stream_point *point, uint64_t time)
{
    sink->calls->stop(sink, point, time);
}
