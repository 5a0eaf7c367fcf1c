/* Scopes that C++ coroutines hold across co_await. The cases are in tests/programs/coroutines.cpp.
 */
#include "trace.h"

static json_t *run(const char *name, unsigned cut)
{
    const struct ct_child *child =
        ct_run(.argv = CT_LIST(ct_test_built("tests/programs/coroutines"), name),
               .env = CT_LIST("CACTUS_TRACE_OUTPUT=trace.json"));
    const char *message = ct_test_format("held across a suspension, closed as cut: %u\n", cut);

    ct_assert_status(child, 0);
    cr_assert_eq(ct_test_count(child->err, "closed as cut"), cut > 0, "%s", child->err);
    cr_assert_eq(ct_test_count(child->err, message), cut > 0, "%s", child->err);
    return ct_test_json_file("trace.json");
}

Test(coroutines, the_first_to_end_has_its_true_time_and_the_other_is_cut)
{
    ct_assert_text(ct_trace_outline(run("cross", 1), "main"),
                   "run(fast(slow!(fast ends)) between slow ends)");
}

Test(coroutines, span_objects_both_have_their_true_times)
{
    json_t *trace = run("cross_with_spans", 0);
    const int64_t times[] = {
        ct_trace_range_ns(trace, "b", "fast"),
        ct_trace_range_ns(trace, "b", "slow"),
        ct_trace_ns(ct_trace_only(trace, "fast ends"), "ts"),
        ct_trace_range_ns(trace, "e", "fast"),
        ct_trace_ns(ct_trace_only(trace, "between"), "ts"),
        ct_trace_ns(ct_trace_only(trace, "slow ends"), "ts"),
        ct_trace_range_ns(trace, "e", "slow"),
    };

    ct_assert_text(ct_trace_ranges(trace), "fast,slow");
    for (size_t i = 1; i < sizeof times / sizeof *times; i++)
        cr_assert_leq(times[i - 1], times[i], "%zu", i);
}

Test(coroutines, the_spans_in_which_they_are_resumed_stay_whole)
{
    ct_assert_text(ct_trace_outline(run("end_in_ticks", 2), "main"),
                   "fast!(slow!(tick(fast ends) by hand(slow ends)))");
}

Test(coroutines, one_that_outlives_its_tick_is_cut_there_and_ends_no_other)
{
    ct_assert_text(ct_trace_outline(run("outlive_a_tick", 1), "main"),
                   "first(slow!) second(slow ends goes on)");
}

Test(coroutines, a_scope_ends_when_its_coroutine_is_destroyed)
{
    ct_assert_text(ct_trace_outline(run("destroy", 0), "main"), "run(slow goes on)");
}

Test(coroutines, one_that_ends_on_another_thread_ends_nothing_there)
{
    json_t *trace = run("change_threads", 1);

    ct_assert_text(ct_trace_outline(trace, "main"), "run(slow!)");
    ct_assert_text(ct_trace_outline(trace, "worker"), "job(slow ends goes on)");
}

Test(coroutines, next_replaces_its_own_scope_wherever_it_is_resumed)
{
    ct_assert_text(ct_trace_outline(run("next_after_a_resume", 0), "main"),
                   "run(before after goes on)");
}
