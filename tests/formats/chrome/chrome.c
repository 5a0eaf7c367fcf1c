/* The Chrome JSON sink, read back by Jansson and by Perfetto's trace processor. */
#include "formats/chrome/chrome.h"

#include <locale.h>
#include <stdlib.h>

#include "stream/site.h"
#include "support/streams/recording.h"
#include "support/test.h"

#define SLICES "from slice s join thread_track t on s.track_id = t.id join thread using (utid) "

static void save(const struct ct_recorded_window *recorded)
{
    struct ct_error error;
    struct ct_file *file;

    cr_assert_eq(ct_file_new(&file, ct_test_path("trace.json"), &error), 0);

    struct ct_sink *sink = ct_chrome_sink(file);

    ct_window_write(recorded, sink, 100);
    ct_sink_close(sink);
    ct_file_free(file);
}

static void save_events(struct ct_event *events, size_t count)
{
    static const struct ct_track track = {
        .process = {.pid = 7, .name = "p"}, .tid = 8, .name = "t"};

    events[0] = ct_event_with(CT_TRACK, 0, 0, &track, sizeof track);
    save(&(struct ct_recorded_window){
        .window.process = track.process, .stop_time = 1 << 30, .events = events, .count = count});
}

static struct ct_event named(enum ct_kind kind, const char *name, uint64_t time)
{
    struct ct_event event = ct_event_at(kind, 0, time);

    event.site = ct_site_named(name);
    return event;
}

Test(chrome, perfetto_reads_every_kind_of_event)
{
    ct_assert_status(ct_run(.argv = CT_LIST(ct_test_built("tests/programs/scenario")),
                            .env = CT_LIST("CACTUS_TRACE_OUTPUT=trace.json")),
                     0);
    ct_test_json_file("trace.json");

    const char *const *rows = ct_perfetto_query(
        "trace.json",
        CT_LIST("select group_concat(x, ' ') from (select s.name || ':' || depth x " SLICES
                "where thread.name = 'main' and not ifnull(extract_arg(s.arg_set_id, "
                "'args.still_open'), 0) order by ts)",
                "select thread.name, s.name, depth " SLICES
                "where thread.name != 'main' order by ts",
                "select name, value from counter join counter_track t on t.id = track_id where "
                "name not like 'big%' order by ts",
                "select a.name, b.name from flow join slice a on a.id = slice_out join slice b on "
                "b.id = slice_in",
                "select s.name, extract_arg(s.arg_set_id, 'args.id'), dur > 400000 from slice s "
                "join process_track t on t.id = track_id order by ts",
                "select key, display_value from slice join args using (arg_set_id) where name = "
                "'details' and key != 'args.line' order by key",
                "select name from process where pid > 0"));

    ct_assert_text(
        rows[0],
        "loop:0 tick:0 sense:1 act:1 loop:0 tick:0 sense:1 act:1 loop:0 tick:0 sense:1 act:1 "
        "details:0 moment:1 -3 of 4 at 0.50:1 motor left stalled:1 joint 7:1 late:0 "
        "cactus_trace.overrun:1 fiber:0 send:0 done:0 cactus_trace.snapshot:0 unfinished:0\n");
    ct_assert_text(
        rows[1],
        "fiber 1|job|0\nworker|work|0\nworker|receive|1\nworker|fiber|0\nfiber 1|resumed|1\n");
    ct_assert_text(rows[2], "count value|-1\nlevel value|0.1\ncount value|0\nlevel "
                            "value|1.1\ncount value|1\nlevel value|2.1\n");
    ct_assert_text(rows[3], "send|receive\nreceive|done\n");
    ct_assert_text(rows[4], "upload|0x1|1\ndownload|0x2|1\n");
    ct_assert_text(rows[5], "args.file|tests/programs/"
                            "scenario.c\nargs.function|details\nargs.huge|18446744073709551615\n"
                            "args.ratio|0.25\nargs.who|caf\xC3\xA9\n");
    ct_assert_text(rows[6], "scenario\n");
    ct_assert_contains(ct_test_read("trace.json", NULL), "\"value\":9007199254740993}");
}

Test(chrome, nesting_survives_equal_timestamps)
{
    struct ct_event events[] = {
        {0},
        named(CT_BEGIN, "outer", 1000),
        named(CT_BEGIN, "inner", 1000),
        named(CT_END, "inner", 2000),
        named(CT_BEGIN, "next", 2000),
        named(CT_END, "next", 3000),
        named(CT_END, "outer", 3000),
    };

    save_events(events, CT_COUNT(events));
    ct_assert_text(
        ct_perfetto_query("trace.json",
                          CT_LIST("select name, depth, ts + dur from slice order by ts"))[0],
        "outer|0|3000\ninner|1|2000\nnext|1|3000\n");
}

Test(chrome, is_strict_json_whatever_the_names_values_and_locale)
{
    const char *name = "q\"\\\n\x01\xFF,\n{";
    struct ct_event events[] = {{0},
                                named(CT_INSTANT, name, 1500),
                                named(CT_COUNTER, "c", 2000),
                                named(CT_COUNTER, "c", 2001)};

    events[2].flags = events[3].flags = CT_REAL;
    events[2].value.real = 1.5;
    events[3].value.real = 1.25e-200;
    ct_shell("%s -i de_DE -f ISO-8859-1 ./de", ct_test_require("localedef"));
    setenv("LOCPATH", ct_test_dir(), 1);
    cr_assert(setlocale(LC_NUMERIC, "de") && *localeconv()->decimal_point == ',');
    save_events(events, CT_COUNT(events));
    setlocale(LC_NUMERIC, "C");
    ct_assert_text(ct_test_json_text(json_array_get(ct_test_json_file("trace.json"), 2), "name"),
                   "q\"\\\n\x01\xEF\xBF\xBD,\n{");
    ct_assert_text(ct_perfetto_query("trace.json", CT_LIST("select ts, value from counter"))[0],
                   "2000|1.5\n2001|1.25e-200\n");
}

Test(chrome, more_arguments_than_a_span_can_hold_become_instants)
{
    struct ct_event events[1003] = {[1] = named(CT_BEGIN, "span", 10)};

    for (size_t i = 2; i < 1002; i++)
        events[i] = named(CT_ARG, "n", 10);
    events[1002] = named(CT_END, "span", 20);
    save_events(events, CT_COUNT(events));

    json_t *trace = ct_test_json_file("trace.json");

    /* After the names of the process and the thread come the instants, the span and the stop. */
    cr_assert_eq(json_array_size(trace), 2 + (1000 - 256) + 2);
    cr_assert_eq(json_object_size(json_object_get(json_array_get(trace, 2 + 744), "args")), 256);
}

static struct ct_event with_text(enum ct_kind kind, const char *name, uint64_t time,
                                 const char *text)
{
    struct ct_event event = ct_event_with(kind, 0, time, text, strlen(text));

    event.site = ct_site_named(name);
    event.flags = CT_TEXT;
    return event;
}

Test(chrome, nested_spans_keep_their_own_names_and_arguments)
{
    struct ct_event events[] = {
        {0},
        with_text(CT_BEGIN, "", 10, "outer"),
        with_text(CT_ARG, "key", 10, "a"),
        with_text(CT_BEGIN, "", 20, "inner one"),
        with_text(CT_ARG, "key", 20, "b"),
        with_text(CT_ARG, "cut", 20, "c"),
        named(CT_END, "", 30),
        with_text(CT_ARG, "key", 30, "d"),
        named(CT_END, "", 40),
    };

    save_events(events, CT_COUNT(events));

    const char *text = ct_test_read("trace.json", NULL);

    ct_assert_contains(
        text, "\"inner one\",\"cat\":\"default\",\"args\":{\"key\":\"b\",\"cut#2\":\"c\"}");
    ct_assert_contains(text,
                       "\"outer\",\"cat\":\"default\",\"args\":{\"key\":\"a\",\"key#2\":\"d\"}");
}

Test(chrome, a_file_cut_anywhere_loads_up_to_its_last_whole_event)
{
    struct ct_event events[100];
    size_t size;

    for (size_t i = 1; i < CT_COUNT(events); i++)
        events[i] = named(CT_INSTANT, "mark", i);
    save_events(events, CT_COUNT(events));

    const char *text = ct_test_read("trace.json", &size);

    size = (size_t)(strstr(text, "{\"ph\":\"M\",\"name\":\"" CT_CHROME_STOP) - text) + 1;

    /* After the last event, before its final brace, and in the middle of it. */
    static const struct {
        size_t missing;
        const char *count;
    } cuts[] = {{2, "99\n"}, {4, "98\n"}, {20, "98\n"}};

    for (size_t i = 0; i < CT_COUNT(cuts); i++) {
        ct_test_write("cut.json", text, size - cuts[i].missing);
        ct_assert_text(
            ct_perfetto_query_unchecked("cut.json", CT_LIST("select count(*) from slice"))[0],
            cuts[i].count);
    }
}
