/* Outputs that stop early, and the pieces of a run that are not all there. */
#include "formats/chrome/chrome.h"
#include "formats/ctrace/ctrace.h"
#include "stream/site.h"
#include "tools/gaps/fixture.h"

#define RULE "step count > 0"
#define ROTATED "export CACTUS_TRACE_ROTATE=64k"

static void merge(const char *files)
{
    ct_shell("ulimit -n 256; '%s' merge %s -fo all.ctrace 2>messages",
             ct_test_built("bin/cactus-trace"), files);
}

Test(outputs, a_file_that_could_not_grow_is_incomplete_in_every_format)
{
    record_steps("ulimit -f 80", "t.json");
    ct_test_json_file("t.json");
    assert_incomplete("t.json", RULE, "output_failed");

    record_steps("ulimit -f 80", "t.ctrace");
    ct_assert_status(ct_command("check", "t.ctrace", RULE), 1);
    ct_assert_status(ct_command("check", "t.ctrace", RULE, "gaps == 1"), 0);

    record_steps("ulimit -f 80", "t.pftrace");
    ct_assert_text(
        ct_perfetto_query_unchecked(
            "t.pftrace", CT_LIST("select count(*) from slice where name = 'cactus_trace.gap'"))[0],
        "1\n");
}

Test(outputs, a_span_whose_end_was_lost_is_not_said_to_last_until_the_stop)
{
    const struct ct_track track = {.process = {.key = 1, .pid = 1}, .tid = 1};
    const struct ct_event events[] = {ct_track_event(0, 0, &track),
                                      {.time = 5, .kind = CT_BEGIN, .site = ct_site_named("tick")},
                                      ct_event_at(CT_PROGRESS, 0, 20)};
    struct ct_error error;
    struct ct_file *file;

    cr_assert_eq(ct_file_new(&file, ct_test_path("t.ctrace"), &error), 0);

    struct ct_sink *sink = ct_ctrace_sink(file);

    cr_assert_eq(ct_sink_start(sink, &(struct ct_window){0, track.process}, &error), 0);
    cr_assert_eq(ct_sink_write(sink, events, CT_COUNT(events), &error), 0);
    cr_assert_eq(ct_sink_flush(sink, &error), 0);
    file->is_cut_short = true;
    cr_assert_eq(ct_sink_stop(sink, CT_SECOND, &error), 0);
    ct_sink_close(sink);
    ct_file_free(file);
    ct_assert_text(ct_query("t.ctrace", "select dur, cut from span"), "15,1\n");
    ct_assert_text(causes_of_gaps("t.ctrace"), "output_failed\n");
}

Test(outputs, json_that_is_cut_inside_an_event_has_no_end)
{
    ct_write_json("cut.json", "[{'ph':'X','name':'step','ts':1,'dur':2},{'ph':'X','na");
    ct_write_json("cut_object.json", "{'traceEvents':[{'ph':'X','name':'step','ts':1,'dur':2},");
    ct_write_json("open.json", "[{'ph':'X','name':'step','ts':1,'dur':2},");
    assert_incomplete("cut.json", RULE, "no_end");
    assert_incomplete("cut_object.json", RULE, "no_end");
    ct_assert_status(ct_command("check", "open.json", RULE), 0); /* which the format allows */
}

Test(outputs, a_missing_piece_is_a_gap)
{
    for (const char *const *type = CT_LIST("ctrace", "json"); *type; type++) {
        const char *pieces = ct_test_format("t*.%s", *type);

        record_steps(ROTATED, ct_test_format("t.%s", *type));
        merge(pieces);
        ct_assert_text(ct_test_read("messages", NULL), "");
        ct_assert_text(causes_of_gaps("all.ctrace"), "");
        ct_shell("rm t.1.%s", *type);
        merge(pieces);
        ct_assert_contains(ct_test_read("messages", NULL), "does not follow on from t.");
        assert_incomplete("all.ctrace", RULE, "missing_file");
    }
    ct_shell("cat t.ctrace t.2.ctrace >joined");
    assert_incomplete("joined", RULE, "missing_file");
}

/* An instant in each, all of one process. The pieces follow on unless `pause` is set. */
static void save_pieces(const char *name, struct ct_sink *(*new_sink)(struct ct_file *), int count,
                        uint64_t length, uint64_t pause)
{
    struct ct_error error;
    struct ct_file *file;

    cr_assert_eq(ct_file_new(&file, ct_test_path(name), &error), 0);

    struct ct_sink *sink = new_sink(file);

    for (uint64_t i = 0; i < (uint64_t)count; i++) {
        const uint64_t start = 1000 + i * (length + pause);
        struct ct_test_trace *trace =
            ct_test_trace_new(start, (struct ct_process){.key = 1, .pid = 1});

        ct_test_trace_put(trace, 0, CT_FRAME, start + i, "loop", 0);
        ct_window_write(ct_test_trace_finish(trace, start + length, NULL), sink, 10);
    }
    ct_sink_close(sink);
    ct_file_free(file);
}

Test(outputs, time_with_tracing_off_is_no_loss_and_no_period)
{
    save_pieces("t.ctrace", ct_ctrace_sink, 2, CT_MS, CT_SECOND);
    merge("t*.ctrace");
    ct_assert_text(causes_of_gaps("all.ctrace"), "tracing_off\n");
    ct_assert_status(ct_command("check", "all.ctrace", "gaps == 0"), 0);
    ct_assert_status(ct_command("check", "all.ctrace", "loop:loop max > 0ns"), 2);
}

Test(outputs, a_part_of_a_piece_does_not_pass_for_all_of_it)
{
    save_pieces("t.ctrace", ct_ctrace_sink, 2, CT_MS, 0);
    ct_command_output("convert", "t.ctrace", "--to=500us", "-o", "part.json");
    merge("part.json t.1.ctrace");
    ct_assert_text(causes_of_gaps("all.ctrace"), "missing_file\n");
}

Test(outputs, pieces_that_start_together_are_one_process)
{
    save_pieces("t.json", ct_chrome_sink, 12, 0, 0);
    merge("t*.json");
    ct_assert_text(ct_test_read("messages", NULL), "");
    ct_assert_text(ct_query("all.ctrace", "select count(*) from process"), "1\n");
}

Test(outputs, more_pieces_can_be_merged_than_files_can_be_open)
{
    save_pieces("t.json", ct_chrome_sink, 1001, CT_MS, 0);
    save_pieces("t.ctrace", ct_ctrace_sink, 1001, CT_MS, 0);
    for (const char *const *pieces = CT_LIST("t*.json", "t*.ctrace"); *pieces; pieces++) {
        merge(*pieces);
        ct_assert_status(ct_command("check", "all.ctrace", "loop:loop count == 1000"), 0);
    }
}
