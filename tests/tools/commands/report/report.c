/* Tests of `cactus-trace report`: the HTML that it writes, and what a browser draws from it. */
#include <float.h>
#include <math.h>

#include "support/scripted/command_output.h"
#include "support/scripted/sample_traces.h"
#include "support/streams/generate.h"

static const char *report(const char *trace)
{
    ct_command_output("report", trace, "-f", "-o", "report.html");
    return ct_test_read("report.html", NULL);
}

/* What Chromium shows after each step of inspect_page.js. An error or a request fails the test. */
static json_t *inspect_page(void)
{
    const char *step;
    json_t *view;

    ct_test_require("chromium");

    json_t *views = ct_test_json(ct_output_of(
        ct_run(.argv = CT_LIST(ct_test_require("node"),
                               ct_test_source("tests/tools/commands/report/inspect_page.js"),
                               ct_test_path("report.html")),
               .timeout_s = 150)));

    cr_assert_not_null(json_object_get(views, "first"));
    json_object_foreach(views, step, view) cr_assert_str_empty(
        ct_test_json_text(view, "problems"), "%s: %s", step, ct_test_json_text(view, "problems"));
    return views;
}

static const char *text_after(const json_t *views, const char *step, const char *what)
{
    return ct_test_json_text(json_object_get(views, step), what);
}

/* The position or width of the gantt chart's first bar. */
static double bar_after(const json_t *views, const char *step, const char *what)
{
    const json_t *value =
        json_object_get(json_object_get(json_object_get(views, step), "bar"), what);

    cr_assert(json_is_number(value), "no bar after the step %s", step);
    return json_number_value(value);
}

Test(report, shows_the_worst_tick_and_can_be_explored)
{
    ct_script_robot("t.ctrace", true);
    report("t.ctrace");

    const json_t *views = inspect_page(), *first = json_object_get(views, "first");

    ct_assert_text(text_after(views, "first", "verdict"),
                   "tick missed its 500.0 us budget 2 times in 2,000");
    ct_assert_contains(text_after(views, "first", "findings"), "1.400 ms at 1.230100 s on control");
    ct_assert_contains(text_after(views, "first", "summary"), "preempted for 1.260 ms");
    ct_assert_text(text_after(views, "first", "lanes"), "control|planner");
    ct_assert_contains(text_after(views, "first", "bars"), "solve  1.34 ms");
    ct_assert_figure(first, "preemptions", 1);
    ct_assert_figure(first, "flows", 1);
    ct_assert_figure(first, "binsOver", 2);
    ct_assert_figure(first, "lines", 6 + 2 + 1 + 2); /* spans, loops, flows and counters */

    ct_assert_text(text_after(views, "hovered", "tip"), "tick|1.4 ms|at 1.230100 s");
    cr_assert_float_eq(bar_after(views, "dragged", "x"), bar_after(views, "first", "x") + 50, 1);
    cr_assert_lt(bar_after(views, "scrolled", "width"), 0.9 * bar_after(views, "first", "width"));
    cr_assert_float_eq(bar_after(views, "fitted", "width"), bar_after(views, "first", "width"),
                       0.1);
    cr_assert_gt(bar_after(views, "zoomed", "width"), 1.2 * bar_after(views, "first", "width"));
    ct_assert_contains(text_after(views, "widest", "axis"), "-1 ms");
    ct_assert_contains(text_after(views, "second", "summary"), "tick took 560.0 us at 0.700100 s");
}

/* The chart's bars come from the second pass over the trace, and the verdict from the first. */
Test(report, both_passes_keep_to_the_interval)
{
    ct_script_robot("t.ctrace", true);
    ct_command_output("report", "t.ctrace", "--from", "1.0005s", "--to", "1.5005s", "-o",
                      "report.html");

    const json_t *views = inspect_page();

    ct_assert_text(text_after(views, "first", "verdict"),
                   "tick missed its 500.0 us budget 1 time in 500");
    ct_assert_contains(text_after(views, "first", "findings"), "1.400 ms at 1.230100 s on control");
    ct_assert_contains(text_after(views, "first", "bars"), "solve  1.34 ms");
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

    const json_t *views = inspect_page(), *first = json_object_get(views, "first");

    ct_assert_text(text_after(views, "first", "verdict"),
                   "spent missed its 0 ns budget 2 times in 2");
    ct_assert_contains(text_after(views, "first", "summary"), "600 ns over its budget");
    ct_assert_figure(first, "choicesOver", 2);
    ct_assert_figure(first, "budgetLines", 1);
    ct_assert_figure(first, "binsOver", 2);
}

Test(report, names_stay_text)
{
    ct_script_awkward("t.ctrace");
    report("t.ctrace");

    const json_t *views = inspect_page();

    for (const char *const *name = CT_LIST(ct_awkward_names[3], ct_awkward_names[4]); *name;
         name++) {
        ct_assert_contains(text_after(views, "first", "cells"), *name);
        ct_assert_contains(text_after(views, "first", "cards"), *name);
    }
}

Test(report, draws_a_random_stream_and_a_trace_with_only_extreme_values)
{
    ct_window_save(ct_generate_stream(11, 20000), "random.ctrace", 500, &(size_t){0});
    report("random.ctrace");
    cr_assert_gt(ct_integer(json_object_get(inspect_page(), "first"), "bins"), 0);

    ct_script_open("bare.ctrace");

    uint32_t thread = ct_script_thread(100, "main");

    ct_script_real(thread, 0, "extreme", DBL_MAX);
    ct_script_real(thread, 0, "extreme", -DBL_MAX);
    ct_script_close(0);
    report("bare.ctrace");
    ct_assert_text(text_after(inspect_page(), "first", "verdict"), "The trace has no whole span");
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

    const json_t *views = inspect_page();

    ct_assert_contains(text_after(views, "first", "note"), "small items are left out");
    ct_assert_contains(text_after(views, "hovered", "tip"), "|899 ns|");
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
