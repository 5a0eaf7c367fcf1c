/* Files that the library's own outputs wrote, read back. */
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
    static const enum ct_kind recorded[] = {CT_BEGIN,    CT_END,   CT_ARG,        CT_COUNTER,
                                            CT_INSTANT,  CT_FRAME, CT_FLOW_BEGIN, CT_FLOW_STEP,
                                            CT_FLOW_END, CT_LOG,   CT_OVERRUN,    CT_SNAPSHOT};

    record_scenario();
    ct_assert_same_lines(comparable("live.json"), comparable("live.ctrace"));

    const struct ct_recorded_window *json = ct_window_of_file("live.json", NULL);
    const struct ct_recorded_window *ctrace = ct_window_of_file("live.ctrace", NULL);

    cr_assert(memcmp(&json->window, &ctrace->window, sizeof json->window) == 0);
    for (size_t i = 0; i < CT_COUNT(recorded); i++)
        cr_assert_gt(ct_window_count(json, recorded[i], NULL), 0, "%s", ct_kinds[recorded[i]].name);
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
    ct_assert_contains(sorted_lines("live.json"), "{\"ph\":\"X\"");
    ct_assert_same_lines(sorted_lines("again.json"), sorted_lines("live.json"));
}

Test(round_trip, json_keeps_every_kind_of_generated_event)
{
    for (uint64_t seed = 1; seed <= 5; seed++) {
        const struct ct_recorded_window *window = ct_generate_stream(seed, 5000);

        ct_window_save(window, ct_test_format("%d.ctrace", (int)seed), 500, NULL);
        ct_assert_status(
            ct_run_command("convert", ct_test_format("%d.ctrace", (int)seed), "-fo", "a.json"), 0);

        const struct ct_recorded_window *back = ct_window_of_file("a.json", NULL);

        for (int kind = 0; kind < CT_KIND_LIMIT; kind++)
            if (!(ct_kinds[kind].traits & CT_STRUCTURAL))
                cr_assert_eq(ct_window_count(back, kind, NULL), ct_window_count(window, kind, NULL),
                             "seed %d, kind %d", (int)seed, kind);
    }
}

Test(round_trip, generic_instants_are_rebuilt_from_their_fields)
{
    ct_write_json(
        "in.json",
        "[{'ph':'i','ts':1,'name':'cactus_trace.dropped',"
        "'args':{'spans':2,'events':'18446744073709551615'}},"
        "{'ph':'i','ts':2,'name':'cactus_trace.overrun','args':{'span':'a','budget_ns':3,"
        "'elapsed_ns':4,'preempted_ns':5,'blocked_ns':6,'page_faults':7,'still_open':true}},"
        "{'ph':'i','ts':3,'name':'cactus_trace.overrun','args':{'span':'a','budget_ns':3,"
        "'elapsed_ns':4}},"
        "{'ph':'i','ts':4,'name':'cactus_trace.snapshot','args':{'reason':'late'}},"
        "{'ph':'i','ts':5,'name':'cactus_trace.dropped','args':{'spans':-1}}]");
    ct_assert_text(ct_list_file_events("in.json"),
                   "1000 0/0 cactus_trace.dropped 2 18446744073709551615\n"
                   "2000 0/0 cactus_trace.overrun a 3 3 4 5 6 7\n"
                   "3000 0/0 cactus_trace.overrun a 0 3 4 0 0 0\n"
                   "4000 0/0 cactus_trace.snapshot 'late'\n"
                   "5000 0/0 begin cactus_trace.dropped\n5000 0/0 arg spans -1\n"
                   "5000 0/0 end cactus_trace.dropped\n");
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
            ct_test_trace_new(100 * i, (struct ct_process){.key = 1U + (i > 0), .pid = 5 + i});

        ct_test_trace_put(trace, 0, CT_BEGIN, 100 * i + 1, "a", 0);
        ct_test_trace_finish(trace, 100 * i + 50, i ? "b" : "a");
    }
    ct_shell("cat a b >ab; cat b a >ba");
    ct_assert_text(ct_list_file_events("ab"),
                   "1 5/5 begin a\n50 5/5 end a cut\n101 6/6 begin a\n150 6/6 end a cut\n");
    ct_assert_command(1, "not in time order", "convert", "ba", "-o", "out.json");
}
