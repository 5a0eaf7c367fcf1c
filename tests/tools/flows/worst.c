/* The slowest flows and the longest periods, and where their time went. */
#include "support/scripted/command_output.h"
#include "support/scripted/sample_traces.h"

/*
 * A frame goes from the camera through `detect` to `draw`. Each stage has its marker 1 ms after its
 * begin.
 */
static void write_pipeline(const char *name, uint64_t queued, uint64_t detecting)
{
    ct_script_open(name);

    const uint32_t camera = ct_script_thread(100, "camera"),
                   detector = ct_script_thread(100, "detector");
    const uint32_t screen = ct_script_thread(100, "screen");

    for (int64_t id = 0; id < 9; id++) {
        const uint64_t start = (uint64_t)id * 100 * CT_MS;
        const uint64_t taken = start + (id == 4 ? queued : 2 * CT_MS);
        const uint64_t done = taken + (id == 4 ? detecting : 5 * CT_MS);

        ct_script_begin(camera, start, "grab");
        ct_script_mark(CT_FLOW_BEGIN, camera, start, "frame", id);
        ct_script_end(camera, start + CT_MS);
        ct_script_begin(detector, taken, "detect");
        ct_script_mark(CT_FLOW_STEP, detector, taken + CT_MS, "taken", id);
        ct_script_end(detector, done);
        ct_script_begin(screen, done + 3 * CT_MS, "draw");
        ct_script_mark(CT_FLOW_END, screen, done + 4 * CT_MS, "shown", id);
        ct_script_end(screen, done + 5 * CT_MS);
    }
    ct_script_close(CT_SECOND);
}

Test(worst, why_tells_waiting_from_working_at_each_hop)
{
    write_pipeline("queue.ctrace", 40 * CT_MS, 5 * CT_MS);
    write_pipeline("work.ctrace", 2 * CT_MS, 60 * CT_MS);
    ct_assert_contains(ct_command_output("why", "queue.ctrace"),
                       "\nThe slowest flow frame, 0x4, took 49.00 ms at 0.400000 s on camera, 4.5 "
                       "times its median\n"
                       "  frame->taken took 41.00 ms (usually 3.000 ms): 40.00 ms waiting for "
                       "detector, 1.000 ms working in detect\n"
                       "  taken->shown took 8.000 ms: 4.000 ms working in detect, 3.000 ms waiting "
                       "for screen, 1.000 ms working in draw\n");

    const json_t *flow =
        ct_row(ct_json_output("why", "queue.ctrace", "work.ctrace"), "flows", "frame");
    const json_t *hop = json_array_get(json_object_get(flow, "hops"), 1);

    ct_assert_text(ct_test_json_text(flow, "trace"), "work.ctrace");
    ct_assert_figure(hop, "working_ns", 60 * CT_MS);
    ct_assert_figure(hop, "waiting_ns", 3 * CT_MS);
    ct_assert_contains(ct_command("check", "work.ctrace", "flow:frame max < 20ms")->out,
                       "59.00 ms working in detect");
}

Test(worst, a_flow_with_more_steps_than_are_kept_still_has_each_hop_and_its_whole_time)
{
    ct_script_open("t.ctrace");

    const uint32_t thread = ct_script_thread(100, "main");

    ct_script_mark(CT_FLOW_BEGIN, thread, 0, "s0", 1);
    for (uint64_t step = 1; step <= 40; step++)
        ct_script_mark(step < 40 ? CT_FLOW_STEP : CT_FLOW_END, thread, step * CT_MS,
                       ct_test_format("s%d", (int)step), 1);
    ct_script_close(CT_SECOND);
    ct_assert_status(
        ct_command("check", "t.ctrace", "flow:s30->s31 max == 1ms", "flow:s0->s40 max == 40ms"), 0);

    const json_t *hops =
        json_object_get(ct_row(ct_json_output("why", "t.ctrace"), "flows", "s0"), "hops");
    int64_t total = 0;

    for (size_t i = 0; i < json_array_size(hops); i++)
        total += ct_integer(json_array_get(hops, i), "working_ns");
    cr_assert_eq(total, 40 * CT_MS);
}

/* One flow of each name from f<first> to f<last>. That of f<n> takes n microseconds. */
static void write_named_flows(const char *name, int first, int last)
{
    ct_script_open(name);

    const uint32_t thread = ct_script_thread(100, "main");

    for (int n = first; n <= last; n++) {
        const uint64_t start = (uint64_t)n * CT_MS;

        ct_script_mark(CT_FLOW_BEGIN, thread, start, ct_test_format("f%d", n), n);
        ct_script_mark(CT_FLOW_END, thread, start + (uint64_t)n * CT_US, "done", n);
    }
    ct_script_close(CT_SECOND);
}

Test(worst, why_says_when_flows_have_more_names_than_it_keeps)
{
    write_named_flows("full.ctrace", 2, 257);
    write_named_flows("faster.ctrace", 1, 1);
    write_named_flows("over.ctrace", 1, 257);

    const json_t *full = ct_json_output("why", "full.ctrace", "full.ctrace");
    const json_t *over = ct_json_output("why", "over.ctrace");
    const json_t *joined = ct_json_output("why", "faster.ctrace", "full.ctrace");

    cr_assert(json_is_false(json_object_get(full, "flows_truncated")));
    cr_assert(json_is_true(json_object_get(over, "flows_truncated")));
    cr_assert(json_is_true(json_object_get(joined, "flows_truncated")));
    ct_assert_text(ct_test_json_text(json_array_get(json_object_get(joined, "flows"), 255), "name"),
                   "f2");
    ct_assert_contains(ct_command_output("why", "over.ctrace"), "more than 256 names");
    cr_assert_null(strstr(ct_command_output("why", "full.ctrace"), "more than 256 names"));
    ct_assert_contains(
        ct_command_output("stats", "over.ctrace", "--table=flows", "--top=0", "--csv"), "\nf1,");
}

Test(worst, the_longest_period_says_whether_the_tick_or_the_wait_was_long)
{
    ct_script_robot("t.ctrace", true);
    ct_assert_contains(
        ct_command_output("stats", "t.ctrace"),
        "  a period of control took 1.500 ms at 1.230099 s on control, 1.5 times its median\n"
        "    preempted for 1.260 ms; 1.400 ms until its last span ended (usually 140.2 us), then "
        "100.0 us until the next period\n");
    ct_assert_contains(
        ct_command_output("stats", "t.ctrace", "--table=worst_periods", "--worst=2", "--csv"),
        "\ncontrol,1000000,");
}
