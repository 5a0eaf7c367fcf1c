/* Short-lived threads, whose ids and rings are used again, and threads that live on the pool. */
#include <unistd.h>

#include "runtime/fixture.h"

/* Returns how many spans were dropped. */
static long long churn(const char *mode)
{
    struct ct_child *child =
        run_host(.argv = unshared("--pid --kill-child --mount-proc", ":",
                                  CT_LIST(host("threads"), "churn", mode)),
                 .env =
                     CT_LIST("CACTUS_TRACE_OUTPUT=trace.json,ctrace:/dev/null,perfetto:/dev/null",
                             "CACTUS_TRACE_RING=16K"),
                 .timeout_s = 170);
    const json_t *trace = load_trace("trace.json");
    const json_t *spans = events_named(trace, "life");
    long long dropped = dropped_spans(trace);

    cr_assert_eq((long long)json_array_size(spans) + dropped, reported(child, "threads"),
                 "%zu kept and %lld dropped", json_array_size(spans), dropped);
    cr_assert_gt(json_array_size(spans), 0);
    for (size_t i = 0; i < json_array_size(spans); i++)
        if (json_integer_value(json_object_get(json_array_get(spans, i), "tid")) > 400)
            cr_assert_fail("thread ids were not used again");

    /* That is 50 bytes a thread. A sanitizer keeps some of its own for each. */
    if (!CT_ANY_SANITIZER)
        cr_assert_lt(reported(child, "growth_kib"), 2048, "%s", child->out);
    return dropped;
}

Test(threads, short_lived_registered_ones_lose_nothing)
{
    cr_assert_eq(churn("registered"), 0);
}

Test(threads, short_lived_unregistered_ones_are_kept_or_counted)
{
    churn("unregistered");
}

static void assert_loses_nothing(const char *scenario, const char *span, long long count)
{
    for (const char *const *box = CT_LIST("off", ct_test_memory_dir()); *box; box++) {
        run_host(.argv = CT_LIST(host("threads"), scenario),
                 .env = CT_LIST(TO_FILE, ct_test_format("CACTUS_TRACE_BLACK_BOX=%s", *box)));
        assert_count(load_trace("trace.json"), span, count);
        ct_shell("rm trace.json");
    }
}

Test(threads, bursts_of_jobs_get_the_pools_rings_back_in_time)
{
    assert_loses_nothing("bursts", "job", 80);
}

Test(threads, busy_unregistered_ones_get_more_room)
{
    assert_loses_nothing("loops", "part", 60000);
}

Test(threads, a_registered_one_and_an_output_take_at_most_10_mib_with_the_program)
{
    if (CT_ANY_SANITIZER || sysconf(_SC_PAGESIZE) != 4096)
        cr_skip_test("a sanitizer, or larger pages, take more");
    cr_assert_leq(reported(run_host(.argv = CT_LIST(host("threads"), "resident"),
                                    .env = CT_LIST("CACTUS_TRACE_OUTPUT=trace.ctrace")),
                           "resident_kib"),
                  10240);
}

Test(threads, one_that_exits_just_after_a_stop_has_not_misused_its_spans)
{
    const struct ct_child *child =
        run_host(.argv = CT_LIST(host("toggles"), "exits"),
                 .env = CT_LIST("CACTUS_TRACE_OUTPUT=ctrace:/dev/null", SMALL));

    cr_assert_null(strstr(child->err, "never ended"), "%.2000s", child->err);
}
