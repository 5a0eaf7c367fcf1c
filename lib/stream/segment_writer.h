/* A window that begins and ends anywhere in a longer stream, and is complete all the same. */
#ifndef CT_STREAM_SEGMENT_WRITER_H
#define CT_STREAM_SEGMENT_WRITER_H

#include "stream/stream_state.h"

/* A zeroed struct with its sink set is ready. Each call gives 0, or the sink's failure. */
struct ct_sequel {
    struct ct_sink *sink;
    struct ct_scene scene; /* of the stream so far; it outlasts the window */
    struct ct_window window;
    bool open; /* the sink is owed a stop, even if its start failed */
    struct ct_batch batch;
};

/* Starts the window with the tracks and open spans of the scene. */
int ct_sequel_start(struct ct_sequel *sequel, const struct ct_window *window,
                    struct ct_error *error);

/* A straggler from before the window is moved to its start. */
int ct_sequel_write(struct ct_sequel *sequel, const struct ct_event *events, size_t count,
                    struct ct_error *error);

int ct_sequel_flush(struct ct_sequel *sequel, struct ct_error *error);

/* Cuts the open spans. Harmless if no window is open. */
int ct_sequel_stop(struct ct_sequel *sequel, uint64_t time, struct ct_error *error);

/* Closes the sink too. */
void ct_sequel_close(struct ct_sequel *sequel);

#endif
