/*
 * The connection to a viewer: sends it compressed frames, and reads its queries. Here a frame is a
 * block of the protocol's items, and has nothing to do with frame marks.
 */
#pragma once

#include <lz4.h>

#include "formats/tracy/capture.h"
#include "formats/tracy/listener.h"

#define CT_TRACY_QUERY_BYTES 13

struct ct_tracy_viewer {
    int fd;                  /* any call may lose it and set -1; frames are then discarded */
    bool send_now;           /* send the current frame although it is not full */
    uint64_t timeout;        /* how long the viewer may go without reading */
    uint64_t progress_at;    /* when it last read, or was given a new frame */
    uint64_t close_deadline; /* CT_NEVER until it has been told that the capture is over */
    struct ct_tracy_listener *listener;
    size_t received, answered; /* bytes of `queries` */
    size_t length, sent;       /* bytes of `compressed` */
    char queries[256 * CT_TRACY_QUERY_BYTES];
    struct ct_tracy_capture capture;
    LZ4_stream_t lz4;
    char compressed[sizeof(uint32_t) + LZ4_COMPRESSBOUND(CT_TRACY_FRAME_MAX)];
};

static inline bool ct_tracy_viewer_is_closing(const struct ct_tracy_viewer *viewer)
{
    return viewer->close_deadline != CT_NEVER;
}

/* Admits a waiting peer, if there is one. After true, call ct_tracy_viewer_close() in the end. */
bool ct_tracy_viewer_admit(struct ct_tracy_viewer *viewer, struct ct_tracy_listener *listener,
                           const struct ct_tracy_options *options,
                           const struct ct_process *process);
void ct_tracy_viewer_close(struct ct_tracy_viewer *viewer);

/* Answers and sends what it can without waiting, and refuses other peers. */
void ct_tracy_viewer_serve(struct ct_tracy_viewer *viewer);
void ct_tracy_viewer_watch(const struct ct_tracy_viewer *viewer, struct ct_poll_set *interest);

/* Waits until all has been sent. */
void ct_tracy_viewer_flush(struct ct_tracy_viewer *viewer);

/*
 * Ends the capture. The viewer disconnects once its queries are answered, or is dropped at a
 * timeout. The second call waits for either.
 */
void ct_tracy_viewer_finish(struct ct_tracy_viewer *viewer, const char *reason);
void ct_tracy_viewer_await_close(struct ct_tracy_viewer *viewer);
