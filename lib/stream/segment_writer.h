/*
 * Writes a segment of a longer stream to a sink as a complete window. Spans that are open where the
 * segment starts get cut begins, and those open where it stops get cut ends. Rotation and the
 * flight recorder write each file as one segment.
 */
#pragma once

#include "stream/stream_state.h"

/* A zeroed struct with `sink` set is ready. Each call returns 0, or the window's first failure. */
struct ct_segment_writer {
    struct ct_sink *sink;
    struct ct_stream_state state; /* of the stream so far; kept from one segment to the next */
    struct ct_window window;
    bool open; /* the sink needs a stop, even if its start failed */
    struct ct_batch batch;
};

/* Starts the window, with the stream's live tracks and open spans. */
int ct_segment_writer_start(struct ct_segment_writer *writer, const struct ct_window *window,
                            struct ct_error *error);

/* An event from before the window's start is moved to that start. */
int ct_segment_writer_write(struct ct_segment_writer *writer, const struct ct_event *events,
                            size_t count, struct ct_error *error);

int ct_segment_writer_flush(struct ct_segment_writer *writer, struct ct_error *error);

/*
 * Cuts the open spans and stops the sink, if a window is open. After an earlier failure, it returns
 * only the result of the sink's stop.
 */
int ct_segment_writer_stop(struct ct_segment_writer *writer, uint64_t time, struct ct_error *error);

/* Closes the sink too. */
void ct_segment_writer_close(struct ct_segment_writer *writer);
