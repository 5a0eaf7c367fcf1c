#include "support/streams/recording.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "formats/ctrace/block.h"
#include "formats/ctrace/reader.h"
#include "stream/kinds.h"
#include "stream/site.h"
#include "support/streams/feed.h"
#include "support/test.h"

/* Criterion's assertions are too slow to make for each of a million events. */
static void require(const char *broken, const struct ct_event *event)
{
    if (broken)
        cr_assert_fail("%s: %s", broken, event ? ct_event_line(event) : "");
}

static void *copy_of(const void *data, size_t size, size_t room)
{
    void *copy = ct_test_keep(calloc(1, room + 1));

    return size ? memcpy(copy, data, size) : copy;
}

#define MAKE_ROOM(items, count, capacity, size)                                                    \
    if ((count) == (capacity))                                                                     \
    (items) = copy_of(items, (count) * (size), ((capacity) = 2 * (count) + 16) * (size))

static int record_start(struct ct_sink *sink, const struct ct_window *window,
                        struct ct_error *error)
{
    struct ct_recording *recording = (struct ct_recording *)sink;

    (void)error;
    require(ct_stream_check_start(&recording->rules, window), NULL);
    MAKE_ROOM(recording->windows, recording->count, recording->capacity,
              sizeof(struct ct_recorded_window));
    recording->windows[recording->count++].window = *window;
    return 0;
}

static int record_events(struct ct_sink *sink, const struct ct_event *events, size_t count,
                         struct ct_error *error)
{
    struct ct_recording *recording = (struct ct_recording *)sink;

    (void)error;
    for (size_t i = 0; i < count; i++) {
        struct ct_event event = events[i];

        require(ct_stream_check_event(&recording->rules, &event), &event);

        struct ct_recorded_window *recorded = &recording->windows[recording->count - 1];

        if (event.length)
            event.value.payload = copy_of(event.value.payload, event.length, event.length);
        MAKE_ROOM(recorded->events, recorded->count, recorded->capacity, sizeof event);
        recorded->events[recorded->count++] = event;
    }
    return 0;
}

static int record_flush(struct ct_sink *sink, struct ct_error *error)
{
    (void)error;
    require(((struct ct_recording *)sink)->rules.in_window ? NULL : "a stray flush", NULL);
    return 0;
}

static int record_stop(struct ct_sink *sink, uint64_t time, struct ct_error *error)
{
    struct ct_recording *recording = (struct ct_recording *)sink;

    (void)error;
    require(ct_stream_check_stop(&recording->rules, time), NULL);
    recording->windows[recording->count - 1].stop_time = time;
    return 0;
}

static void record_close(struct ct_sink *sink)
{
    (void)sink;
}

struct ct_recording *ct_recording_new(void)
{
    static const struct ct_sink_calls calls = {.start = record_start,
                                               .write = record_events,
                                               .flush = record_flush,
                                               .stop = record_stop,
                                               .close = record_close};
    struct ct_recording *recording = copy_of(NULL, 0, sizeof *recording);

    recording->sink.calls = &calls;
    recording->damage = "";
    return recording;
}

static void record_item(struct ct_recording *recording, const struct ct_ctrace_item *item)
{
    if (item->kind == CT_CTRACE_START)
        record_start(&recording->sink, item->window, NULL);
    else if (item->kind == CT_CTRACE_EVENTS)
        record_events(&recording->sink, item->events, item->count, NULL);
    else if (item->kind == CT_CTRACE_STOP)
        record_stop(&recording->sink, item->time, NULL);
    else if (item->kind == CT_CTRACE_DAMAGE)
        recording->damage = ct_test_format("%s%s\n", recording->damage, item->text);
}

struct ct_recording *ct_recording_of_bytes(const void *data, size_t size, size_t step)
{
    struct ct_recording *recording = ct_recording_new();
    struct ct_ctrace_reader *reader = ct_ctrace_reader_new();
    struct ct_ctrace_item item;
    size_t fed = 0;

    while (!(recording->failure = ct_ctrace_next(reader, &item, &recording->error)) &&
           item.kind != CT_CTRACE_END) {
        if (item.kind != CT_CTRACE_NEED_INPUT)
            record_item(recording, &item);
        else
            fed += ct_feed(reader, (const char *)data + fed, CT_MIN(step, size - fed));
    }
    require(recording->rules.in_window ? "a window has no stop" : NULL, NULL);
    ct_ctrace_reader_free(reader);
    return recording;
}

struct ct_recording *ct_recording_of_file(const char *path)
{
    size_t size;
    const char *data = ct_test_read(path, &size);

    return ct_recording_of_bytes(data, size, SIZE_MAX);
}

void ct_window_write(const struct ct_recorded_window *recorded, struct ct_sink *sink, size_t step)
{
    struct ct_error error;
    int code = ct_sink_start(sink, &recorded->window, &error);

    for (size_t at = 0, count; code == 0 && at < recorded->count; at += count) {
        count = CT_MIN(step, recorded->count - at);
        code = ct_sink_write(sink, recorded->events + at, count, &error);
        code = code ? code : ct_sink_flush(sink, &error);
    }
    code = code ? code : ct_sink_stop(sink, recorded->stop_time, &error);
    cr_assert_eq(code, 0, "%s", error.text);
}

const char *ct_event_line(const struct ct_event *event)
{
    static char lines[2][5 * CT_SITE_TEXT_MAX];
    static unsigned turn;
    const struct ct_site *site = ct_site(event->site);
    char *line = lines[turn++ % 2];
    bool is_text = ct_value_type(event->kind, event->flags) == CT_VALUE_TEXT;
    uint64_t value = event->value.id;

    if (is_text || event->length)
        value = ct_checksum(event->value.payload, event->length);
    snprintf(line, sizeof lines[0],
             "%" PRIu64 " kind %u flags %u track %u thread %u value %" PRIx64 "/%u %s|%s|%s:%u|%s",
             event->time, event->kind, event->flags, event->track, event->thread, value,
             event->length, site->name, site->category, site->file, site->line, site->function);
    return line;
}

bool ct_is_structural_or_cut(const struct ct_event *event)
{
    return ct_event_is(event, CT_STRUCTURAL) ||
           ((event->kind == CT_BEGIN || event->kind == CT_END) && (event->flags & CT_CUT));
}

size_t ct_assert_part_of(const struct ct_recorded_window *part,
                         const struct ct_recorded_window *whole, size_t at)
{
    for (const struct ct_event *got = part->events; got < part->events + part->count; got++) {
        if (ct_is_structural_or_cut(got))
            continue;
        while (at < whole->count && ct_is_structural_or_cut(&whole->events[at]))
            at++;
        if (at == whole->count ||
            strcmp(ct_event_line(got), ct_event_line(&whole->events[at])) != 0)
            cr_assert_fail("event %zu is\n%s\nand not\n%s", at, ct_event_line(got),
                           ct_event_line(&whole->events[at - (at == whole->count)]));
        at++;
    }
    while (at < whole->count && ct_is_structural_or_cut(&whole->events[at]))
        at++;
    return at;
}

void ct_assert_same_window(const struct ct_recorded_window *actual,
                           const struct ct_recorded_window *expected)
{
    cr_assert(memcmp(&actual->window, &expected->window, sizeof actual->window) == 0);
    cr_assert_eq(actual->stop_time, expected->stop_time);
    for (size_t i = 0; i < CT_MIN(actual->count, expected->count); i++) {
        const char *got = ct_event_line(&actual->events[i]);
        const char *wanted = ct_event_line(&expected->events[i]);

        if (strcmp(got, wanted) != 0)
            cr_assert_fail("event %zu is\n%s\nand not\n%s", i, got, wanted);
    }
    cr_assert_eq(actual->count, expected->count, "%zu events, not %zu", actual->count,
                 expected->count);
}

size_t ct_window_count(const struct ct_recorded_window *recorded, enum ct_kind kind,
                       const char *name)
{
    size_t count = 0;

    for (size_t i = 0; i < recorded->count; i++)
        count += recorded->events[i].kind == kind &&
                 (!name || strcmp(ct_site(recorded->events[i].site)->name, name) == 0);
    return count;
}
