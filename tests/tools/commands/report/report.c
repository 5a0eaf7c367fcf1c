/* Tests of `cactus-trace report`: the HTML that it writes, and what a browser draws from it. */
#include <float.h>
#include <math.h>

#include "support/streams/generate.h"
#include "tools/commands/report/fixture.h"

Test(report, shows_the_worst_tick)
{
    ct_script_robot("t.ctrace", true);
    report("t.ctrace");

    const char *const *read = use_page(
        VERDICT, "text #verdict li", "text .summary", "text .gantt .lane", "text .gantt .name",
        "count .gantt .off-cpu.preempted", "count .gantt .flow", "count .bin.over", "count .line");

    ct_assert_text(read[0], "tick missed its 500.0 us budget 2 times in 2,000");
    ct_assert_contains(read[1], "1.400 ms at 1.230100 s on control");
    ct_assert_contains(read[2], "preempted for 1.260 ms");
    ct_assert_text(read[3], "control|planner");
    ct_assert_contains(read[4], "solve  1.34 ms");
    ct_assert_text(read[5], "1");
    ct_assert_text(read[6], "1");
    ct_assert_text(read[7], "2");
    ct_assert_text(read[8], "11"); /* 6 spans, 2 loops, a flow and 2 counters */
}

/* The chart's bars come from the second pass over the trace, and the verdict from the first. */
Test(report, both_passes_keep_to_the_interval)
{
    ct_script_robot("t.ctrace", true);
    ct_command_output("report", "t.ctrace", "--from", "1.0005s", "--to", "1.5005s", "-o",
                      "report.html");

    const char *const *read = use_page(VERDICT, "text #verdict li", "text .gantt .name");

    ct_assert_text(read[0], "tick missed its 500.0 us budget 1 time in 500");
    ct_assert_contains(read[1], "1.400 ms at 1.230100 s on control");
    ct_assert_contains(read[2], "solve  1.34 ms");
}

Test(report, draws_a_budget_of_0_as_missed)
{
    ct_script_open("t.ctrace");

    uint32_t thread = ct_script_thread(100, "main");

    for (uint64_t i = 1; i <= 2; i++) {
        ct_script_begin_budget(thread, i * 1000, "spent", 0);
        ct_script_end(thread, i * 1300);
    }
    ct_script_close(3000);
    report("t.ctrace");

    const char *const *read = use_page(VERDICT, "text .summary", "count .choice.over",
                                       "count .gantt line.budget", "count .bin.over");

    ct_assert_text(read[0], "spent missed its 0 ns budget 2 times in 2");
    ct_assert_contains(read[1], "600 ns over its budget");
    ct_assert_text(read[2], "2");
    ct_assert_text(read[3], "1");
    ct_assert_text(read[4], "2");
}

Test(report, names_stay_text)
{
    ct_script_awkward("t.ctrace");
    report("t.ctrace");

    const char *const *read = use_page("text #table-spans td.text", "text h3");

    for (const char *const *name = CT_LIST(ct_awkward_names[3], ct_awkward_names[4]); *name;
         name++) {
        ct_assert_contains(read[0], *name);
        ct_assert_contains(read[1], *name);
    }
}

Test(report, draws_a_random_stream_and_a_trace_with_only_extreme_values)
{
    ct_window_save(ct_generate_stream(11, 20000), "random.ctrace", 500, &(size_t){0});
    report("random.ctrace");
    cr_assert_str_neq(use_page("count .bin", "window 390")[0], "0");

    ct_script_open("bare.ctrace");

    uint32_t thread = ct_script_thread(100, "main");

    ct_script_real(thread, 0, "extreme", DBL_MAX);
    ct_script_real(thread, 0, "extreme", -DBL_MAX);
    ct_script_close(0);
    report("bare.ctrace");
    ct_assert_text(use_page(VERDICT)[0], "The trace has no whole span");
}

/* Every table, chart and excerpt is full, with names that grow the most when they are escaped. */
static void write_largest_trace(const char *file)
{
    char filler[300] = "";
    uint32_t threads[120];
    const char *names[120];
    uint64_t time = 0;

    memset(filler, '"', 200);
    memset(filler + 20, '<', 79);
    ct_script_open(file);
    for (size_t i = 0; i < 120; i++) {
        names[i] = ct_test_format("%zu%s%s", i, filler, filler + 100);
        threads[i] = ct_script_thread(100 + (int32_t)i, names[i]);
    }
    for (int round = 0; round < 330; round++) {
        for (size_t i = 0; i < 120; i++, time += 1000) {
            ct_script_mark(CT_FRAME, threads[i], time, names[i], 0);
            ct_script_begin_budget(threads[i], time + 1, names[i], 1);
            ct_script_real(threads[i], time + 2, names[i], -sin(round) * 1e-100);
            ct_script_mark(CT_INSTANT, threads[i], time + 3, names[i], 0);
            ct_script_mark(CT_FLOW_BEGIN, threads[i], time + 4, names[i], 1);
            ct_script_mark(CT_FLOW_END, threads[i], time + 5, names[i], 1);
            for (uint64_t k = 0; k < (round < 2 ? 400U : 0U); k++)
                ct_script_span(threads[i], time + 10 + 2 * k, 1, names[119 - k % 3]);
            ct_script_end(threads[i], time + (round < 2 ? 900 : 800));
        }
    }
    ct_script_close(time);
}

Test(report, stays_below_5_mb_however_much_there_is)
{
    write_largest_trace("t.ctrace");

    size_t size = strlen(report("t.ctrace"));

    cr_assert(size > 2000000 && size < 5000000, "it has %zu bytes", size);

    const char *const *read = use_page("text .omissions", "text #latency > .note",
                                       "text #counters > .note", "text #verdict li", "window 390");

    ct_assert_contains(read[0], "small items are left out");
    ct_assert_contains(read[1], "With no chart: ");
    ct_assert_contains(read[2], "With no chart: 96 more");
    ct_assert_contains(read[3], "And 100 more, which the table of budgets has.");
}

Test(report, the_verdict_follows_the_trace)
{
    CT_TICKS("plain.ctrace", 100, 300, 200);
    ct_assert_contains(report("plain.ctrace"), "class=plain><h2>The worst tick took 300 ns<");

    ct_script_robot("robot.ctrace", false);
    ct_assert_contains(report("robot.ctrace"), "class=bad><h2>tick missed");
    ct_assert_contains(ct_command_output("report", "robot.ctrace", "--to=600ms", "-o", "-"),
                       "class=good><h2>Every budget was met<");

    ct_script_open("lossy.ctrace");

    uint32_t thread = ct_script_thread(100, "main");

    ct_script_begin_budget(thread, 0, "tick", 100);
    ct_script_end(thread, 50);
    ct_script_drop(thread, 60, 1, 0);
    ct_script_close(100);
    ct_assert_contains(report("lossy.ctrace"), "class=warn><h2>The trace is incomplete");
}

Test(report, reads_a_pipe_and_json_and_overwrites_nothing)
{
    ct_script_robot("t.ctrace", true);
    ct_command_output("convert", "t.ctrace", "-o", "t.json");
    ct_shell("cat t.json | '%s' report - -o piped.html", ct_test_built("bin/cactus-trace"));

    const char *page = ct_test_read("piped.html", NULL);

    ct_assert_contains(page, "[\"preempted\",\"preempted\",0,0,60000,1260000,");
    ct_assert_failure(ct_command("report", "t.ctrace", "-o", "piped.html"), 1, "piped.html exists");
    ct_assert_text(ct_test_read("piped.html", NULL), page);
    ct_assert_failure(ct_command("report", "none.ctrace", "-o", "none.html"), 1,
                      "none.ctrace: No such file");
    cr_assert(!ct_test_exists("none.html"));
    ct_assert_failure(ct_command("report", "t.ctrace", "-o", "/dev/full"), 1,
                      "cannot write /dev/full: No space left");
    ct_assert_failure(ct_command("report", "t.ctrace"), 2, "no output given");
}
