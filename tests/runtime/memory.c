/* A program that locks its memory under the usual limit. host_memory.c explains the steps. */
#include <errno.h>

#include "runtime/fixture.h"

static struct ct_child *run_steps(const char *steps, const char *const *env)
{
    return run_host(.argv = CT_LIST(host("memory"), "run", steps), .env = env);
}

static struct ct_child *assert_traces(const char *steps, long long ticks, const char *const *env)
{
    struct ct_child *child = run_steps(steps, env);

    cr_assert_eq(reported(child, "code"), 0, "%s: %s", steps, child->out);
    cr_assert_gt(reported(child, "locked_kib"), 0);
    assert_count(load_trace("trace.json"), "tick", ticks);
    ct_shell("rm trace.*");
    return child;
}

#define ORDERS CT_LIST("lirw", "ilrw", "irlw", "lriw", "irwl")

Test(memory, the_defaults_fit_in_any_order)
{
    for (const char *const *steps = ORDERS; *steps; steps++) {
        assert_traces(*steps, 2000, CT_LIST(TO_FILE));
        assert_traces(*steps, 2000, CT_LIST("CACTUS_TRACE_OUTPUT=trace.json,trace.ctrace"));
        assert_traces(
            *steps, 2000,
            CT_LIST(TO_FILE, ct_test_format("CACTUS_TRACE_BLACK_BOX=%s", ct_test_memory_dir())));

        /* It is then as large as a small C++ program. */
        assert_traces(*steps, 2000, CT_LIST(TO_FILE, "LD_PRELOAD=libstdc++.so.6"));
    }
}

Test(memory, small_settings_fit_in_any_order_and_nothing_else_is_said_to_shrink)
{
    for (const char *const *steps = ORDERS; *steps; steps++)
        cr_assert(!strstr(assert_traces(*steps, 2000, CT_LIST(TO_FILE, SMALL))->err, "locked"));
}

/* The burst takes 1.2 MB of a ring. A user namespace has no CAP_IPC_LOCK. */
Test(memory, a_program_that_never_locks_has_the_full_sizes_under_the_same_limit)
{
    struct ct_child *child = run_host(.argv = unshared("", ":", CT_LIST(host("outputs"), "starve")),
                                      .env = CT_LIST("CACTUS_TRACE_OUTPUT=trace.json,other.json"));

    assert_count(load_trace("trace.json"), "span", reported(child, "spans"));
}

Test(memory, defaults_shrink_to_fit_what_is_locked)
{
    for (const char *const *steps = CT_LIST("lirw", "lriw"); *steps; steps++) {
        struct ct_child *child = assert_traces(*steps, 2000, CT_LIST(TO_FILE));

        ct_assert_contains(child->err, "memory is locked");
        cr_assert_lt(reported(child, "locked_kib"), 7168, "no room is left: %s", child->out);
    }
    assert_traces("lirw", 2000, CT_LIST("CACTUS_TRACE_OUTPUT=trace.json,trace.pftrace"));
}

static void assert_needs_more(const char *const *env)
{
    struct ct_child *child = run_steps("li", env);

    cr_assert_eq(reported(child, "code"), -ENOMEM, "%s: %s", env[1], child->out);
    ct_assert_contains(child->out, "the limit is 8192 KiB: raise RLIMIT_MEMLOCK");
}

Test(memory, what_was_set_is_not_shrunk_and_init_says_what_it_needs)
{
    assert_needs_more(CT_LIST(TO_FILE, "CACTUS_TRACE_RING=8M"));
    assert_needs_more(CT_LIST(TO_FILE, "CACTUS_TRACE_BUFFER=16M"));
    assert_needs_more(CT_LIST(TO_FILE, "CACTUS_TRACE_POOL=200", "CACTUS_TRACE_RING=64K"));
    assert_needs_more(CT_LIST(TO_FILE, "CACTUS_TRACE_FLIGHT=64MiB"));
}

Test(memory, a_ring_that_does_not_fit_says_so)
{
    struct ct_child *child = run_steps("lr", CT_LIST("CACTUS_TRACE_RING=8M"));

    cr_assert_eq(reported(child, "code"), -ENOMEM);
    ct_assert_contains(child->out, "this needs 8192 KiB");
}

Test(memory, tracing_goes_on_when_the_program_has_used_up_the_limit)
{
    assert_traces("lirwuw", 4000, CT_LIST(TO_FILE));
}

Test(memory, init_fails_in_words_when_nothing_is_left)
{
    struct ct_child *child = run_steps("lui", CT_LIST(TO_FILE));

    cr_assert_eq(reported(child, "code"), -ENOMEM);
    ct_assert_contains(child->out, "RLIMIT_MEMLOCK");
}

Test(memory, lttng_is_refused_if_its_threads_would_not_fit)
{
    const struct ct_child *child = run_steps("li", CT_LIST("CACTUS_TRACE_OUTPUT=lttng"));

    cr_assert_eq(reported(child, "code"), -ENOBUFS);
    ct_assert_contains(child->out, "LTTng needs");
    ct_assert_contains(child->out, "raise RLIMIT_MEMLOCK");
}
