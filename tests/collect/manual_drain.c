#include "manual_drain.h"

#include <inttypes.h>

#include "async_sink/async_sink.h"
#include "collect/drain.h"
#include "record/clock.h"
#include "record/gates.h"
#include "record/producer.h"
#include "stream/kinds.h"
#include "stream/site.h"

static struct ct_recording *recording;
static struct ct_async_sink *output;
static struct ct_fanout fanout;
static struct ct_drain *drain;
static const char *messages = "";

static void keep_message(const char *message, void *unused)
{
    (void)unused;
    messages = ct_test_format("%s%s\n", messages, message);
}

void ct_manual_drain_open(size_t ring_bytes)
{
    const struct ct_async_sink_options options = {.name = "memory", .bytes = 64 * CT_MIB};
    struct ct_error error;

    cactus_trace_set_message_handler(keep_message, NULL);
    cr_assert_eq(cactus_trace_thread_register("test", ring_bytes), 0);
    ct_ticks_choose(ct_kernel_trusts_counter(true)); /* as init does */
    recording = ct_recording_new();
    cr_assert_eq(ct_async_sink_new(&output, &recording->sink, &options, &error), 0);
    drain = ct_drain_new(&fanout, CT_CHUNK_TARGET_MAX);
    cr_assert(drain);
    ct_drain_open(drain, CT_OPEN_AT_INIT);

    const struct ct_stream_point point = ct_drain_point(drain);

    ct_fanout_connect(&fanout, ct_async_sink_input(output), &point);
    ct_gates_switch(true, CT_PRINT_NOTHING);
}

void ct_manual_drain_read(void)
{
    ct_drain_catch_up(drain);
}

void ct_fill_ring(void)
{
    const struct ct_loss_counter *counter = &ct_producer_ring()->full;

    for (uint64_t before = counter->events; ct_loss_counter_read(counter).events == before;)
        CACTUS_TRACE_INSTANT("filler");
}

struct ct_drained ct_manual_drain_close(void)
{
    ct_gates_switch(false, CT_PRINT_NOTHING);
    ct_drain_close(drain);

    const struct ct_stream_point point = ct_drain_point(drain);

    ct_fanout_disconnect(&fanout, ct_async_sink_input(output), &point, ct_drain_last_time(drain));
    cr_assert(ct_async_sink_close(output));
    ct_drain_free(drain);

    struct ct_drained drained = {.window = recording->windows, .messages = messages};

    for (size_t i = 0; i < drained.window->count; i++) {
        const struct ct_event *event = &drained.window->events[i];
        const struct ct_loss *loss = event->value.payload;

        if (event->kind == CT_END) {
            ++*(event->flags & CT_CUT ? &drained.cut_spans : &drained.whole_spans);
        } else if (event->kind == CT_DROPPED) {
            drained.lost.spans += loss->spans;
            drained.lost.events += loss->events;
        }
    }
    return drained;
}

static const char *argument_text(const char *name, const struct ct_event *argument)
{
    if (argument->flags & CT_TEXT)
        return ct_test_format("%s=%.*s", name, argument->length, argument->value.text);
    if (argument->flags & CT_REAL)
        return ct_test_format("%s=%g", name, argument->value.real);
    if (argument->flags & CT_UNSIGNED)
        return ct_test_format("%s=%" PRIu64, name, argument->value.id);
    return ct_test_format("%s=%" PRId64, name, argument->value.integer);
}

/* NULL for an event that the outline leaves out. */
static const char *event_text(const struct ct_event *event)
{
    struct ct_field_value fields[CT_FIELDS_MAX];
    const char *text = "";

    if (event->kind == CT_BEGIN)
        return ct_test_format("%s(", ct_site(event->site)->name);
    if (event->kind == CT_END)
        return event->flags & CT_CUT ? "!)" : ")";
    if (event->kind == CT_ARG)
        return argument_text(ct_site(event->site)->name, event);
    if (event->kind == CT_DROPPED || !ct_event_is(event, CT_GENERIC_INSTANT))
        return NULL;
    for (size_t i = 0, count = ct_event_fields(event, fields); i < count; i++)
        text = ct_test_format("%s%s%s", text, i ? "," : "",
                              argument_text(fields[i].name, &fields[i].as_arg));
    return ct_test_format("%s{%s}", ct_kinds[event->kind].name, text);
}

const char *ct_drained_outline(const struct ct_drained *drained)
{
    const char *outline = "";

    for (size_t i = 0; i < drained->window->count; i++) {
        const char *text = event_text(&drained->window->events[i]);

        if (text)
            outline = ct_test_format("%s%s%s", outline, *outline ? " " : "", text);
    }
    return outline;
}
