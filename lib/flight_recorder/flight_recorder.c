#include "flight_recorder/flight_recorder.h"

#include "base/alloc.h"
#include "base/time.h"
#include "flight_recorder/history.h"
#include "flight_recorder/triggers.h"
#include "stream/segment_writer.h"

/* For a span with no size: about a million events a second. */
#define BYTES_PER_MS (4 * CT_KIB)
#define SIZE_MIN (4 * CT_MIB)
#define SIZE_LIMIT (256 * CT_MIB)

/* Events of the past that are shown between two looks at the output's queue. */
#define REPLAY_SLICE 8192

struct flight {
    struct ct_sink sink;
    struct ct_flight_recorder_options options;
    struct ct_history *past;
    struct ct_triggers triggers;
    uint64_t viewer;
    uint64_t until; /* the sink's window ends at the first PROGRESS from then on */
    bool in_window;
    bool behind;   /* the sink's window has not reached the present yet */
    bool just_fed; /* events came since the last serve */
    bool told_of_size;
    struct ct_segment_writer shown;
};

static struct flight *flight_of(struct ct_sink *sink)
{
    return CT_CONTAINER(sink, struct flight, sink);
}

static void end_showing(struct flight *flight, uint64_t time)
{
    bool failed_before = flight->shown.batch.failure != 0;
    struct ct_error error;

    if (ct_segment_writer_stop(&flight->shown, time, &error) && !failed_before)
        ct_message("%s", error.text);
    ct_history_end_replay(flight->past);
    flight->behind = false;
}

static void give_up(struct flight *flight, const struct ct_error *error)
{
    ct_message("%s", error->text);
    end_showing(flight, flight->triggers.now);
}

static void begin_showing(struct flight *flight, uint64_t until)
{
    struct ct_window window;
    struct ct_error error;

    flight->until = until;
    flight->behind = true;
    if (!ct_history_rewind(flight->past, &window, &flight->shown.scene))
        give_up(flight, &(struct ct_error){"the flight recorder is out of memory"});
    else if (ct_segment_writer_start(&flight->shown, &window, &error))
        give_up(flight, &error);
}

static void show(struct flight *flight, const struct ct_event *events, size_t count)
{
    const struct ct_event *last = NULL;
    struct ct_error error;

    for (size_t i = 0; i < count && !last; i++)
        if (events[i].kind == CT_PROGRESS && events[i].time >= flight->until)
            last = &events[i];
    if (ct_segment_writer_write(&flight->shown, events, last ? (size_t)(last - events) + 1 : count,
                                &error))
        give_up(flight, &error);
    else if (last)
        end_showing(flight, last->time);
}

static void catch_up(struct flight *flight, size_t limit)
{
    for (size_t done = 0, count; flight->behind && done < limit; done += count) {
        const struct ct_event *events;

        ct_thread_note_progress();
        if ((count = ct_history_next(flight->past, &events)))
            show(flight, events, count);
        else
            flight->behind = false;
    }
}

static void begin_file(struct flight *flight)
{
    begin_showing(flight, ct_triggers_take(&flight->triggers));
    ct_history_pin(flight->past, false);
}

/* A trigger that waits for the hold-off must not wait until it is forgotten. */
static void begin_file_if_due(struct flight *flight)
{
    bool crowded = ct_history_is_half_full(flight->past);

    if (crowded)
        catch_up(flight, SIZE_MAX);
    if (!flight->shown.open && (crowded || ct_triggers_are_due(&flight->triggers)))
        begin_file(flight);
}

static void follow_viewer(struct flight *flight)
{
    uint64_t viewer = flight->in_window ? flight->options.viewer(flight->shown.sink) : 0;

    if (viewer == flight->viewer)
        return;
    flight->viewer = viewer;

    /* The new viewer has not seen the spans that would be cut. */
    ct_stream_state_clear(&flight->shown.scene);
    end_showing(flight, flight->triggers.now);
    if (viewer)
        begin_showing(flight, CT_NEVER);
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
    ct_history_start(flight->past, window);
    if (flight->options.viewer)
        follow_viewer(flight);
    return 0;
}

static bool remember(struct flight *flight, const struct ct_event *events, size_t count)
{
    while (count) {
        ptrdiff_t taken = ct_history_add(flight->past, events, count);

        if (taken < 0)
            return false;
        if (flight->shown.open && !flight->behind)
            show(flight, events, (size_t)taken);
        events += taken;
        count -= (size_t)taken;
        if (count)
            catch_up(flight, 1);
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
            ct_triggers_watch(&flight->triggers, events, slice);
            ct_history_pin(flight->past, flight->triggers.wanted);
        }
        if (!remember(flight, events, slice))
            return CT_FAIL_MEMORY(error);
        begin_file_if_due(flight);
    }
    if (!flight->told_of_size && (flight->told_of_size = ct_history_was_truncated(flight->past)))
        ct_message("the flight recorder's %.1f MiB hold less of the past than CACTUS_TRACE_FLIGHT "
                   "asks for: set that to a larger size",
                   (double)flight->options.size / CT_MIB);
    flight->just_fed = true;
    return 0;
}

static int flight_flush(struct ct_sink *sink, struct ct_error *error)
{
    struct flight *flight = flight_of(sink);

    /* So that a file gets done even if the queue never runs empty. */
    catch_up(flight, REPLAY_SLICE);
    if (flight->shown.open && ct_segment_writer_flush(&flight->shown, error))
        give_up(flight, error);
    return 0;
}

/* The past is shown in the time that is spare: new events would be lost, and it can wait. */
static void flight_serve(struct ct_sink *sink, struct ct_poll_set *interest)
{
    struct flight *flight = flight_of(sink);

    if (!flight->just_fed)
        catch_up(flight, REPLAY_SLICE);
    flight->just_fed = false;
    ct_sink_serve(flight->shown.sink, interest);
    if (flight->options.viewer)
        follow_viewer(flight);
    interest->behind = flight->behind;
}

static int flight_stop(struct ct_sink *sink, uint64_t time, struct ct_error *error)
{
    struct flight *flight = flight_of(sink);

    (void)error;
    catch_up(flight, SIZE_MAX);
    if (flight->triggers.wanted && !flight->shown.open)
        begin_file(flight);
    catch_up(flight, SIZE_MAX);
    end_showing(flight, time);
    flight->in_window = false;
    return 0;
}

static void flight_close(struct ct_sink *sink)
{
    struct flight *flight = flight_of(sink);

    ct_segment_writer_close(&flight->shown);
    ct_history_free(flight->past);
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

    if (!flight || !(flight->past = ct_history_new(options->span, size))) {
        ct_free(flight);
        ct_sink_close(sink);
        return NULL;
    }
    flight->sink.calls = &calls;
    flight->options = *options;
    flight->options.size = size;
    flight->shown.sink = sink;
    return &flight->sink;
}
