/* The connection to a viewer: compressed frames go out, and queries come in. */
#ifndef CT_FORMATS_TRACY_VIEWER_H
#define CT_FORMATS_TRACY_VIEWER_H

#include <lz4.h>

#include "formats/tracy/capture.h"
#include "formats/tracy/listener.h"

#define CT_TRACY_QUERY_BYTES 13

struct ct_tracy_viewer {
    int fd;               /* -1 once it is lost, which any call may find; frames then go nowhere */
    bool send_now;        /* the frame in the making is to go out although it is not full */
    uint64_t timeout;     /* how long it may take nothing */
    uint64_t progress_at; /* when it last took something, or had nothing to take */
    uint64_t close_deadline; /* CT_NEVER until it has been told that the capture is over */
    struct ct_tracy_listener *listener;
    size_t received, answered; /* bytes of `queries` */
    size_t length, sent;       /* bytes of `packed` */
    char queries[256 * CT_TRACY_QUERY_BYTES];
    struct ct_tracy_capture capture;
    LZ4_stream_t lz4;
    char compressed[sizeof(uint32_t) + LZ4_COMPRESSBOUND(CT_TRACY_FRAME_MAX)];
};

static inline bool ct_tracy_viewer_is_closing(const struct ct_tracy_viewer *viewer)
{
    return viewer->close_deadline != CT_NEVER;
}

/* Welcomes a peer that awaits a verdict, if there is one. Then ct_tracy_viewer_close() is due. */
bool ct_tracy_viewer_admit(struct ct_tracy_viewer *viewer, struct ct_tracy_listener *listener,
                           const struct ct_tracy_options *options,
                           const struct ct_process *process);
void ct_tracy_viewer_close(struct ct_tracy_viewer *viewer);

/* Answers and sends what it can without waiting, and refuses other peers. */
void ct_tracy_viewer_serve(struct ct_tracy_viewer *viewer);
void ct_tracy_viewer_watch(const struct ct_tracy_viewer *viewer, struct ct_poll_set *interest);

/* Waits until all has been sent. */
void ct_tracy_viewer_flush(struct ct_tracy_viewer *viewer);

/* Ends the capture. The viewer leaves once it has all the names, or is dropped soon after. */
void ct_tracy_viewer_finish(struct ct_tracy_viewer *viewer, const char *reason);
void ct_tracy_viewer_await_close(struct ct_tracy_viewer *viewer);

#endif
