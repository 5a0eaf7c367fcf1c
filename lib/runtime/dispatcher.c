#include "runtime/dispatcher.h"

#include "base/alloc.h"
#include "formats/print/print.h"
#include "record/clock.h"
#include "record/gates.h"

#define CLOCK_CHECK_PERIOD CT_SECOND

static void write_to(const struct ct_dispatcher *dispatcher,
                     const struct ct_destination *destination, const struct ct_event *events,
                     size_t count, struct ct_error *error)
{
    if (destination->role != CT_ROLE_PRINTER)
        ct_sink_write(destination->sink, events, count, error);
    else
        for (size_t i = 0; i < count; i++)
            if (ct_print_needs(&events[i], dispatcher->print_level))
                ct_sink_write(destination->sink, &events[i], 1, error);
}

static int write_to_all(struct ct_sink *sink, const struct ct_event *events, size_t count,
                        struct ct_error *error)
{
    const struct ct_dispatcher *dispatcher = CT_CONTAINER(sink, struct ct_dispatcher, sink);

    for (size_t i = 0; i < dispatcher->count; i++)
        if (dispatcher->destinations[i].connected)
            write_to(dispatcher, &dispatcher->destinations[i], events, count, error);
    return 0;
}

static int flush_all(struct ct_sink *sink, struct ct_error *error)
{
    const struct ct_dispatcher *dispatcher = CT_CONTAINER(sink, struct ct_dispatcher, sink);

    for (size_t i = 0; i < dispatcher->count; i++)
        if (dispatcher->destinations[i].connected)
            ct_sink_flush(dispatcher->destinations[i].sink, error);
    return 0;
}

bool ct_dispatcher_init(struct ct_dispatcher *dispatcher, const struct ct_settings *settings)
{
    static const struct ct_sink_calls calls = {.write = write_to_all, .flush = flush_all};

    dispatcher->sink.calls = &calls;
    dispatcher->queue_bytes = settings->buffer;
    dispatcher->clock = settings->clock;
    dispatcher->print_level = settings->print;
    dispatcher->drain = ct_drain_new(&dispatcher->sink, settings->sched);
    return dispatcher->drain != NULL;
}

void ct_dispatcher_free(struct ct_dispatcher *dispatcher)
{
    ct_drain_free(dispatcher->drain);
    ct_free(dispatcher->destinations);
}

/* The drain may wait for one full queue only while that costs no other destination its events. */
static bool may_wait(void *context)
{
    const struct ct_dispatcher *dispatcher = context;
    size_t connected = 0;

    for (size_t i = 0; i < dispatcher->count; i++)
        connected += dispatcher->destinations[i].connected;
    return connected <= 1 || !ct_drain_rings_are_filling(dispatcher->drain);
}

struct ct_async_sink_options ct_dispatcher_sink_options(struct ct_dispatcher *dispatcher,
                                                        const char *name)
{
    return (struct ct_async_sink_options){.name = name,
                                          .bytes = dispatcher->queue_bytes,
                                          .may_wait = may_wait,
                                          .context = dispatcher};
}

/* A destination may join or leave in the drain's window, so the spans then open are cut for it. */
static void set_connected(struct ct_dispatcher *dispatcher, struct ct_destination *destination,
                          bool connected)
{
    struct ct_drain *drain = dispatcher->drain;
    struct ct_batch *batch = &dispatcher->batch;

    if (destination->connected == connected)
        return;
    ct_batch_init(batch, destination->sink);
    if (connected) {
        struct ct_window window = ct_drain_window(drain);

        ct_sink_start(destination->sink, &window, CT_IGNORE_ERROR);
        ct_stream_state_resume(ct_drain_stream_state(drain), window.time, batch);
        ct_batch_send(batch, NULL);
    } else {
        uint64_t time = ct_drain_last_time(drain) + 1;

        ct_stream_state_cut(ct_drain_stream_state(drain), time, batch);
        ct_batch_send(batch, NULL);
        ct_sink_stop(destination->sink, time, CT_IGNORE_ERROR);
    }
    destination->connected = connected;
}

/* Log messages from `print_level` up go on being recorded. */
static void close_window(struct ct_dispatcher *dispatcher, int32_t print_level)
{
    ct_gates_switch(false, print_level);
    dispatcher->recording = false;
    if (!ct_drain_is_open(dispatcher->drain))
        return;
    ct_drain_close(dispatcher->drain);
    for (size_t i = 0; i < dispatcher->count; i++)
        set_connected(dispatcher, &dispatcher->destinations[i], false);
}

static bool should_use_counter(const struct ct_dispatcher *dispatcher)
{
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
    bool record = on || ct_dispatcher_subscribers(dispatcher);
    bool was_open = ct_drain_is_open(dispatcher->drain);

    dispatcher->on = on;
    if (record != dispatcher->recording)
        close_window(dispatcher, dispatcher->print_level);
    if (ct_drain_is_open(dispatcher->drain))
        ct_drain_catch_up(dispatcher->drain);
    else if (record || dispatcher->print_level != CT_PRINT_NOTHING)
        open_window(dispatcher, was_open);
    for (size_t i = 0; i < dispatcher->count; i++) {
        struct ct_destination *destination = &dispatcher->destinations[i];

        set_connected(dispatcher, destination, on || destination->role != CT_ROLE_OUTPUT);
    }
    ct_drain_stop_reading(dispatcher->drain);
    ct_gates_switch(record, dispatcher->print_level);
    dispatcher->recording = record;
    dispatcher->past_init = true;
}

bool ct_dispatcher_add(struct ct_dispatcher *dispatcher, struct ct_sink *sink,
                       enum ct_destination_role role)
{
    if (!CT_RESERVE(dispatcher->destinations, dispatcher->capacity, dispatcher->count + 1))
        return false;
    dispatcher->destinations[dispatcher->count++] = (struct ct_destination){sink, role, false};
    return true;
}

void ct_dispatcher_remove(struct ct_dispatcher *dispatcher, struct ct_sink *sink)
{
    ct_drain_catch_up(dispatcher->drain);
    for (size_t i = 0; i < dispatcher->count; i++) {
        if (dispatcher->destinations[i].sink == sink) {
            set_connected(dispatcher, &dispatcher->destinations[i], false);
            dispatcher->destinations[i] = dispatcher->destinations[--dispatcher->count];
        }
    }
}

void ct_dispatcher_stop(struct ct_dispatcher *dispatcher)
{
    close_window(dispatcher, CT_PRINT_NOTHING);
    ct_drain_stop_reading(dispatcher->drain);
    dispatcher->print_level = CT_PRINT_NOTHING;
    dispatcher->count = 0;
    dispatcher->on = false;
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
