/* A file that has lost the very block that holds its one slow tick. */
#include "formats/ctrace/block.h"
#include "tools/gaps/fixture.h"

#define RULE "tick max < 30ms"
#define TICKS_IN_BLOCK 10
#define EVENTS_IN_TICK 5

/*
 * 100 ticks of 100 us, one every 100 ms, of which number 55 takes 50 ms. A flow goes from each to
 * the next. The tick numbered n is in block n / 10 + 1.
 */
static void save_run(void)
{
    struct ct_test_trace *trace = ct_test_trace_new(0, (struct ct_process){.key = 1, .pid = 1});

    for (uint64_t tick = 0; tick < 100; tick++) {
        const uint64_t time = tick * 100 * CT_MS;

        if (tick) { /* the first has the track's declaration and a marker in place of these */
            ct_test_trace_put(trace, 0, CT_PROGRESS, time, "", 0);
            ct_test_trace_put(trace, 0, CT_FLOW_END, time, "handover", tick);
        } else {
            ct_test_trace_put(trace, 0, CT_INSTANT, time, "start", 0);
        }
        ct_test_trace_put(trace, 0, CT_FLOW_BEGIN, time, "handover", tick == 49 ? 60 : tick + 1);
        ct_test_trace_put(trace, 0, CT_BEGIN, time, "tick", 0);
        ct_test_trace_put(trace, 0, CT_END, time + (tick == 55 ? 50 * CT_MS : 100 * CT_US), "tick",
                          0);
    }
    ct_window_save(ct_test_trace_finish(trace, 10 * CT_SECOND, NULL), "whole.ctrace",
                   (size_t)TICKS_IN_BLOCK * EVENTS_IN_TICK, NULL);
}

static void set_up(void)
{
    struct ct_block_header header;
    size_t size, at = 0;

    save_run();

    uint8_t *bytes = (uint8_t *)ct_test_read("whole.ctrace", &size);

    for (int block = 0; block < 6; block++) {
        cr_assert(ct_block_header_read(bytes + at, &header));
        at += CT_BLOCK_HEADER_SIZE + header.size;
    }
    ct_test_write("cut.ctrace", bytes, at);
    bytes[at + CT_BLOCK_HEADER_SIZE + 20] ^= 1;
    ct_test_write("flipped.ctrace", bytes, size);
}

TestSuite(damage, .init = set_up);

Test(damage, the_whole_run_has_no_gap_and_breaks_the_rule)
{
    ct_assert_status(ct_command("check", "whole.ctrace", RULE), 1);
    ct_assert_status(ct_command("check", "whole.ctrace", "gaps == 0"), 0);
    ct_assert_figure(ct_json_output("stats", "whole.ctrace"), "gap_count", 0);
}

Test(damage, a_flipped_bit_gives_a_gap_with_its_place_and_size)
{
    assert_incomplete("flipped.ctrace", RULE, "damage");

    /* CT_PROGRESS is not counted. */
    ct_assert_text(ct_query("flipped.ctrace", "select ts, ts + dur, events from gap"),
                   "4900000000,6000000000,40\n");
}

Test(damage, a_cut_file_has_no_end)
{
    assert_incomplete("cut.ctrace", RULE, "no_end");
    ct_assert_status(ct_command("check", "cut.ctrace", RULE, "--from=1s"), 1);
}

Test(damage, a_limit_of_diff_fails_on_either_run_unless_a_limit_allows_it)
{
    for (const char *const *name = CT_LIST("flipped.ctrace", "cut.ctrace"); *name; name++) {
        ct_assert_command(1, *name, "diff", "whole.ctrace", *name, "--limit=tick p50 +10%");
        ct_assert_command(1, *name, "diff", *name, "whole.ctrace", "--limit=tick p50 +10%");
        ct_assert_status(
            ct_command("diff", "whole.ctrace", *name, "--limit=tick p50 +10%", "--limit=gaps <= 1"),
            0);
    }
}

Test(damage, every_summary_says_it_first)
{
    static const char start[] = "The trace is incomplete: 40 events are missing from 4.900000 s";

    for (const char *const *name = CT_LIST("stats", "why"); *name; name++) {
        cr_assert_eq(strncmp(ct_command_output(*name, "flipped.ctrace"), start, strlen(start)), 0);
        ct_assert_figure(ct_json_output(*name, "flipped.ctrace"), "gap_count", 1);
    }
    ct_assert_command(0, "is incomplete", "stats", "flipped.ctrace", "--csv");
    ct_assert_command(0, "is incomplete", "sql", "flipped.ctrace", "select 1");
    ct_assert_contains(ct_command_output("report", "flipped.ctrace", "-o", "-"),
                       "<h2>The trace is incomplete");
}

Test(damage, no_period_or_latency_is_measured_across_it)
{
    const json_t *stats = ct_json_output("stats", "flipped.ctrace");

    ct_assert_status(ct_command("check", "flipped.ctrace", "loop:tick max == 100ms", "gaps == 1"),
                     0);
    ct_assert_figure(ct_row(stats, "flows", "handover"), "max_ns", 100 * CT_MS);
    ct_assert_figure(ct_row(stats, "flows", "handover"), "cut", 2);
    ct_assert_text(ct_query("flipped.ctrace", "select max(dur) from flow"), "100000000\n");
}

Test(damage, it_survives_every_conversion_and_merge)
{
    const char *const gaps = "select * from gap";

    for (const char *const *name = CT_LIST("flipped.ctrace", "cut.ctrace"); *name; name++) {
        const char *expected = ct_query(*name, gaps);

        ct_command_output("convert", *name, "-fo", "a.json");
        ct_command_output("convert", "a.json", "-fo", "b.ctrace");
        ct_command_output("merge", "b.ctrace", "-fo", "c.json");
        ct_command_output("convert", "c.json", "-fo", "d.sqlite");
        cr_assert_str_not_empty(expected);
        ct_assert_text(ct_query("d.sqlite", gaps), expected);
        ct_assert_status(ct_command("check", "c.json", RULE), 1);
    }
}

Test(damage, perfetto_shows_it_in_both_formats)
{
    for (const char *const *name = CT_LIST("a.json", "a.pftrace"); *name; name++) {
        ct_command_output("convert", "flipped.ctrace", "-o", *name);
        ct_assert_text(
            ct_perfetto_query(
                *name, CT_LIST("select ts, display_value from slice join args using (arg_set_id) "
                               "where name = 'cactus_trace.gap' order by key"))[0],
            "4900000000|damage\n4900000000|1100000000\n4900000000|40\n");
    }
}

Test(damage, a_part_of_the_trace_has_the_gap_if_it_overlaps_it)
{
    ct_assert_status(ct_command("check", "flipped.ctrace", RULE, "--to=4s"), 0);
    ct_assert_status(ct_command("check", "flipped.ctrace", RULE, "--from=7s"), 0);
    ct_assert_status(ct_command("check", "flipped.ctrace", RULE, "--from=5.5s"), 1);
}
