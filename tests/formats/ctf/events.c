/* What Babeltrace reads of each kind of event, and in which order. */
#include <inttypes.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/time.h"
#include "formats/ctf/fixture.h"
#include "stream/kinds.h"
#include "stream/site.h"
#include "support/every_kind.h"
#include "support/streams/generate.h"

static const struct ct_track thread = {.process.pid = 6, .tid = 7, .name = "t"};

static const char *write_and_read(const struct ct_process *process, struct ct_event *events,
                                  size_t count)
{
    const struct ct_recorded_window window = {{0, *process}, 1, events, count, count};
    struct ct_sink *sink = sink_for("trace");

    ct_window_write(&window, sink, count);
    ct_sink_close(sink);
    return events_of("trace");
}

Test(events, come_in_time_order_with_their_threads_and_fields)
{
    struct ct_sink *sink = sink_for("trace");
    struct ct_error error;

    cr_assert_eq(ct_every_kind_write(sink, &error), 0, "%s", error.text);
    ct_sink_close(sink);
    ct_assert_text(events_of("trace"),
                   ct_test_read(ct_test_source("tests/formats/ctf/every_kind.txt"), NULL));
    ct_assert_contains(ct_shell("babeltrace2 --clock-seconds trace"), "[1700000005.000000900] ");
}

Test(events, of_every_generic_kind_have_the_fields_that_are_present)
{
    static const uint64_t all[CT_FIELDS_MAX] = {0xFF, 1, 2, 3, 4, 5}, none[CT_FIELDS_MAX];
    struct ct_event events[2 * CT_KIND_LIMIT] = {ct_track_event(0, 1, &thread)};
    size_t count = 1;

    for (unsigned kind = 0; kind < CT_KIND_LIMIT; kind++) {
        for (int i = 0; i < 2 && (ct_kinds[kind].traits & CT_GENERIC_INSTANT); i++) {
            const size_t size = ct_kinds[kind].words * sizeof(uint64_t);

            events[count++] = size ? ct_event_with(kind, 0, 2, i ? all : none, size)
                                   : ct_event_with(kind, 0, 2, "text", i ? 4 : 1);
        }
    }

    const char *read = write_and_read(&thread.process, events, count);

    cr_assert_eq(ct_test_count(read, "\n"), count);
    for (size_t i = 1; i < count; i++) {
        const char *line = ct_test_format("2 %s 6/7 \"t\" lane = 0",
                                          strchr(ct_kinds[events[i].kind].name, '.') + 1);
        struct ct_field_value fields[CT_FIELDS_MAX];

        for (size_t j = 0; j < ct_event_fields(&events[i], fields); j++) {
            const struct ct_event *field = &fields[j].as_arg;

            line = field->flags & CT_TEXT
                       ? ct_test_format("%s, %s = \"%.*s\"", line, fields[j].name, field->length,
                                        field->value.text)
                       : ct_test_format("%s, %s = %" PRIu64, line, fields[j].name, field->value.id);
        }
        ct_assert_contains(read, ct_test_format("\n%s\n", line));
    }
    ct_assert_contains(read, "2 gap 6/7 \"t\" lane = 0, cause = \"unknown\"\n");
    ct_assert_contains(read, "cause = \"damage\", duration_ns = 2, events = 3\n");
}

Test(events, keep_text_of_any_bytes_and_length)
{
    static char longest[CT_TEXT_MAX];
    const struct ct_track odd = {
        {.pid = 6, .name = "p\xFF", .host = "a\"b\\\n"}, .tid = 7, .name = "a\xC3"};
    struct ct_event events[] = {
        ct_track_event(0, 1, &odd),
        ct_event_with(CT_INSTANT, 0, 2, "a\0b\xFF\"é not this", 7),
        ct_event_with(CT_BEGIN, 0, 3, longest, sizeof longest),
        ct_event_at(CT_END, 0, 4),
        ct_event_at(CT_FRAME, 0, 5),
    };
    const char *replaced = ct_shell("printf '\\357\\277\\275%%.0s' $(seq %d)", CT_TEXT_MAX);

    events[1].flags = CT_TEXT;
    events[2].flags = CT_TEXT | CT_CUT;
    events[4].site = ct_site_named("site\xFE");

    const char *read = write_and_read(&odd.process, events, CT_COUNT(events));

    ct_assert_contains(read, "process = \"p�\", host = \"a\\\"b\\\\\\n\"\n");
    ct_assert_contains(read,
                       "\n2 instant 6/7 \"a�\" lane = 0, name = \"a�b�\\\"é\"\n3 span_begin ");
    cr_assert_eq(ct_test_count(read, ct_test_format("name = \"%s\"\n", replaced)), 3);
    ct_assert_contains(read, "\n5 frame 6/7 \"a�\" lane = 0, name = \"site�\"\n");
}

Test(events, have_their_wall_time_when_that_is_behind_the_monotonic_clock)
{
    struct ct_event event = ct_track_event(0, 10 * CT_SECOND, &thread);

    write_and_read(&(struct ct_process){.wall_offset = -2500000001}, &event, 1);
    ct_assert_contains(ct_shell("babeltrace2 --clock-seconds trace"), "[7.499999999] ");
}

Test(events, later_than_a_reader_can_hold_get_the_latest_time_that_it_can)
{
    struct ct_event event = ct_track_event(0, UINT64_MAX, &thread);

    write_and_read(&ct_every_kind_window.process, &event, 1);
    ct_assert_contains(ct_shell("babeltrace2 --clock-seconds trace"), "[9223372036.854775806] ");
}

/* Each track runs ahead of the last, so small steps make more streams. That moves no event. */
Test(events, of_random_streams_all_come_through_in_the_same_order)
{
    for (uint64_t seed = 1; seed <= 2; seed++) {
        const struct ct_recorded_window *window = ct_generate_stream(seed, 3000);
        const char *first = NULL;
        size_t expected = 0;

        for (struct ct_event *event = window->events; event < window->events + window->count;
             event++) {
            event->time += event->track * CT_MS;
            expected += event->kind != CT_PROGRESS;
            if (event->kind == CT_BEGIN || event->kind == CT_END)
                expected += !!(event->flags & CT_CUT) + !!(event->flags & CT_BUDGET);
        }
        for (size_t step = window->count; step > 10; step /= 100) {
            const char *name = ct_test_format("trace-%" PRIu64 "-%zu", seed, step);
            struct ct_sink *sink = sink_for(name);

            ct_window_write(window, sink, step);
            ct_sink_close(sink);

            cr_assert_eq(ct_test_count(events_of(name), "\n"), expected);

            /* Without the strings: for an empty one, Babeltrace 2.0.4 prints an earlier event's. */
            const char *read = ct_shell("babeltrace2 %s | LC_ALL=C sed 's/procname.*//'", name);

            first = first ? first : read;
            cr_assert(strcmp(read, first) == 0, "%s differs", name);
            cr_assert(step == window->count || ct_test_exists(ct_test_format("%s/stream_1", name)));
        }
    }
}

/* Each thread's run starts before the last one's has ended, as in one pass of the drain. */
Test(events, of_thousands_of_threads_need_few_files_and_two_descriptors)
{
    enum {
        THREADS = 3000,
        EACH = 6
    };
    static struct ct_track tracks[THREADS];
    static struct ct_event events[THREADS * EACH];
    struct rlimit usual;

    for (uint32_t i = 0; i < THREADS; i++) {
        struct ct_event *run = &events[(size_t)i * EACH];

        tracks[i] = (struct ct_track){.tid = (int32_t)i + 1, .name = "t"};
        run[0] = ct_track_event(i, 1, &tracks[i]);
        for (uint32_t j = 1; j < EACH; j++)
            run[j] = ct_event_at(CT_FRAME, i, j * THREADS - i + 1);
    }

    const struct ct_recorded_window window = {.events = events, .count = CT_COUNT(events)};
    struct ct_sink *sink = sink_for("trace");
    const int first_free = dup(0), second_free = dup(0);

    close(first_free);
    close(second_free);
    getrlimit(RLIMIT_NOFILE, &usual);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){second_free + 1, usual.rlim_max});
    ct_window_write(&window, sink, window.count);
    setrlimit(RLIMIT_NOFILE, &usual);
    ct_sink_close(sink);

    const char *line = strstr(events_of("trace"), "\n2 frame");

    for (int time = 2; time < 2 + THREADS * (EACH - 1); time++, line = strchr(line + 1, '\n')) {
        const char *expected =
            ct_test_format("\n%d frame 0/%d ", time, THREADS - (time - 2) % THREADS);

        if (strncmp(line, expected, strlen(expected)) != 0)
            cr_assert_fail("%.80s is not %s", line, expected);
    }
    cr_assert(ct_test_exists("trace/stream_1") && !ct_test_exists("trace/stream_4"));
}
