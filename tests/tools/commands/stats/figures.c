/* Tests of the figures that `cactus-trace stats` gives for spans, loops, flows and counters. */
#include <math.h>

#include "support/scripted/command_output.h"
#include "support/scripted/sample_traces.h"

Test(stats, gives_each_spans_figures)
{
    ct_script_robot("robot.ctrace", true);

    const json_t *stats = ct_json_output("stats", "robot.ctrace");
    const json_t *tick = ct_row(stats, "spans", "tick");

    ct_assert_figure(tick, "count", 2000);
    ct_assert_figure(tick, "total_ns", (2000 * 140 + 420 + 1260) * CT_US);
    ct_assert_figure(tick, "self_ns", 2000 * 10 * CT_US);
    ct_assert_figure(tick, "min_ns", 140 * CT_US);
    ct_assert_near(tick, "p50_ns", 140 * CT_US);
    ct_assert_near(tick, "p999_ns", 140 * CT_US);
    ct_assert_figure(tick, "max_ns", 1400 * CT_US);
    ct_assert_figure(tick, "max_at_ns", CT_ORIGIN + 1230100 * CT_US);
    ct_assert_figure(tick, "max_tid", 101);
    ct_assert_figure(stats, "origin_ns", CT_ORIGIN);
    cr_assert_eq(json_array_size(json_object_get(stats, "spans")), 6,
                 "time off the CPU is not a span");
    ct_assert_figure(ct_row(stats, "off_cpu", "preempted"), "total_ns", 1260 * CT_US);
    ct_assert_figure(ct_row(stats, "off_cpu", "blocked"), "tid", 101);
    ct_assert_figure(ct_row(stats, "instants", "armed"), "count", 1);
    ct_assert_figure(json_object_get(stats, "logs"), "warn", 1);
}

Test(stats, chrome_json_gives_the_same_answers)
{
    ct_script_robot("robot.ctrace", true);
    ct_command_output("convert", "robot.ctrace", "-o", "robot.json");

    const json_t *own = ct_json_output("stats", "robot.ctrace");
    const json_t *json = ct_json_output("stats", "robot.json");

    for (const char *const *table = CT_LIST("worst", "spans", "loops", "budgets", "off_cpu",
                                            "flows", "counters", "instants", "logs");
         *table; table++) {
        const char *expected = ct_test_keep(json_dumps(json_object_get(own, *table), 0));

        cr_assert_str_neq(expected, "[]", "the trace has no %s", *table);
        ct_assert_text(ct_test_keep(json_dumps(json_object_get(json, *table), 0)), expected);
    }
}

Test(stats, agrees_with_perfetto)
{
    struct ct_prng random = {.state = 7};

    ct_script_open("random.ctrace");

    uint32_t thread = ct_script_thread(100, "main");

    for (uint64_t i = 0; i < 3000; i++) {
        uint64_t inner = 1 + ct_prng_below(&random, 400 * CT_US);

        ct_script_begin(thread, i * CT_MS, "outer");
        ct_script_span(thread, i * CT_MS + 1, inner, "inner");
        ct_script_end(thread, i * CT_MS + inner + 2 + ct_prng_below(&random, 5000));
    }
    ct_script_close(3 * CT_SECOND);
    ct_command_output("convert", "random.ctrace", "-o", "random.pftrace");

    const json_t *outer = ct_row(ct_json_output("stats", "random.ctrace"), "spans", "outer");
    const char *const *rows = ct_perfetto_query(
        "random.pftrace",
        CT_LIST("select count(*), sum(dur), min(dur), max(dur), ts, sum(dur) - "
                "(select sum(dur) from slice where depth = 1) from slice where name = 'outer'",
                "select ts from slice where name = 'outer' order by dur desc limit 1",
                "select dur from (select dur, row_number() over (order by dur) as n from slice "
                "where name = 'outer') where n = 2970"));
    const char *start = ct_test_format(
        "3000|%lld|%lld|%lld|", (long long)ct_integer(outer, "total_ns"),
        (long long)ct_integer(outer, "min_ns"), (long long)ct_integer(outer, "max_ns"));

    cr_assert(strncmp(rows[0], start, strlen(start)) == 0, "%s is not %s", rows[0], start);
    ct_assert_figure(outer, "self_ns", strtoll(strrchr(rows[0], '|') + 1, NULL, 10));
    ct_assert_figure(outer, "max_at_ns", strtoll(rows[1], NULL, 10));
    ct_assert_near(outer, "p99_ns", strtoll(rows[2], NULL, 10));
}

Test(stats, cut_spans_are_counted_apart)
{
    CT_TICKS("t.ctrace", 900 * CT_US, 100 * CT_US, 200 * CT_US, 800 * CT_US);

    const json_t *stats = ct_json_output("stats", "t.ctrace", "--from", "890us", "--to", "3010us");
    const json_t *tick = ct_row(stats, "spans", "tick");

    ct_assert_figure(tick, "count", 2);
    ct_assert_figure(tick, "cut", 2);
    ct_assert_figure(tick, "min_ns", 100 * CT_US);
    ct_assert_figure(tick, "total_ns", 300 * CT_US);
    ct_assert_contains(ct_command_output("stats", "t.ctrace", "--from", "890us", "--to", "3010us"),
                       "tick took 200.0 us at 0.002000 s");

    tick = ct_row(ct_json_output("stats", "t.ctrace", "--to", "5us"), "spans", "tick");
    ct_assert_figure(tick, "count", 0);
    cr_assert(json_is_null(json_object_get(tick, "max_ns")));
}

Test(stats, a_loop_of_frames_has_a_period_and_a_jitter)
{
    ct_script_robot("robot.ctrace", false);

    const json_t *stats = ct_json_output("stats", "robot.ctrace");
    const json_t *loop = ct_row(stats, "loops", "control");

    ct_assert_figure(loop, "count", 1999);
    ct_assert_near(loop, "period_ns", CT_MS);
    ct_assert_figure(loop, "jitter_ns", llround(500e3 * sqrt(2.0 / 1999)));
    ct_assert_figure(loop, "min_ns", 500 * CT_US);
    ct_assert_figure(loop, "max_ns", 1500 * CT_US);
    ct_assert_near(ct_row(stats, "loops", "replan"), "period_ns", 10 * CT_MS);
    cr_assert_eq(json_array_size(json_object_get(stats, "loops")), 2, "tick is the frames' loop");
}

Test(stats, only_spans_that_repeat_regularly_at_the_top_are_loops)
{
    struct ct_prng random = {.state = 3};
    uint64_t at = 0;

    ct_script_open("t.ctrace");

    uint32_t first = ct_script_thread(100, "first"), second = ct_script_thread(100, "second");
    uint32_t bursty = ct_script_thread(100, "bursty");

    ct_script_begin(first, 0, "main");
    ct_script_span(first, 1, 10, "step");
    for (uint64_t i = 1; i <= 100; i++) {
        ct_script_begin(first, i * CT_MS, "tick");
        for (uint64_t k = 1; k <= 20; k++)
            ct_script_span(first, i * CT_MS + k * 100, 50, "step");
        ct_script_end(first, i * CT_MS + 5000);
        ct_script_span(second, i * 700 * CT_US, 10, "tick");
        ct_script_span(bursty, at += 20 + ct_prng_below(&random, CT_MS), 10, "request");
    }
    ct_script_end(first, 101 * CT_MS);
    ct_script_close(102 * CT_MS);

    const json_t *loops = ct_json_output("stats", "t.ctrace", "--table", "loops");

    cr_assert_eq(json_array_size(loops), 2);
    ct_assert_figure(json_array_get(loops, 0), "period_ns", CT_MS);
    ct_assert_figure(json_array_get(loops, 0), "jitter_ns", 0);
    ct_assert_figure(json_array_get(loops, 1), "period_ns", 700 * CT_US);
    ct_assert_text(ct_test_json_text(json_array_get(loops, 1), "thread"), "second");
}

Test(stats, a_loop_is_followed_after_many_names_and_after_its_parent_ends_on_another_thread)
{
    ct_script_open("t.ctrace");

    uint32_t early = ct_script_thread(100, "early"), late = ct_script_thread(100, "late");

    for (uint64_t i = 0; i < 2000; i++)
        ct_script_dynamic(early, i, 1, ct_test_format("job %d", (int)i));
    ct_script_begin(early, 3000, "run");
    ct_script_begin(late, 3000, "run");
    for (uint64_t i = 1; i <= 50; i++) {
        ct_script_dynamic(late, (i == 50 ? 60 : i) * CT_MS, 10, "tick");
        if (i == 20)
            ct_script_end(early, i * CT_MS);
    }
    ct_script_end(late, 61 * CT_MS);
    ct_script_close(62 * CT_MS);
    ct_assert_figure(ct_row(ct_json_output("stats", "t.ctrace"), "loops", "tick"), "max_ns",
                     11 * CT_MS);
}

Test(stats, drops_come_first_and_make_no_false_period)
{
    ct_script_open("t.ctrace");

    uint32_t thread = ct_script_thread(100, "main");

    for (uint64_t i = 0; i < 40; i++) {
        if (i == 15)
            ct_script_drop(thread, i * CT_MS, 5, 2);
        if (i < 15 || i >= 20)
            ct_script_span(thread, i * CT_MS, 10, "tick");
    }
    ct_script_close(40 * CT_MS);

    const json_t *stats = ct_json_output("stats", "t.ctrace");
    const char *start = "Drops: 5 spans and 2 other events were dropped";

    cr_assert(strncmp(ct_command_output("stats", "t.ctrace"), start, strlen(start)) == 0);
    ct_assert_figure(json_object_get(stats, "dropped"), "spans", 5);
    ct_assert_figure(json_array_get(json_object_get(stats, "drops"), 0), "first_at_ns",
                     CT_ORIGIN + 15 * CT_MS);
    ct_assert_figure(ct_row(stats, "loops", "tick"), "max_ns", CT_MS);

    const struct ct_child *warned = ct_command("stats", "t.ctrace", "--csv");

    ct_assert_status(warned, 0);
    ct_assert_contains(warned->err, "5 spans and 2 other events");
}

Test(stats, flows_cross_processes_and_unpaired_markers_are_counted)
{
    ct_script_open("t.ctrace");

    uint32_t a = ct_script_thread(100, "a"), b = ct_script_thread(200, "b");

    ct_script_mark(CT_FLOW_END, b, 5, "stray", 9);
    ct_script_mark(CT_FLOW_BEGIN, a, 10, "job", 1);
    ct_script_mark(CT_FLOW_BEGIN, a, 20, "job", INT64_MIN + 1);
    ct_script_mark(CT_FLOW_STEP, b, 30, "taken", 1);
    ct_script_mark(CT_FLOW_END, b, 110, "done", 1);
    ct_script_mark(CT_FLOW_BEGIN, a, 120, "job", 1);
    ct_script_mark(CT_FLOW_END, b, 520, "done", INT64_MIN + 1);
    ct_script_close(1000);

    const json_t *stats = ct_json_output("stats", "t.ctrace");
    const json_t *job = ct_row(stats, "flows", "job");

    ct_assert_figure(job, "count", 2);
    ct_assert_figure(job, "min_ns", 100);
    ct_assert_figure(job, "max_ns", 500);
    ct_assert_figure(job, "unfinished", 1);
    ct_assert_text(ct_test_json_text(job, "max_id"), "0x8000000000000001");
    ct_assert_figure(ct_row(stats, "flows", "stray"), "unmatched", 1);
}

Test(stats, counters_keep_integers_exact_and_processes_apart)
{
    ct_script_open("t.ctrace");

    uint32_t a = ct_script_thread(100, "a"), b = ct_script_thread(200, "b");
    struct ct_event huge = ct_event_at(CT_COUNTER, b, 9);

    ct_script_mark(CT_COUNTER, a, 1, "big", INT64_MAX - 1);
    ct_script_mark(CT_COUNTER, a, 2, "big", INT64_MAX);
    ct_script_mark(CT_COUNTER, a, 3, "big", INT64_MIN + 1);
    ct_script_real(a, 4, "gain", NAN);
    ct_script_real(a, 5, "gain", 0.1);
    ct_script_real(a, 6, "gain", INFINITY);
    huge.flags = CT_UNSIGNED;
    huge.value.id = UINT64_MAX;
    ct_script_put(huge, "big");
    ct_script_close(10);

    const char *csv = ct_command_output("stats", "t.ctrace", "--csv", "--table", "counters");

    ct_assert_contains(csv, "name,pid,process,count,min,mean,max,last,min_at_ns,max_at_ns,nans\n");
    ct_assert_contains(csv, "big,100,robot,3,-9223372036854775807,");
    ct_assert_contains(csv, ",9223372036854775807,-9223372036854775807,10000000000000004,"
                            "10000000000000003,0\n");
    ct_assert_contains(csv, "big,200,robot,1,18446744073709551615,");
    ct_assert_contains(csv, "gain,100,robot,2,0.1,Infinity,Infinity,Infinity,");
    ct_assert_text(
        ct_test_json_text(
            ct_row(ct_json_output("stats", "t.ctrace", "--to", "8ns"), "counters", "gain"), "max"),
        "Infinity");
}

Test(stats, spans_can_be_grouped_by_process_or_thread)
{
    ct_script_open("t.ctrace");
    ct_script_span(ct_script_thread(100, "a"), 1, 100, "work");
    ct_script_span(ct_script_thread(100, "b"), 1, 200, "work");
    ct_script_dynamic(ct_script_thread(200, "c"), 1, 400, "work");
    ct_script_close(1000);

    const json_t *by_process = ct_json_output("stats", "t.ctrace", "--table=spans", "--by=process");

    ct_assert_figure(ct_row(ct_json_output("stats", "t.ctrace"), "spans", "work"), "count", 3);
    ct_assert_figure(json_array_get(by_process, 0), "pid", 200);
    ct_assert_figure(json_array_get(by_process, 1), "total_ns", 300);
    cr_assert_eq(
        json_array_size(ct_json_output("stats", "t.ctrace", "--table=spans", "--by=thread")), 3);
    ct_assert_contains(ct_command_output("stats", "t.ctrace"), "on c (robot 200)");
}
