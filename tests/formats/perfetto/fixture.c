#include "formats/perfetto/fixture.h"

#include "base/text.h"

struct ct_sink *sink;
static struct ct_file *file;
static struct ct_error error;

static void ignore(const char *message, void *context)
{
    (void)message, (void)context;
}

void open_sink(const char *name)
{
    ct_message_redirect(ignore, NULL);
    cr_assert_eq(ct_file_new(&file, ct_test_path(name), &error), 0, "%s", error.text);
    cr_assert_not_null(sink = ct_perfetto_sink(file));
}

void close_sink(void)
{
    ct_sink_close(sink);
    ct_file_free(file);
}

static struct ct_process process_of(int32_t pid)
{
    struct ct_process process = {.key = (uint64_t)pid, .pid = pid, .wall_offset = pid};

    ct_text_set(process.name, sizeof process.name, ct_test_format("process %d", pid));
    return process;
}

void start(int32_t pid)
{
    struct ct_window window = {CT_EVERY_KIND_START, process_of(pid)};

    cr_assert_eq(ct_sink_start(sink, &window, &error), 0, "%s", error.text);
}

void stop(void)
{
    cr_assert_eq(ct_sink_stop(sink, 2 * CT_EVERY_KIND_START, &error), 0, "%s", error.text);
}

void put_event(struct ct_event event)
{
    if (ct_sink_write(sink, &event, 1, &error) != 0)
        cr_assert_fail("%s", error.text);
}

void declare(uint32_t track, uint64_t time, int32_t pid, int32_t tid, const char *name)
{
    struct ct_track info = {.process = process_of(pid), .tid = tid};

    ct_text_set(info.name, sizeof info.name, name);
    put_event(ct_event_with(CT_TRACK, track, CT_EVERY_KIND_START + time, &info, sizeof info));
}

struct ct_event event_of(enum ct_kind kind, uint32_t track, uint64_t time, const char *name)
{
    struct ct_event event = ct_event_at(kind, track, CT_EVERY_KIND_START + time);

    event.site = ct_site_named(name);
    return event;
}

void put(enum ct_kind kind, uint32_t track, uint64_t time, const char *name, uint64_t value)
{
    struct ct_event event = event_of(kind, track, time, name);

    event.value.id = value;
    put_event(event);
}

void put_text(enum ct_kind kind, uint32_t track, uint64_t time, const char *name, const char *text)
{
    struct ct_event event = event_of(kind, track, time, name);

    event.flags = CT_TEXT;
    event.value.text = text;
    event.length = (uint16_t)strlen(text);
    put_event(event);
}

void put_span(uint32_t track, uint64_t begin, uint64_t end, const char *name)
{
    put(CT_BEGIN, track, begin, name, 0);
    put(CT_END, track, end, name, 0);
}

void assert_well_framed(const char *name)
{
    ct_shell("%s --decode_raw <%s >/dev/null", ct_test_require("protoc"), name);
}
