#include "runtime/dispatcher.h"

#include "base/alloc.h"
#include "record/clock.h"
#include "record/gates.h"

#define CLOCK_CHECK_PERIOD CT_SECOND

static struct ct_dispatcher *dispatcher_of(struct ct_sink *sink)
{
    return CT_CONTAINER(sink, struct ct_dispatcher, sink);
}

static int fan_write(struct ct_sink *sink, const struct ct_event *events, size_t count,
                     struct ct_error *error)
{
    const struct ct_dispatcher *dispatcher = dispatcher_of(sink);

    for (size_t i = 0; i < dispatcher->line_count; i++)
        if (dispatcher->lines[i].connected)
            ct_sink_write(dispatcher->lines[i].sink, events, count, error);
    return 0;
}

static int fan_flush(struct ct_sink *sink, struct ct_error *error)
{
    const struct ct_dispatcher *dispatcher = dispatcher_of(sink);

    for (size_t i = 0; i < dispatcher->line_count; i++)
        if (dispatcher->lines[i].connected)
            ct_sink_flush(dispatcher->lines[i].sink, error);
    return 0;
}

bool ct_dispatcher_init(struct ct_dispatcher *dispatcher, const struct ct_settings *settings)
{
    static const struct ct_sink_calls calls = {.write = fan_write, .flush = fan_flush};

    dispatcher->sink.calls = &calls;
    dispatcher->clock = settings->clock;
    dispatcher->print_level = settings->print;
    dispatcher->drain = ct_drain_new(&dispatcher->sink, settings->sched);
    return dispatcher->drain != NULL;
}

void ct_dispatcher_free(struct ct_dispatcher *dispatcher)
{
    ct_drain_free(dispatcher->drain);
    ct_free(dispatcher->lines);
}

static void connect_line(struct ct_dispatcher *dispatcher, struct ct_destination *line)
{
    struct ct_window window = ct_drain_window(dispatcher->drain);
    struct ct_error error;

    ct_sink_start(line->sink, &window, &error);
    ct_batch_init(&dispatcher->batch, line->sink);
    ct_stream_state_resume(ct_drain_stream_state(dispatcher->drain), window.time,
                           &dispatcher->batch);
    ct_batch_send(&dispatcher->batch, NULL);
    line->connected = true;
}

static void disconnect_line(struct ct_dispatcher *dispatcher, struct ct_destination *line)
{
    uint64_t time = ct_drain_last_time(dispatcher->drain) + 1;
    struct ct_error error;

    ct_batch_init(&dispatcher->batch, line->sink);
    ct_stream_state_cut(ct_drain_stream_state(dispatcher->drain), time, &dispatcher->batch);
    ct_batch_send(&dispatcher->batch, NULL);
    ct_sink_stop(line->sink, time, &error);
    line->connected = false;
}

static void close_window(struct ct_dispatcher *dispatcher, int32_t print_level)
{
    ct_units_switch(false, print_level);
    dispatcher->recording = false;
    if (!ct_drain_is_open(dispatcher->drain))
        return;
    ct_drain_close(dispatcher->drain);
    for (size_t i = 0; i < dispatcher->line_count; i++)
        if (dispatcher->lines[i].connected)
            disconnect_line(dispatcher, &dispatcher->lines[i]);
}

static bool should_use_counter(const struct ct_dispatcher *dispatcher)
{
    if (dispatcher->clock != CT_CLOCK_AUTO)
        return dispatcher->clock == CT_CLOCK_COUNTER;
    return ct_kernel_trusts_counter(dispatcher->settled && ct_ticks_use_counter());
}

static void open_window(struct ct_dispatcher *dispatcher, bool was_open)
{
    if (was_open) {
        ct_drain_open(dispatcher->drain, CT_OPEN_AT_ONCE);
        return;
    }
    ct_ticks_choose(should_use_counter(dispatcher));
    dispatcher->clock_checked = ct_now();
    ct_drain_open(dispatcher->drain, dispatcher->settled ? CT_OPEN_AFTER_PAUSE : CT_OPEN_AT_INIT);
}

static bool has_guest(const struct ct_dispatcher *dispatcher)
{
    for (size_t i = 0; i < dispatcher->line_count; i++)
        if (dispatcher->lines[i].role == CT_ROLE_SUBSCRIBER)
            return true;
    return false;
}

void ct_dispatcher_set(struct ct_dispatcher *dispatcher, bool on)
{
    bool record = on || has_guest(dispatcher);
    bool was_open = ct_drain_is_open(dispatcher->drain);

    dispatcher->on = on;
    if (record != dispatcher->recording)
        close_window(dispatcher, dispatcher->print_level);
    if (ct_drain_is_open(dispatcher->drain))
        ct_drain_catch_up(dispatcher->drain);
    else if (record || dispatcher->print_level != CT_PRINT_NOTHING)
        open_window(dispatcher, was_open);
    for (size_t i = 0; i < dispatcher->line_count; i++) {
        struct ct_destination *line = &dispatcher->lines[i];
        bool wanted = on || line->role != CT_ROLE_OUTPUT;

        if (wanted && !line->connected)
            connect_line(dispatcher, line);
        else if (!wanted && line->connected)
            disconnect_line(dispatcher, line);
    }
    ct_drain_stop_reading(dispatcher->drain);
    ct_units_switch(record, dispatcher->print_level);
    dispatcher->recording = record;
    dispatcher->settled = true;
}

bool ct_dispatcher_add(struct ct_dispatcher *dispatcher, struct ct_sink *sink,
                       enum ct_destination_role role)
{
    if (!CT_RESERVE(dispatcher->lines, dispatcher->line_capacity, dispatcher->line_count + 1))
        return false;
    dispatcher->lines[dispatcher->line_count++] =
        (struct ct_destination){.sink = sink, .role = role};
    return true;
}

void ct_dispatcher_remove(struct ct_dispatcher *dispatcher, struct ct_sink *sink)
{
    ct_drain_catch_up(dispatcher->drain);
    for (size_t i = 0; i < dispatcher->line_count; i++) {
        if (dispatcher->lines[i].sink != sink)
            continue;
        if (dispatcher->lines[i].connected)
            disconnect_line(dispatcher, &dispatcher->lines[i]);
        dispatcher->lines[i] = dispatcher->lines[--dispatcher->line_count];
        ct_dispatcher_set(dispatcher, dispatcher->on);
        return;
    }
}

void ct_dispatcher_stop(struct ct_dispatcher *dispatcher)
{
    close_window(dispatcher, CT_PRINT_NOTHING);
    ct_drain_stop_reading(dispatcher->drain);
    dispatcher->print_level = CT_PRINT_NOTHING;
    dispatcher->line_count = 0;
    dispatcher->on = false;
}

void ct_dispatcher_watch_clock(struct ct_dispatcher *dispatcher)
{
    if (!ct_drain_is_open(dispatcher->drain) || !ct_ticks_use_counter() ||
        ct_now() - dispatcher->clock_checked < CLOCK_CHECK_PERIOD)
        return;
    dispatcher->clock_checked = ct_now();
    if (should_use_counter(dispatcher))
        return;
    ct_message("the kernel no longer trusts the CPU's counter; a new trace starts on its clock");
    close_window(dispatcher, CT_PRINT_NOTHING);
    ct_dispatcher_set(dispatcher, dispatcher->on);
}

bool ct_dispatcher_may_wait(void *context)
{
    const struct ct_dispatcher *dispatcher = context;
    size_t connected = 0;

    for (size_t i = 0; i < dispatcher->line_count; i++)
        connected += dispatcher->lines[i].connected;
    return connected <= 1 || !ct_drain_rings_are_filling(dispatcher->drain);
}
