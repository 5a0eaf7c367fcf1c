/* Our round_trip files, read back. */
#include "stream/site.h"
#include "support/command/traces.h"

static void record_scenario(void)
{
    ct_assert_status(ct_run(.argv = CT_LIST(ct_test_built("tests/programs/scenario")),
                            .env = CT_LIST("CACTUS_TRACE_OUTPUT=live.json,live.ctrace")),
                     0);
}

/* JSON has no place for a log's format, nor for whether a name was made at run time. */
static const char *comparable(const char *name)
{
    const char *listing = ct_list_file_events(name);

    ct_test_write("listing", listing, strlen(listing));
    return ct_shell(
        "sed -E \"s/ log .* (info|error) '/ log \\1 '/; "
        "s/ begin .*joint 7.*/ begin joint 7/; s/ end (details|joint 7)$/ end/\" listing");
}

Test(round_trip, json_gives_the_events_that_ctrace_does)
{
    record_scenario();
    ct_assert_same_lines(comparable("live.json"), comparable("live.ctrace"));

    const struct ct_recorded_window *json = ct_window_of_file("live.json", NULL);
    const struct ct_recorded_window *ctrace = ct_window_of_file("live.ctrace", NULL);

    cr_assert(memcmp(&json->window, &ctrace->window, sizeof json->window) == 0);
    for (int kind = CT_BEGIN; kind < CT_PROGRESS; kind++)
        cr_assert(ct_window_count(json, kind, NULL) > 0 || kind == CT_DROPPED, "kind %d", kind);
}

/* Arrows are numbered in the order written, and the order between threads is free. */
static const char *sorted_lines(const char *name)
{
    return ct_shell("sed 's/,$//' %s | grep -av '^{\"ph\":\"[stf]\"' | LC_ALL=C sort -u", name);
}

Test(round_trip, json_converts_to_itself)
{
    record_scenario();
    ct_assert_status(ct_run_command("convert", "live.json", "-o", "again.json"), 0);
    ct_assert_same_lines(sorted_lines("again.json"), sorted_lines("live.json"));
}

Test(round_trip, json_keeps_every_kind_of_invented_event)
{
    for (uint64_t seed = 1; seed <= 5; seed++) {
        const struct ct_recorded_window *window = ct_generate_stream(seed, 5000);

        ct_window_save(window, ct_test_format("%d.ctrace", (int)seed), 500, NULL);
        ct_assert_status(
            ct_run_command("convert", ct_test_format("%d.ctrace", (int)seed), "-fo", "a.json"), 0);

        const struct ct_recorded_window *back = ct_window_of_file("a.json", NULL);

        for (int kind = CT_BEGIN; kind < CT_PROGRESS; kind++)
            cr_assert_eq(ct_window_count(back, kind, NULL), ct_window_count(window, kind, NULL),
                         "seed %d, kind %d", (int)seed, kind);
    }
}

Test(round_trip, ctrace_is_read_gzipped_and_past_damage)
{
    const struct ct_recorded_window *window = ct_generate_stream(1, 3000);
    size_t size;
    char *bytes = (char *)ct_window_save(window, "a.ctrace", 100, &size);

    ct_shell("gzip <a.ctrace >packed");
    ct_assert_same_window(ct_window_of_file("packed", NULL), window);
    bytes[size / 2] ^= 1;
    ct_test_write("bad.ctrace", bytes, size);

    struct ct_child *merge = ct_run_command("merge", "bad.ctrace", "packed", "-o", "out.json");

    ct_assert_status(merge, 0);
    cr_assert_eq(ct_test_count(merge->err, "fails its checksum"), 1, "%s", merge->err);
}

Test(round_trip, windows_in_one_file_become_one)
{
    for (int i = 0; i < 2; i++) {
        struct ct_test_trace *trace =
            ct_test_trace_new(100 * i, (struct ct_process){.key = 1, .pid = 5 + i});

        ct_test_trace_put(trace, 0, CT_BEGIN, 100 * i + 1, "a", 0);
        ct_test_trace_finish(trace, 100 * i + 50, i ? "b" : "a");
    }
    ct_shell("cat a b >ab; cat b a >ba");
    ct_assert_text(ct_list_file_events("ab"),
                   "1 5/5 begin a\n50 5/5 end a cut\n101 6/6 begin a\n150 6/6 end a cut\n");
    ct_assert_command(1, "not in time order", "convert", "ba", "-o", "out.json");
}
