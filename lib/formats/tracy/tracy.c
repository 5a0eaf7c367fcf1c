#include "formats/tracy/tracy.h"

#include "base/alloc.h"
#include "formats/tracy/announcer.h"
#include "formats/tracy/viewer.h"
#include "stream/process.h"
#include "stream/stream_state.h"

/*
 * Time zero is this long before a viewer's first event, since other threads' may be older. It is
 * long enough for the viewer to start scrolling at once.
 */
#define ZERO_MARGIN (CT_TRACY_SCROLL_TICKS + CT_MS)

/* If no event comes for this long, a new viewer is shown the open spans all the same. */
#define IDLE_TIME (100 * CT_MS)

/* If no window starts for this long, it is told that tracing is off. */
#define OFF_TIME (300 * CT_MS)

/* Events go to the capture and then to `state`, this many at a time so that they stay in cache. */
#define STRIDE 256

#define TICK_LIMIT_TEXT "cactus_trace: Tracy's timeline ends after 39 hours; connect again to go on"

struct tracy {
    struct ct_sink sink;
    struct ct_sink replay; /* passes the events that describe `state` to a new viewer */
    struct ct_tracy_options options;
    struct ct_process process;
    struct ct_tracy_listener listener;
    struct ct_tracy_announcer announcer;
    struct ct_stream_state state; /* kept up to date even with no viewer */
    bool in_window;
    uint64_t window_time;
    uint64_t stream_time; /* of the last event, which need not be near the present */
    uint64_t written_at;  /* the clock's time when that event was written */
    uint64_t connections;
    uint64_t admitted_at;
    bool said_off;  /* to this viewer */
    bool connected; /* `viewer` is in use, though its socket may have been lost */
    struct ct_tracy_viewer viewer;
    struct ct_batch batch;
};

static struct tracy *tracy_of(const struct ct_sink *sink)
{
    return CT_CONTAINER(sink, struct tracy, sink);
}

static bool has_viewer(const struct tracy *tracy)
{
    return tracy->connected && tracy->viewer.fd >= 0 && !ct_tracy_viewer_is_closing(&tracy->viewer);
}

static bool is_capturing(const struct tracy *tracy)
{
    return has_viewer(tracy) && tracy->viewer.capture.begun;
}

static bool must_begin_capture(const struct tracy *tracy)
{
    return has_viewer(tracy) && !tracy->viewer.capture.begun && tracy->in_window;
}

static bool must_say_off(const struct tracy *tracy)
{
    return has_viewer(tracy) && !tracy->viewer.capture.begun && !tracy->in_window &&
           !tracy->said_off;
}

static void show(struct tracy *tracy, const struct ct_event *events, size_t count)
{
    if (!is_capturing(tracy) || ct_tracy_capture_write(&tracy->viewer.capture, events, count))
        return;
    ct_message("ended a Tracy capture, whose timeline holds 39 hours; connect again to go on");
    ct_tracy_viewer_finish(&tracy->viewer, TICK_LIMIT_TEXT);
}

static int replay_write(struct ct_sink *sink, const struct ct_event *events, size_t count,
                        struct ct_error *error)
{
    (void)error;
    show(CT_CONTAINER(sink, struct tracy, replay), events, count);
    return 0;
}

/* Fixes the viewer's time zero, and sends it the live tracks and open spans. */
static void begin_capture(struct tracy *tracy, uint64_t time)
{
    uint64_t zero = CT_MAX(tracy->window_time, time > ZERO_MARGIN ? time - ZERO_MARGIN : 0);

    ct_tracy_capture_begin(&tracy->viewer.capture, zero);
    ct_batch_init(&tracy->batch, &tracy->replay);
    ct_stream_state_resume(&tracy->state, zero, &tracy->batch);
    ct_batch_send(&tracy->batch, NULL);
    ct_tracy_capture_note_connection(&tracy->viewer.capture, time);
    tracy->viewer.send_now = true;
}

static int tracy_start(struct ct_sink *sink, const struct ct_window *window, struct ct_error *error)
{
    struct tracy *tracy = tracy_of(sink);

    (void)error;
    ct_stream_state_clear(&tracy->state);
    tracy->in_window = true;
    tracy->window_time = tracy->stream_time = window->time;
    tracy->written_at = ct_now();
    if (must_begin_capture(tracy))
        begin_capture(tracy, window->time);
    return 0;
}

static int tracy_write(struct ct_sink *sink, const struct ct_event *events, size_t count,
                       struct ct_error *error)
{
    struct tracy *tracy = tracy_of(sink);

    (void)error;
    if (count == 0)
        return 0;
    if (must_begin_capture(tracy))
        begin_capture(tracy, events[0].time);
    for (size_t at = 0; at < count; at += STRIDE) {
        show(tracy, events + at, CT_MIN(STRIDE, count - at));
        ct_stream_state_apply_all(&tracy->state, events + at, CT_MIN(STRIDE, count - at));
    }
    tracy->stream_time = CT_MAX(tracy->stream_time, events[count - 1].time);
    tracy->written_at = ct_now();
    return 0;
}

static void complete_capture(struct tracy *tracy)
{
    ct_tracy_viewer_finish(&tracy->viewer, NULL);
    ct_tracy_viewer_await_close(&tracy->viewer);
}

static int tracy_flush(struct ct_sink *sink, struct ct_error *error)
{
    struct tracy *tracy = tracy_of(sink);

    (void)error;
    if (is_capturing(tracy)) {
        ct_tracy_capture_report_loss(&tracy->viewer.capture);
        ct_tracy_capture_set_view(&tracy->viewer.capture);
        ct_tracy_viewer_flush(&tracy->viewer);
    }
    return 0;
}

static int tracy_stop(struct ct_sink *sink, uint64_t time, struct ct_error *error)
{
    struct tracy *tracy = tracy_of(sink);

    (void)error;
    tracy->in_window = false;
    if (is_capturing(tracy) && tracy->viewer.capture.has_crash && tracy->options.dies_at_crash) {
        /* The viewer has yet to ask for the names of the last events, and no close will follow. */
        complete_capture(tracy);
    } else if (is_capturing(tracy)) {
        ct_tracy_capture_pause(&tracy->viewer.capture, time);
        tracy->viewer.send_now = true;
        ct_tracy_viewer_serve(&tracy->viewer);
    }
    return 0;
}

static void close_if_lost(struct tracy *tracy)
{
    if (tracy->connected && tracy->viewer.fd < 0) {
        ct_tracy_viewer_close(&tracy->viewer);
        tracy->connected = false;
    }
}

static void admit(struct tracy *tracy)
{
    ct_tracy_listener_poll(&tracy->listener);
    if (!ct_tracy_viewer_admit(&tracy->viewer, &tracy->listener, &tracy->options, &tracy->process))
        return;
    tracy->connected = true;
    tracy->said_off = false;
    tracy->connections++;
    tracy->admitted_at = ct_now();
    close_if_lost(tracy);
}

/* So that a viewer is not left blank by a program that is stuck, or has tracing off. */
static void show_idle_program(struct tracy *tracy)
{
    if (must_begin_capture(tracy) && ct_now() >= tracy->admitted_at + IDLE_TIME) {
        begin_capture(tracy, tracy->stream_time + (ct_now() - tracy->written_at));
        ct_tracy_capture_set_view(&tracy->viewer.capture);
    } else if (must_say_off(tracy) && ct_now() >= tracy->admitted_at + OFF_TIME) {
        ct_tracy_capture_show_tracing_off(&tracy->viewer.capture);
        tracy->said_off = tracy->viewer.send_now = true;
    }
}

static void tracy_serve(struct ct_sink *sink, struct ct_poll_set *interest)
{
    struct tracy *tracy = tracy_of(sink);

    show_idle_program(tracy);
    if (tracy->connected)
        ct_tracy_viewer_serve(&tracy->viewer);
    close_if_lost(tracy);
    if (!tracy->connected)
        admit(tracy);
    if (tracy->connected)
        ct_tracy_viewer_watch(&tracy->viewer, interest);
    if (must_begin_capture(tracy))
        interest->deadline = CT_MIN(interest->deadline, tracy->admitted_at + IDLE_TIME);
    if (must_say_off(tracy))
        interest->deadline = CT_MIN(interest->deadline, tracy->admitted_at + OFF_TIME);
    ct_tracy_listener_watch(&tracy->listener, interest);
    ct_tracy_announce(&tracy->announcer, !tracy->connected, interest);
}

static void tracy_close(struct ct_sink *sink)
{
    struct tracy *tracy = tracy_of(sink);

    ct_tracy_announcer_close(&tracy->announcer);
    if (tracy->connected) {
        complete_capture(tracy);
        ct_tracy_viewer_close(&tracy->viewer);
    }
    ct_tracy_listener_close(&tracy->listener);
    ct_stream_state_free(&tracy->state);
    ct_free(tracy);
}

int ct_tracy_sink(struct ct_sink **sink, const struct ct_tracy_options *options,
                  struct ct_error *error)
{
    static const struct ct_sink_calls calls = {
        .start = tracy_start,
        .write = tracy_write,
        .flush = tracy_flush,
        .stop = tracy_stop,
        .serve = tracy_serve,
        .close = tracy_close,
    };
    static const struct ct_sink_calls replay_calls = {.write = replay_write};
    struct tracy *tracy = ct_alloc(sizeof *tracy);

    if (!tracy)
        return CT_FAIL_MEMORY(error);
    tracy->sink.calls = &calls;
    tracy->replay.calls = &replay_calls;
    tracy->options = *options;
    ct_process_describe(&tracy->process);

    int code = ct_tracy_listen(&tracy->listener, options, error);

    if (code == 0)
        code = ct_tracy_announcer_open(&tracy->announcer, options->announce, &tracy->listener,
                                       &tracy->process, error);
    if (code) {
        ct_tracy_listener_close(&tracy->listener);
        ct_free(tracy);
        return code;
    }
    *sink = &tracy->sink;
    return 0;
}

int ct_tracy_await_viewer(struct ct_sink *sink, uint64_t deadline, struct ct_error *error)
{
    struct tracy *tracy = tracy_of(sink);

    for (;;) {
        struct ct_poll_set interest = {.deadline = deadline};

        tracy_serve(sink, &interest);
        if (has_viewer(tracy))
            return 0;
        if (ct_now() >= deadline)
            return CT_FAIL(error, ETIMEDOUT, "no Tracy viewer connected to port %d in time",
                           tracy->listener.port);

        int code = ct_wait(interest.fds, interest.count, interest.deadline);

        if (code < 0) {
            errno = -code;
            return CT_FAIL_ERRNO(error, "stopped waiting for a Tracy viewer");
        }
    }
}

uint64_t ct_tracy_viewer_number(const struct ct_sink *sink)
{
    return !has_viewer(tracy_of(sink)) ? 0 : tracy_of(sink)->connections;
}

int ct_tracy_port(const struct ct_sink *sink)
{
    return tracy_of(sink)->listener.port;
}
