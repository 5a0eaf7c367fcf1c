/* A budget of 0 was spent before its span began. Every command counts such a span as a miss. */
#include "support/scripted/command_output.h"
#include "support/scripted/sample_traces.h"

/* "spent" takes 300 ns and then 0 ns, each with a budget of 0. "free" has no budget. */
static void write_trace(void)
{
    ct_script_open("t.ctrace");

    uint32_t thread = ct_script_thread(100, "main");

    ct_script_begin_budget(thread, 0, "spent", 0);
    ct_script_overrun(thread, 299, "spent",
                      (struct ct_overrun){.flags = CT_HAS_CAUSE, .elapsed = 300, .preempted = 300});
    ct_script_end(thread, 300);
    ct_script_begin_budget(thread, 1000, "spent", 0);
    ct_script_end(thread, 1000);
    ct_script_span(thread, 2000, 100, "free");
    ct_script_close(3000);
}

TestSuite(zero_budget, .init = write_trace);

Test(zero_budget, stats_shows_the_budget_and_the_misses_in_either_format)
{
    ct_command_output("convert", "t.ctrace", "-o", "t.json");
    for (const char *const *file = CT_LIST("t.ctrace", "t.json"); *file; file++) {
        const json_t *stats = ct_json_output("stats", *file, "--span=spent", "--span=free");
        const json_t *spent = ct_row(stats, "budgets", "spent");

        ct_assert_figure(spent, "budget_ns", 0);
        ct_assert_figure(spent, "count", 2);
        ct_assert_figure(spent, "misses", 2);
        ct_assert_figure(spent, "preempted", 0); /* it would have missed on the CPU too */
        ct_assert_figure(ct_row(stats, "worst", "spent"), "budget_ns", 0);
        cr_assert(json_is_null(json_object_get(ct_row(stats, "worst", "free"), "budget_ns")));
        ct_assert_contains(ct_command_output("stats", *file),
                           "spent took 300 ns at 0.000000 s on main, 300 ns over its budget\n");
    }
}

Test(zero_budget, check_fails)
{
    const struct ct_child *check =
        ct_command("check", "t.ctrace", "spent misses == 0", "misses == 0");

    ct_assert_status(check, 1);
    cr_assert_eq(ct_test_count(check->out, "misses == 0: is 2, 2 over\n"), 2, "%s", check->out);
}

Test(zero_budget, diff_counts_the_misses)
{
    ct_script_open("in_time.ctrace");

    uint32_t thread = ct_script_thread(100, "main");

    ct_script_begin_budget(thread, 0, "spent", 500);
    ct_script_end(thread, 300);
    ct_script_close(1000);

    const struct ct_child *diff =
        ct_command("diff", "in_time.ctrace", "t.ctrace", "--limit", "spent misses +0%");

    ct_assert_status(diff, 1);
    ct_assert_contains(diff->err, "spent went from 0 to 2\n");
}

Test(zero_budget, sql_tells_it_from_no_budget)
{
    ct_assert_text(ct_command_output("sql", "t.ctrace", "--csv", "select name, budget from span"),
                   "name,budget\nspent,0\nspent,0\nfree,\n");
    ct_assert_text(
        ct_command_output("sql", "t.ctrace", "--csv", "select budget, elapsed from overrun"),
        "budget,elapsed\n0,300\n");
}
