/* A window that begins and ends anywhere in a longer stream, and is complete all the same. */
#ifndef CT_STREAM_SEGMENT_WRITER_H
#define CT_STREAM_SEGMENT_WRITER_H

#include "stream/stream_state.h"

/* A zeroed struct with its sink set is ready. Each call gives 0, or the sink's failure. */
struct ct_segment_writer {
    struct ct_sink *sink;
    struct ct_stream_state scene; /* of the stream so far; it outlasts the window */
    struct ct_window window;
    bool open; /* the sink is owed a stop, even if its start failed */
    struct ct_batch batch;
};

/* Starts the window with the tracks and open spans of the scene. */
int ct_segment_writer_start(struct ct_segment_writer *writer, const struct ct_window *window,
                            struct ct_error *error);

/* A straggler from before the window is moved to its start. */
int ct_segment_writer_write(struct ct_segment_writer *writer, const struct ct_event *events,
                            size_t count, struct ct_error *error);

int ct_segment_writer_flush(struct ct_segment_writer *writer, struct ct_error *error);

/* Cuts the open spans. Harmless if no window is open. */
int ct_segment_writer_stop(struct ct_segment_writer *writer, uint64_t time, struct ct_error *error);

/* Closes the sink too. */
void ct_segment_writer_close(struct ct_segment_writer *writer);

#endif
