/* Tests of how `cactus-trace stats` explains a span's worst case. */
#include "support/scripted/command_output.h"
#include "support/scripted/sample_traces.h"

static const char *reason_of(const char *file, const char *span)
{
    return ct_test_json_text(ct_row(ct_json_output("stats", file), "spans", span), "max_reason");
}

Test(reasons, one_command_says_how_long_when_and_why)
{
    ct_script_robot("robot.ctrace", true);
    ct_assert_contains(
        ct_command_output("stats", "robot.ctrace"),
        "Worst\n  tick took 1.400 ms at 1.230100 s on control, 10.0 times its median "
        "and 900.0 us over its budget\n    preempted for 1.260 ms; 1.340 ms in solve "
        "(usually 80.06 us)\n");
}

Test(reasons, without_the_scheduler_the_reason_names_inner_spans)
{
    ct_script_robot("robot.ctrace", false);
    ct_assert_text(reason_of("robot.ctrace", "tick"), "1.340 ms in solve (usually 80.06 us)");
}

Test(reasons, misses_are_counted_by_cause)
{
    ct_script_robot("robot.ctrace", true);

    const json_t *tick = ct_row(ct_json_output("stats", "robot.ctrace"), "budgets", "tick");

    ct_assert_figure(tick, "count", 2000);
    ct_assert_figure(tick, "misses", 2);
    ct_assert_figure(tick, "preempted", 1);
    ct_assert_figure(tick, "running", 1);
    ct_assert_figure(tick, "blocked", 0);
    ct_assert_figure(tick, "worst_ns", 1400 * CT_US);
}

Test(reasons, an_overrun_reported_twice_is_one_miss)
{
    ct_script_open("t.ctrace");

    uint32_t thread = ct_script_thread(100, "main");

    ct_script_begin_budget(thread, 0, "tick", 100);
    ct_script_begin(thread, 10, "read");
    ct_script_overrun(thread, 500, "tick", (struct ct_overrun){CT_STILL_OPEN, 100, 500, 0, 0, 0});
    ct_script_end(thread, 990);
    ct_script_overrun(thread, 999, "tick", (struct ct_overrun){CT_HAS_CAUSE, 100, 1000, 0, 950, 3});
    ct_script_end(thread, 1000);
    ct_script_begin_budget(thread, 2000, "tick", 100);
    ct_script_end(thread, 2100);
    ct_script_close(3000);

    const json_t *tick = ct_row(ct_json_output("stats", "t.ctrace"), "budgets", "tick");

    ct_assert_figure(tick, "misses", 1);
    ct_assert_figure(tick, "blocked", 1);
    ct_assert_text(ct_test_json_text(tick, "reason"),
                   "blocked for 950 ns, 3 page faults; 980 ns in read");
}

Test(reasons, time_off_the_cpu_counts_whether_it_comes_before_or_after_its_span)
{
    ct_script_open("t.ctrace");

    uint32_t other = ct_script_thread(100, "other"), thread = ct_script_thread(100, "main");
    uint32_t lane = ct_script_lane(thread, CT_SCHED_LANE, "main (off CPU)");

    ct_script_off_cpu(lane, thread, 50, 150, "preempted");
    ct_script_span(thread, 100, 500, "tick");
    ct_script_span(other, 100, 500, "bystander");
    ct_script_off_cpu(lane, thread, 300, 200, "preempted");
    ct_script_off_cpu(lane, thread, 550, 400, "blocked");
    ct_script_off_cpu(lane, thread, 960, 10, "blocked");
    ct_script_close(1000);
    ct_assert_text(reason_of("t.ctrace", "tick"),
                   "preempted for 300 ns, blocked for 50 ns; 500 ns in tick itself");
    ct_assert_text(reason_of("t.ctrace", "bystander"), "500 ns in bystander itself");
}

Test(reasons, an_unusually_slow_inner_span_comes_before_a_larger_one)
{
    ct_script_open("t.ctrace");

    uint32_t thread = ct_script_thread(100, "main");

    for (uint64_t i = 0, at = 0; i < 10; i++, at += CT_MS) {
        uint64_t extra = i == 4 ? 200 * CT_US : 0;

        ct_script_begin(thread, at, "tick");
        ct_script_span(thread, at, 500 * CT_US, "always slow");
        ct_script_begin(thread, at + 500 * CT_US, "wrapper");
        ct_script_span(thread, at + 500 * CT_US, 10 * CT_US + extra, "culprit");
        ct_script_end(thread, at + 510 * CT_US + extra);
        ct_script_end(thread, at + 510 * CT_US + extra);
    }
    ct_script_close(10 * CT_MS);
    ct_assert_text(reason_of("t.ctrace", "tick"),
                   "210.0 us in culprit (usually 10.00 us), 500.0 us in always slow");
}

Test(reasons, a_rare_inner_span_comes_first)
{
    ct_script_open("t.ctrace");

    uint32_t thread = ct_script_thread(100, "main");

    for (uint64_t i = 0, at = 0; i < 20; i++, at += CT_MS) {
        ct_script_begin(thread, at, "tick");
        ct_script_span(thread, at, 500, "work");
        if (i % 7 == 0)
            ct_script_span(thread, at + 500, 200, "retry");
        ct_script_end(thread, at + (i % 7 ? 500 : 700));
    }
    ct_script_close(20 * CT_MS);
    ct_assert_text(reason_of("t.ctrace", "tick"), "200 ns in retry, 500 ns in work");
}

Test(reasons, any_number_of_inner_spans_add_up)
{
    ct_script_open("t.ctrace");

    uint32_t thread = ct_script_thread(100, "main");

    ct_script_begin(thread, 0, "main");
    ct_script_span(thread, 0, 1000, "small");
    ct_script_begin(thread, 1000, "batch");
    for (uint64_t i = 1; i <= 5000; i++) {
        ct_script_span(thread, i * 1000, 999, "small");
        ct_script_dynamic(thread, i * 1000 + 999, 1, ct_test_format("item %d", (int)i));
    }
    ct_script_end(thread, 5001000);
    ct_script_end(thread, 5001000);
    ct_script_close(6000000);
    ct_assert_text(reason_of("t.ctrace", "batch"), "4.995 ms in 5,000 x small");
}

Test(reasons, a_tick_that_never_ended_is_the_worst)
{
    ct_script_open("t.ctrace");

    uint32_t thread = ct_script_thread(100, "main");

    ct_script_span(thread, 0, 100, "tick");
    ct_script_begin(thread, 1000, "tick");
    ct_script_begin(thread, 1010, "lock");
    ct_script_close(CT_SECOND + 1000);
    ct_assert_contains(ct_command_output("stats", "t.ctrace"),
                       "tick took at least 1.000 s at 0.000001 s");
    ct_assert_contains(ct_command_output("stats", "t.ctrace"), "\n    1.000 s in lock\n");
}

Test(reasons, other_spans_and_more_cases_can_be_asked_for)
{
    ct_script_robot("robot.ctrace", true);
    ct_assert_text(
        ct_command_output("stats", "robot.ctrace", "--span=solve", "--worst=2", "--table=worst",
                          "--csv"),
        "name,duration_ns,at_ns,pid,tid,thread,cut,budget_ns,preempted_ns,blocked_ns,reason,"
        "cause,culprit\n"
        "solve,1340000,10000001230135001,100,101,control,false,,1260000,0,"
        "\"preempted for 1.260 ms; 1.340 ms in solve itself (usually 80.06 us)\",,\n"
        "solve,500000,10000000700135001,100,101,control,false,,0,0,"
        "500.0 us in solve itself (usually 80.06 us),,\n");

    ct_assert_failure(ct_command("stats", "robot.ctrace", "--span=slove"), 1,
                      "did you mean 'solve'?");
}

Test(reasons, the_example_controllers_slow_read_is_found)
{
    ct_assert_status(ct_run(.argv = CT_LIST(ct_test_built("examples/controller"), "1"),
                            .env = CT_LIST("CACTUS_TRACE_OUTPUT=run.ctrace")),
                     0);

    const json_t *stats = ct_json_output("stats", "run.ctrace");
    int64_t slow_read = ct_integer(ct_row(stats, "spans", "retry encoder"), "max_at_ns");
    const json_t *around = ct_json_output("stats", "run.ctrace", "--span=retry encoder", "--from",
                                          ct_test_format("@%lld", (long long)slow_read));

    cr_assert_geq(ct_integer(ct_row(stats, "budgets", "tick"), "misses"), 1);
    ct_assert_figure(ct_row(stats, "loops", "control"), "count",
                     ct_integer(ct_row(stats, "spans", "tick"), "count") - 1);
    ct_row(stats, "worst", "tick");
    ct_assert_figure(ct_row(around, "worst", "retry encoder"), "at_ns", slow_read);
}
