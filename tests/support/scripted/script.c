#include "support/scripted/script.h"

#include "base/text.h"
#include "formats/ctrace/ctrace.h"
#include "stream/site.h"
#include "stream/stream_builder.h"

static struct ct_stream_builder builder;
static struct ct_file *file;
static struct ct_sink *sink;
static struct ct_error error;
static int32_t next_tid;

static struct ct_process robot(int32_t pid)
{
    return (struct ct_process){.key = (uint64_t)pid, .pid = pid, .name = "robot", .host = "rig"};
}

static void discard_message(const char *message, void *context)
{
    (void)message;
    (void)context;
}

void ct_script_open(const char *name)
{
    ct_message_redirect(discard_message, NULL);
    cr_assert_eq(ct_file_new(&file, ct_test_path(name), &error), 0, "%s", error.text);
    sink = ct_ctrace_sink(file);
    cr_assert_eq(ct_sink_start(sink, &(struct ct_window){CT_ORIGIN, robot(100)}, &error), 0);
    ct_stream_builder_reset(&builder, sink);
    next_tid = 101;
}

void ct_script_close(uint64_t time)
{
    ct_stream_state_cut(&builder.state, CT_ORIGIN + time, &builder.batch);
    cr_assert_eq(ct_batch_send(&builder.batch, &error), 0, "%s", error.text);
    cr_assert_eq(ct_sink_stop(sink, CT_ORIGIN + time, &error), 0, "%s", error.text);
    ct_sink_close(sink);
    ct_file_free(file);
}

uint32_t ct_script_thread(int32_t pid, const char *name)
{
    struct ct_track info = {.process = robot(pid), .tid = next_tid++};

    ct_text_set(info.name, sizeof info.name, name);
    return ct_stream_builder_add_track(&builder, &info, CT_ORIGIN);
}

uint32_t ct_script_lane(uint32_t thread, enum ct_track_kind kind, const char *name)
{
    struct ct_process process = builder.state.tracks[thread].info.process;

    return ct_stream_builder_add_lane(&builder, &process, kind, name, CT_ORIGIN);
}

/* Asserts only on failure, because a Criterion assertion for each event would be too slow. */
void ct_script_put(struct ct_event event, const char *name)
{
    uint64_t time = event.time += CT_ORIGIN;

    event.site = name ? ct_site_named(name) : event.site;
    if (!ct_stream_builder_put(&builder, &event) || event.time != time)
        cr_assert_fail("an event at %llu is out of place", (unsigned long long)(time - CT_ORIGIN));
}

void ct_script_begin(uint32_t track, uint64_t time, const char *name)
{
    ct_script_put(ct_event_at(CT_BEGIN, track, time), name);
}

void ct_script_begin_budget(uint32_t track, uint64_t time, const char *name, uint64_t budget)
{
    struct ct_event event = ct_event_at(CT_BEGIN, track, time);

    event.flags = CT_BUDGET;
    event.value.id = budget;
    ct_script_put(event, name);
}

void ct_script_end(uint32_t track, uint64_t time)
{
    ct_script_put(ct_event_at(CT_END, track, time), NULL);
}

void ct_script_span(uint32_t track, uint64_t time, uint64_t duration, const char *name)
{
    ct_script_begin(track, time, name);
    ct_script_end(track, time + duration);
}

void ct_script_dynamic(uint32_t track, uint64_t time, uint64_t duration, const char *name)
{
    struct ct_event event = ct_event_with(CT_BEGIN, track, time, name, strlen(name));

    event.flags = CT_TEXT;
    ct_script_put(event, NULL);
    ct_script_end(track, time + duration);
}

void ct_script_off_cpu(uint32_t lane, uint32_t thread, uint64_t time, uint64_t duration,
                       const char *why)
{
    struct ct_event begin = ct_event_at(CT_BEGIN, lane, time);
    struct ct_event end = ct_event_at(CT_END, lane, time + duration);

    begin.thread = end.thread = thread;
    ct_script_put(begin, why);
    ct_script_put(end, NULL);
}

void ct_script_mark(enum ct_kind kind, uint32_t track, uint64_t time, const char *name,
                    int64_t value)
{
    struct ct_event event = ct_event_at(kind, track, time);

    event.value.integer = value;
    ct_script_put(event, name);
}

void ct_script_real(uint32_t track, uint64_t time, const char *name, double value)
{
    struct ct_event event = ct_event_at(CT_COUNTER, track, time);

    event.flags = CT_REAL;
    event.value.real = value;
    ct_script_put(event, name);
}

void ct_script_log(uint32_t track, uint64_t time, enum ct_level level, const char *message)
{
    struct ct_event event = ct_event_with(CT_LOG, track, time, message, strlen(message));

    event.flags = (uint8_t)level;
    ct_script_put(event, "%s");
}

void ct_script_drop(uint32_t track, uint64_t time, uint64_t spans, uint64_t events)
{
    struct ct_loss loss = {spans, events};

    ct_script_put(ct_event_with(CT_DROPPED, track, time, &loss, sizeof loss), NULL);
}

void ct_script_overrun(uint32_t track, uint64_t time, const char *name, struct ct_overrun overrun)
{
    ct_script_put(ct_event_with(CT_OVERRUN, track, time, &overrun, sizeof overrun), name);
}
