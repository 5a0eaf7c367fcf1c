#include "runtime/dispatcher.h"

#include "base/alloc.h"
#include "record/clock.h"
#include "record/gates.h"

#define CLOCK_CHECK_PERIOD CT_SECOND

bool ct_dispatcher_init(struct ct_dispatcher *dispatcher, const struct ct_settings *settings)
{
    dispatcher->chunk_bytes = settings->chunk + CT_CHUNK_MARGIN;
    dispatcher->queue_bytes = (size_t)settings->buffer;
    dispatcher->clock = settings->clock;
    dispatcher->print_level = settings->print;
    dispatcher->drain = ct_drain_new(&dispatcher->fanout, settings->chunk);
    return dispatcher->drain != NULL;
}

void ct_dispatcher_free(struct ct_dispatcher *dispatcher)
{
    ct_drain_free(dispatcher->drain);
    ct_fanout_free(&dispatcher->fanout);
    ct_free(dispatcher->destinations);
}

/* The drain may wait for one full queue only while that costs no other destination its events. */
static bool may_wait(void *context)
{
    const struct ct_dispatcher *dispatcher = context;
    size_t connected = dispatcher->fanout.history != NULL;

    for (size_t i = 0; i < dispatcher->count; i++)
        connected += dispatcher->destinations[i].connected;
    return connected <= 1 || !ct_drain_rings_are_filling(dispatcher->drain);
}

struct ct_async_sink_options ct_dispatcher_sink_options(struct ct_dispatcher *dispatcher,
                                                        const char *name)
{
    return (struct ct_async_sink_options){.name = name,
                                          .bytes = dispatcher->queue_bytes,
                                          .chunk_bytes = dispatcher->chunk_bytes,
                                          .may_wait = may_wait,
                                          .context = dispatcher};
}

/* A destination may join or leave in the drain's window, so the spans then open are cut for it. */
static void set_connected(struct ct_dispatcher *dispatcher, struct ct_destination *destination,
                          bool connected)
{
    if (destination->connected == connected)
        return;

    const struct ct_stream_point point = ct_drain_point(dispatcher->drain);

    if (connected)
        ct_fanout_connect(&dispatcher->fanout, destination->sink, &point);
    else
        ct_fanout_disconnect(&dispatcher->fanout, destination->sink, &point,
                             ct_drain_last_time(dispatcher->drain) + 1);
    destination->connected = connected;
}

static void set_history_started(struct ct_dispatcher *dispatcher, bool started)
{
    struct ct_history *history = dispatcher->fanout.history;
    const struct ct_stream_point point = ct_drain_point(dispatcher->drain);

    if (!history || ct_history_is_started(history) == started)
        return;
    if (started)
        ct_history_start(history, &point);
    else
        ct_history_stop(history);
}

/* Log messages from `print_level` up go on being recorded. */
static void close_window(struct ct_dispatcher *dispatcher, int32_t print_level)
{
    ct_drain_note_gates(dispatcher->drain, false);
    ct_gates_switch(false, print_level);
    dispatcher->recording = false;
    if (!ct_drain_is_open(dispatcher->drain))
        return;
    ct_drain_close(dispatcher->drain);
    for (size_t i = 0; i < dispatcher->count; i++)
        set_connected(dispatcher, &dispatcher->destinations[i], false);
    set_history_started(dispatcher, false);
}

static bool should_use_counter(const struct ct_dispatcher *dispatcher)
{
    const char *why_not = ct_gates_why_no_counter();

    if (why_not && dispatcher->clock == CT_CLOCK_COUNTER)
        ct_message("CACTUS_TRACE_CLOCK: the counter cannot be used %s; using monotonic", why_not);
    if (why_not)
        return false;
    if (dispatcher->clock != CT_CLOCK_AUTO)
        return dispatcher->clock == CT_CLOCK_COUNTER;
    return ct_kernel_trusts_counter(dispatcher->past_init && ct_ticks_use_counter());
}

static void open_window(struct ct_dispatcher *dispatcher, bool was_open)
{
    if (was_open) {
        ct_drain_open(dispatcher->drain, CT_OPEN_AT_ONCE);
        return;
    }
    ct_ticks_choose(should_use_counter(dispatcher));
    dispatcher->clock_checked_at = ct_now();
    ct_drain_open(dispatcher->drain, dispatcher->past_init ? CT_OPEN_AFTER_PAUSE : CT_OPEN_AT_INIT);
}

size_t ct_dispatcher_subscribers(const struct ct_dispatcher *dispatcher)
{
    size_t subscribers = 0;

    for (size_t i = 0; i < dispatcher->count; i++)
        subscribers += dispatcher->destinations[i].role == CT_ROLE_SUBSCRIBER;
    return subscribers;
}

void ct_dispatcher_set(struct ct_dispatcher *dispatcher, bool on)
{
    bool record =
        on || ct_dispatcher_subscribers(dispatcher) || dispatcher->black_box == CT_NAMED_BLACK_BOX;
    bool keeps_past = dispatcher->black_box == CT_NO_BLACK_BOX ? on : record;
    bool was_open = ct_drain_is_open(dispatcher->drain);

    dispatcher->on = on;
    if (record != dispatcher->recording)
        close_window(dispatcher, dispatcher->print_level);
    if (ct_drain_is_open(dispatcher->drain))
        ct_drain_flush(dispatcher->drain);
    else if (record || dispatcher->print_level != CT_PRINT_NOTHING)
        open_window(dispatcher, was_open);
    if (keeps_past)
        set_history_started(dispatcher, true);
    for (size_t i = 0; i < dispatcher->count; i++) {
        struct ct_destination *destination = &dispatcher->destinations[i];

        set_connected(dispatcher, destination, on || destination->role != CT_ROLE_OUTPUT);
    }
    set_history_started(dispatcher, keeps_past);
    ct_drain_stop_reading(dispatcher->drain);
    ct_gates_switch(record, dispatcher->print_level);
    if (record != dispatcher->recording || !record)
        ct_drain_note_gates(dispatcher->drain, record);
    dispatcher->recording = record;
    dispatcher->past_init = true;
}

bool ct_dispatcher_add(struct ct_dispatcher *dispatcher, struct ct_chunk_sink *sink,
                       struct ct_async_sink *output, enum ct_destination_role role)
{
    if (!CT_RESERVE(dispatcher->destinations, dispatcher->capacity, dispatcher->count + 1))
        return false;
    dispatcher->destinations[dispatcher->count++] =
        (struct ct_destination){sink, output, role, false};
    return true;
}

void ct_dispatcher_remove(struct ct_dispatcher *dispatcher, const struct ct_chunk_sink *sink)
{
    ct_drain_flush(dispatcher->drain);
    for (size_t i = 0; i < dispatcher->count; i++) {
        if (dispatcher->destinations[i].sink == sink) {
            set_connected(dispatcher, &dispatcher->destinations[i], false);
            dispatcher->destinations[i] = dispatcher->destinations[--dispatcher->count];
        }
    }
}

static bool is_failed_output(const struct ct_destination *destination)
{
    return destination->role == CT_ROLE_OUTPUT && destination->connected &&
           ct_async_sink_status(destination->output).has_failed;
}

bool ct_dispatcher_has_failed_output(const struct ct_dispatcher *dispatcher)
{
    for (size_t i = 0; i < dispatcher->count; i++)
        if (is_failed_output(&dispatcher->destinations[i]))
            return true;
    return false;
}

void ct_dispatcher_restart_failed(struct ct_dispatcher *dispatcher)
{
    for (size_t i = 0; i < dispatcher->count; i++) {
        struct ct_destination *destination = &dispatcher->destinations[i];

        if (!is_failed_output(destination))
            continue;
        ct_drain_flush(dispatcher->drain);

        /* Past any stage in front of it, which would make a last try of its own as it stops. */
        const struct ct_stream_point point = ct_drain_point(dispatcher->drain);

        ct_chunk_sink_stop(ct_async_sink_input(destination->output), &point, point.window.time);
        ct_chunk_sink_start(destination->sink, &point);
    }
}

void ct_dispatcher_stop(struct ct_dispatcher *dispatcher)
{
    close_window(dispatcher, CT_PRINT_NOTHING);
    ct_drain_stop_reading(dispatcher->drain);
    dispatcher->print_level = CT_PRINT_NOTHING;
    dispatcher->count = 0;
    dispatcher->black_box = CT_NO_BLACK_BOX;
    dispatcher->on = false;
}

void ct_dispatcher_end_in_crash(struct ct_dispatcher *dispatcher, int32_t tid, const char *cause)
{
    if (dispatcher->recording) {
        ct_gates_switch(false, CT_PRINT_NOTHING);
        ct_drain_catch_up(dispatcher->drain);
        ct_drain_mark_crash(dispatcher->drain, tid, cause);
    }
    close_window(dispatcher, CT_PRINT_NOTHING);
}

void ct_dispatcher_watch_clock(struct ct_dispatcher *dispatcher)
{
    if (!ct_drain_is_open(dispatcher->drain) || !ct_ticks_use_counter() ||
        ct_now() - dispatcher->clock_checked_at < CLOCK_CHECK_PERIOD)
        return;
    dispatcher->clock_checked_at = ct_now();
    if (should_use_counter(dispatcher))
        return;
    ct_message("the kernel no longer trusts the CPU's counter; a new trace starts on its clock");
    close_window(dispatcher, CT_PRINT_NOTHING);
    ct_dispatcher_set(dispatcher, dispatcher->on);
}
