#include "flight_recorder/flight_recorder.h"

/* The memory for a history that is given as a time: enough for about a million events a second. */
#define BYTES_PER_MS (4 * CT_KIB)
#define SIZE_MIN (4 * CT_MIB)
#define SIZE_LIMIT (256 * CT_MIB)

static struct ct_flight_recorder *flight_of(struct ct_chunk_sink *sink)
{
    return CT_CONTAINER(sink, struct ct_flight_recorder, input);
}

static void set_pinned(struct ct_flight_recorder *flight, bool pinned)
{
    ct_history_pin(flight->history, pinned - flight->has_pinned);
    flight->has_pinned = pinned;
    if (!pinned)
        flight->pinned_bytes = 0;
}

static void end_window(struct ct_flight_recorder *flight, const struct ct_stream_point *point,
                       uint64_t time)
{
    if (flight->is_writing)
        ct_chunk_sink_stop(ct_async_sink_input(flight->output), point, time);
    flight->is_writing = false;
}

static void begin_file(struct ct_flight_recorder *flight, const struct ct_stream_point *point)
{
    flight->until = ct_triggers_begin_file(&flight->triggers);
    flight->is_writing = true;
    ct_async_sink_replay(flight->output, flight->history, point, 0);
    set_pinned(flight, false);
}

/*
 * A pending trigger waits for the hold-off to end, unless half of the history has filled meanwhile:
 * any longer, and the trigger itself might be evicted. It also waits while the output has more than
 * a whole past still to write, which bounds the memory that a stalled disk can hold.
 */
static bool file_is_due(struct ct_flight_recorder *flight)
{
    const size_t size = ct_history_size(flight->history);

    return !flight->is_writing && flight->triggers.pending &&
           (ct_triggers_are_due(&flight->triggers) || flight->pinned_bytes >= size / 2) &&
           ct_async_sink_status(flight->output).past_bytes <= size;
}

static bool file_is_over(const struct ct_flight_recorder *flight)
{
    return flight->is_writing && flight->triggers.now >= flight->until;
}

static void follow_viewer(struct ct_flight_recorder *flight, const struct ct_stream_point *point)
{
    uint64_t viewer = ct_async_sink_status(flight->output).viewer;

    if (viewer == flight->viewer)
        return;
    end_window(flight, point, point->window.time);
    flight->viewer = viewer;
    flight->is_writing = viewer != 0;
    if (viewer)
        ct_async_sink_replay(flight->output, flight->history, point, viewer);
}

static void flight_start(struct ct_chunk_sink *sink, const struct ct_stream_point *point)
{
    struct ct_flight_recorder *flight = flight_of(sink);

    flight->viewer = 0;
    flight->triggers = (struct ct_triggers){
        .after = flight->triggers.after,
        .hold_off = flight->triggers.hold_off,
        .now = point->window.time,
    };
    if (flight->is_live)
        follow_viewer(flight, point);
}

static bool flight_note(struct ct_chunk_sink *sink, const struct ct_event *event)
{
    struct ct_flight_recorder *flight = flight_of(sink);

    if (flight->is_live)
        return event->kind == CT_PROGRESS &&
               ct_async_sink_status(flight->output).viewer != flight->viewer;
    ct_triggers_note(&flight->triggers, event);
    return event->kind == CT_PROGRESS && (file_is_over(flight) || file_is_due(flight));
}

static void flight_write(struct ct_chunk_sink *sink, struct ct_chunk *const *chunks, size_t count,
                         const struct ct_stream_point *point)
{
    struct ct_flight_recorder *flight = flight_of(sink);

    if (flight->is_writing)
        ct_chunk_sink_write(ct_async_sink_input(flight->output), chunks, count, point);
    if (ct_history_take_truncation(flight->history))
        ct_message("the flight recorder's %.1f MiB hold less of the past than CACTUS_TRACE_FLIGHT "
                   "asks for: set that to a larger size",
                   (double)ct_history_size(flight->history) / CT_MIB);
    if (flight->is_live) {
        follow_viewer(flight, point);
        return;
    }
    if (point->flush && file_is_over(flight))
        end_window(flight, point, flight->triggers.now);
    for (size_t i = 0; i < count && flight->has_pinned; i++)
        flight->pinned_bytes += chunks[i]->counts.events ? ct_chunk_cost(chunks[i]) : 0;
    set_pinned(flight, flight->triggers.pending);
    if (file_is_due(flight))
        begin_file(flight, point);
}

static void flight_stop(struct ct_chunk_sink *sink, const struct ct_stream_point *point,
                        uint64_t time)
{
    struct ct_flight_recorder *flight = flight_of(sink);

    if (flight->is_live)
        follow_viewer(flight, point);
    else if (flight->triggers.pending && !flight->is_writing)
        begin_file(flight, point);
    end_window(flight, point, time);
    set_pinned(flight, false);
}

uint64_t ct_flight_recorder_size(const struct ct_flight_recorder_options *options)
{
    uint64_t for_span = options->span / CT_MS * BYTES_PER_MS;

    return options->size ? options->size : CT_MIN(CT_MAX(for_span, SIZE_MIN), SIZE_LIMIT);
}

void ct_flight_recorder_init(struct ct_flight_recorder *flight, struct ct_async_sink *output,
                             struct ct_history *history,
                             const struct ct_flight_recorder_options *options, bool is_live)
{
    static const struct ct_chunk_sink_calls calls = {flight_start, flight_write, flight_stop,
                                                     flight_note};

    *flight = (struct ct_flight_recorder){
        .input.calls = &calls,
        .output = output,
        .history = history,
        .is_live = is_live,
        .triggers = {.after = options->after, .hold_off = options->hold_off},
    };
}
