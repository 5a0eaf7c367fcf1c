/* Very many short-lived threads, whose ids and rings are used again. */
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
