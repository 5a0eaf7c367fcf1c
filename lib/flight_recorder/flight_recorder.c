#include "flight_recorder/flight_recorder.h"

#include "base/alloc.h"
#include "base/time.h"
#include "flight_recorder/history.h"
#include "flight_recorder/triggers.h"
#include "stream/segment_writer.h"

/* The memory for a history that is given as a time: enough for about a million events a second. */
#define BYTES_PER_MS (4 * CT_KIB)
#define SIZE_MIN (4 * CT_MIB)
#define SIZE_LIMIT (256 * CT_MIB)

/* How many events to replay before the worker checks its queue again. */
#define REPLAY_SLICE 8192

struct flight {
    struct ct_sink sink;
    struct ct_flight_recorder_options options;
    struct ct_history *history;
    struct ct_triggers triggers;
    struct ct_segment_writer segment; /* the sink's window: one file, or one viewer's session */
    uint64_t until;                   /* the segment ends at the first CT_PROGRESS from then on */
    uint64_t viewer;                  /* the one that the segment is for, or 0 */
    bool in_window;                   /* between the recorder's own start and stop */
    bool behind;                      /* the segment is still being fed from the history */
    bool got_events;                  /* since the last serve() */
    bool warned_of_size;
};

static struct flight *flight_of(struct ct_sink *sink)
{
    return CT_CONTAINER(sink, struct flight, sink);
}

static void end_segment(struct flight *flight, uint64_t time)
{
    int already_reported = flight->segment.batch.failure;
    struct ct_error error;
    int code = ct_segment_writer_stop(&flight->segment, time, &error);

    if (code && code != already_reported)
        ct_message("%s", error.text);
    ct_history_end_replay(flight->history);
    flight->behind = false;
}

static void abort_segment(struct flight *flight, const struct ct_error *error)
{
    ct_message("%s", error->text);
    end_segment(flight, flight->triggers.now);
}

static void begin_segment(struct flight *flight, uint64_t until)
{
    struct ct_window window;
    struct ct_error error;

    flight->until = until;
    flight->behind = true;
    if (!ct_history_rewind(flight->history, &window, &flight->segment.state))
        abort_segment(flight, &(struct ct_error){"the flight recorder is out of memory"});
    else if (ct_segment_writer_start(&flight->segment, &window, &error))
        abort_segment(flight, &error);
}

static void write_to_segment(struct flight *flight, const struct ct_event *events, size_t count)
{
    const struct ct_event *last = NULL;
    struct ct_error error;

    for (size_t i = 0; i < count && !last; i++)
        if (events[i].kind == CT_PROGRESS && events[i].time >= flight->until)
            last = &events[i];
    if (ct_segment_writer_write(&flight->segment, events,
                                last ? (size_t)(last - events) + 1 : count, &error))
        abort_segment(flight, &error);
    else if (last)
        end_segment(flight, last->time);
}

/* Writes about `limit` events of the history to the segment, or fewer if it catches up or ends. */
static void replay_history(struct flight *flight, size_t limit)
{
    for (size_t done = 0, count; flight->behind && done < limit; done += count) {
        const struct ct_event *events;

        ct_thread_note_progress();
        if ((count = ct_history_next(flight->history, &events)))
            write_to_segment(flight, events, count);
        else
            flight->behind = false;
    }
}

static void begin_file(struct flight *flight)
{
    begin_segment(flight, ct_triggers_begin_file(&flight->triggers));
    ct_history_pin(flight->history, false);
}

/*
 * A pending trigger waits for the hold-off to end, unless half of the history has filled meanwhile:
 * any longer, and the trigger itself might be evicted.
 */
static void begin_file_if_due(struct flight *flight)
{
    bool half_full = ct_history_is_half_full(flight->history);

    if (half_full)
        replay_history(flight, SIZE_MAX);
    if (!flight->segment.open && (half_full || ct_triggers_are_due(&flight->triggers)))
        begin_file(flight);
}

static void follow_viewer(struct flight *flight)
{
    uint64_t viewer = flight->in_window ? flight->options.viewer(flight->segment.sink) : 0;

    if (viewer == flight->viewer)
        return;
    flight->viewer = viewer;

    /* The old viewer is gone, so send no cut ends: the new one has not seen those spans begin. */
    ct_stream_state_clear(&flight->segment.state);
    end_segment(flight, flight->triggers.now);
    if (viewer)
        begin_segment(flight, CT_NEVER);
}

static int flight_start(struct ct_sink *sink, const struct ct_window *window,
                        struct ct_error *error)
{
    struct flight *flight = flight_of(sink);

    (void)error;
    flight->in_window = true;
    flight->viewer = 0;
    flight->triggers = (struct ct_triggers){
        .after = flight->options.after,
        .hold_off = flight->options.hold_off,
        .now = window->time,
    };
    ct_history_start(flight->history, window);
    if (flight->options.viewer)
        follow_viewer(flight);
    return 0;
}

/* Also writes the events to a segment that has caught up. False if memory is short. */
static bool add_to_history(struct flight *flight, const struct ct_event *events, size_t count)
{
    while (count) {
        ptrdiff_t taken = ct_history_add(flight->history, events, count);

        if (taken < 0)
            return false;
        if (flight->segment.open && !flight->behind)
            write_to_segment(flight, events, (size_t)taken);
        events += taken;
        count -= (size_t)taken;
        if (count) /* the history is full of blocks that the replay still needs */
            replay_history(flight, 1);
    }
    return true;
}

static int flight_write(struct ct_sink *sink, const struct ct_event *events, size_t count,
                        struct ct_error *error)
{
    struct flight *flight = flight_of(sink);

    for (size_t slice; count; events += slice, count -= slice) {
        slice = CT_MIN(count, CT_BATCH_EVENTS);
        if (!flight->options.viewer) {
            ct_triggers_scan(&flight->triggers, events, slice);
            ct_history_pin(flight->history, flight->triggers.pending);
        }
        if (!add_to_history(flight, events, slice))
            return CT_FAIL_MEMORY(error);
        begin_file_if_due(flight);
    }
    if (!flight->warned_of_size && ct_history_was_truncated(flight->history)) {
        flight->warned_of_size = true;
        ct_message("the flight recorder's %.1f MiB hold less of the past than CACTUS_TRACE_FLIGHT "
                   "asks for: set that to a larger size",
                   (double)flight->options.size / CT_MIB);
    }
    flight->got_events = true;
    return 0;
}

static int flight_flush(struct ct_sink *sink, struct ct_error *error)
{
    struct flight *flight = flight_of(sink);

    /* Replay here too, so that a file is completed even if the queue is never empty. */
    replay_history(flight, REPLAY_SLICE);
    if (flight->segment.open && ct_segment_writer_flush(&flight->segment, error))
        abort_segment(flight, error);
    return 0;
}

/*
 * Replays only while no new events are coming. They would be lost if the queue filled up, whereas
 * the history can wait.
 */
static void flight_serve(struct ct_sink *sink, struct ct_poll_set *interest)
{
    struct flight *flight = flight_of(sink);

    if (!flight->got_events)
        replay_history(flight, REPLAY_SLICE);
    flight->got_events = false;
    ct_sink_serve(flight->segment.sink, interest);
    if (flight->options.viewer)
        follow_viewer(flight);
    interest->behind = flight->behind;
}

static int flight_stop(struct ct_sink *sink, uint64_t time, struct ct_error *error)
{
    struct flight *flight = flight_of(sink);

    (void)error;
    replay_history(flight, SIZE_MAX);
    if (flight->triggers.pending && !flight->segment.open)
        begin_file(flight);
    replay_history(flight, SIZE_MAX);
    end_segment(flight, time);
    flight->in_window = false;
    return 0;
}

static void flight_close(struct ct_sink *sink)
{
    struct flight *flight = flight_of(sink);

    ct_segment_writer_close(&flight->segment);
    ct_history_free(flight->history);
    ct_free(flight);
}

uint64_t ct_flight_recorder_size(const struct ct_flight_recorder_options *options)
{
    uint64_t for_span = options->span / CT_MS * BYTES_PER_MS;

    return options->size ? options->size : CT_MIN(CT_MAX(for_span, SIZE_MIN), SIZE_LIMIT);
}

struct ct_sink *ct_flight_recorder(struct ct_sink *sink,
                                   const struct ct_flight_recorder_options *options)
{
    static const struct ct_sink_calls calls = {
        .start = flight_start,
        .write = flight_write,
        .flush = flight_flush,
        .stop = flight_stop,
        .serve = flight_serve,
        .close = flight_close,
    };
    uint64_t size = ct_flight_recorder_size(options);
    struct flight *flight = sink ? ct_alloc(sizeof *flight) : NULL;

    if (!flight || !(flight->history = ct_history_new(options->span, size))) {
        ct_free(flight);
        ct_sink_close(sink);
        return NULL;
    }
    flight->sink.calls = &calls;
    flight->options = *options;
    flight->options.size = size;
    flight->segment.sink = sink;
    return &flight->sink;
}
