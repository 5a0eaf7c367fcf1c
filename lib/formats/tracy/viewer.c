#include "formats/tracy/viewer.h"

#include "base/descriptor.h"

#define DEFAULT_TIMEOUT (60 * CT_SECOND)
#define CLOSING_TIMEOUT (5 * CT_SECOND)

static void drop(struct ct_tracy_viewer *viewer, const char *warning)
{
    if (warning && viewer->fd >= 0)
        ct_tracy_warn(viewer->listener, warning);
    ct_fd_close(&viewer->fd);
}

static bool is_sending(const struct ct_tracy_viewer *viewer)
{
    return viewer->sent < viewer->length;
}

/* Sends what the socket takes without blocking. False if some is left, or the viewer is lost. */
static bool send_compressed(struct ct_tracy_viewer *viewer)
{
    while (viewer->fd >= 0 && is_sending(viewer)) {
        ssize_t sent = send(viewer->fd, viewer->compressed + viewer->sent,
                            viewer->length - viewer->sent, MSG_NOSIGNAL);

        if (sent < 0 && errno == EAGAIN)
            return false;
        if (sent < 0)
            drop(viewer, NULL);
        else
            viewer->sent += (size_t)sent;
        viewer->progress_at = ct_now();
    }
    return viewer->fd >= 0;
}

/* Each frame is an independent LZ4 block, so no earlier one has to be kept. */
static void compress_frame(struct ct_tracy_viewer *viewer)
{
    struct ct_tracy_wire *wire = &viewer->capture.zones.wire;
    char *block = viewer->compressed + sizeof(uint32_t);
    int size =
        LZ4_compress_fast_extState(&viewer->lz4, wire->frame, block, (int)(wire->end - wire->frame),
                                   (int)(sizeof viewer->compressed - sizeof(uint32_t)), 1);

    CT_TRACY_PUT(viewer->compressed, uint32_t, size);
    viewer->length = sizeof(uint32_t) + (size_t)size;
    viewer->sent = 0;
    viewer->progress_at = ct_now();
    wire->end = wire->frame;
}

static void send_frame(struct ct_tracy_viewer *viewer)
{
    struct ct_tracy_wire *wire = &viewer->capture.zones.wire;

    if (!send_compressed(viewer) || !(viewer->send_now || ct_tracy_is_full(wire)))
        return;
    viewer->send_now = false;
    if (wire->end > wire->frame) {
        compress_frame(viewer);
        send_compressed(viewer);
    }
}

static bool next_query(struct ct_tracy_viewer *viewer, struct ct_tracy_query *query)
{
    while (viewer->received - viewer->answered < CT_TRACY_QUERY_BYTES) {
        viewer->received -= viewer->answered;
        memmove(viewer->queries, viewer->queries + viewer->answered, viewer->received);
        viewer->answered = 0;

        ssize_t got = recv(viewer->fd, viewer->queries + viewer->received,
                           sizeof viewer->queries - viewer->received, 0);

        if (got == 0 || (got < 0 && errno != EAGAIN))
            drop(viewer, NULL);
        if (got <= 0)
            return false;
        viewer->received += (size_t)got;
    }
    query->kind = (uint8_t)viewer->queries[viewer->answered];
    memcpy(&query->key, viewer->queries + viewer->answered + 1, sizeof query->key);
    viewer->answered += CT_TRACY_QUERY_BYTES;
    return true;
}

static void answer(struct ct_tracy_viewer *viewer, struct ct_tracy_query query)
{
    struct ct_tracy_zones *zones = &viewer->capture.zones;

    viewer->send_now = true;
    if (query.kind == CT_TRACY_ASK_TERMINATE || query.kind == CT_TRACY_ASK_DISCONNECT)
        drop(viewer, NULL);
    else if (!ct_tracy_keys_answer(&zones->keys, &zones->rows, &zones->wire, query))
        drop(viewer, "dropped a peer on the Tracy port that asked what no viewer asks");
}

static uint64_t deadline_of(const struct ct_tracy_viewer *viewer)
{
    if (!is_sending(viewer) && !ct_tracy_viewer_is_closing(viewer))
        return CT_NEVER;
    return CT_MIN(viewer->progress_at + viewer->timeout, viewer->close_deadline);
}

/* Answers queries and sends frames as far as it can without blocking, and checks the timeout. */
static void exchange(struct ct_tracy_viewer *viewer)
{
    struct ct_tracy_wire *wire = &viewer->capture.zones.wire;
    struct ct_tracy_query query;

    while (viewer->fd >= 0) {
        if (ct_tracy_is_full(wire))
            send_frame(viewer);
        if (ct_tracy_is_full(wire) || viewer->fd < 0 || !next_query(viewer, &query))
            break;
        answer(viewer, query);
    }
    if (!ct_tracy_is_full(wire))
        send_frame(viewer);
    if (ct_now() >= deadline_of(viewer))
        drop(viewer, "dropped a Tracy viewer that had stopped reading");
}

void ct_tracy_viewer_serve(struct ct_tracy_viewer *viewer)
{
    /*
     * Accept first, then read: if the viewer has reconnected, its old socket is then seen to be
     * closed, and the new one is not refused as a second viewer.
     */
    ct_tracy_listener_poll(viewer->listener);
    exchange(viewer);
    if (viewer->fd >= 0)
        ct_tracy_listener_refuse(viewer->listener);
}

void ct_tracy_viewer_watch(const struct ct_tracy_viewer *viewer, struct ct_poll_set *interest)
{
    bool can_answer = !ct_tracy_is_full(&viewer->capture.zones.wire);

    interest->fds[interest->count++] = (struct pollfd){
        .fd = viewer->fd,
        .events = (short)((can_answer ? POLLIN : 0) | (is_sending(viewer) ? POLLOUT : 0)),
    };
    interest->deadline = CT_MIN(interest->deadline, deadline_of(viewer));
}

static void wait_and_serve(struct ct_tracy_viewer *viewer)
{
    struct ct_poll_set interest = {.deadline = CT_NEVER};

    ct_tracy_viewer_watch(viewer, &interest);
    ct_tracy_listener_watch(viewer->listener, &interest);

    int code = ct_wait(interest.fds, interest.count, interest.deadline);

    /* Only the command's threads receive signals, and there a signal means stop soon. */
    if (code == -EINTR)
        viewer->timeout = CT_MIN(viewer->timeout, CLOSING_TIMEOUT);
    ct_tracy_viewer_serve(viewer);
    if (code < 0 && code != -EINTR)
        drop(viewer, "gave up waiting for the Tracy viewer; it may lack the end of the trace");
}

/* The wire's callback: blocks until the full frame has been compressed, or the viewer is lost. */
static void make_room(struct ct_tracy_wire *wire)
{
    struct ct_tracy_viewer *viewer = CT_CONTAINER(wire, struct ct_tracy_viewer, capture.zones.wire);

    exchange(viewer);
    while (viewer->fd >= 0 && ct_tracy_is_full(wire))
        wait_and_serve(viewer);
    if (viewer->fd < 0)
        wire->end = wire->frame;
}

bool ct_tracy_viewer_admit(struct ct_tracy_viewer *viewer, struct ct_tracy_listener *listener,
                           const struct ct_tracy_options *options, const struct ct_process *process)
{
    struct ct_tracy_wire *wire = &viewer->capture.zones.wire;
    struct ct_tracy_protocol protocol;
    int fd = ct_tracy_listener_admit(listener, &protocol);

    if (fd < 0)
        return false;
    memset(viewer, 0, offsetof(struct ct_tracy_viewer, queries));
    viewer->fd = fd;
    viewer->listener = listener;
    viewer->close_deadline = CT_NEVER;
    viewer->timeout = options->timeout ? options->timeout : DEFAULT_TIMEOUT;
    viewer->progress_at = ct_now();
    ct_tracy_capture_init(&viewer->capture, options);
    wire->end = wire->frame;
    wire->protocol = protocol;
    wire->make_room = make_room;
    viewer->length =
        (size_t)(ct_tracy_put_welcome(viewer->compressed, &protocol, process) - viewer->compressed);
    send_compressed(viewer);
    return true;
}

void ct_tracy_viewer_close(struct ct_tracy_viewer *viewer)
{
    drop(viewer, NULL);
    ct_tracy_capture_free(&viewer->capture);
}

void ct_tracy_viewer_flush(struct ct_tracy_viewer *viewer)
{
    viewer->send_now = true;
    exchange(viewer);
    while (viewer->fd >= 0 && is_sending(viewer))
        wait_and_serve(viewer);
}

void ct_tracy_viewer_finish(struct ct_tracy_viewer *viewer, const char *reason)
{
    if (ct_tracy_viewer_is_closing(viewer))
        return;
    viewer->timeout = CT_MIN(viewer->timeout, CLOSING_TIMEOUT);
    ct_tracy_capture_finish(&viewer->capture, reason);
    viewer->close_deadline = ct_now() + DEFAULT_TIMEOUT;
    viewer->send_now = true;
    exchange(viewer);
}

void ct_tracy_viewer_await_close(struct ct_tracy_viewer *viewer)
{
    while (viewer->fd >= 0)
        wait_and_serve(viewer);
}
