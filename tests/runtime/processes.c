/* Fork, clone, daemon() and exec in a traced program, and one that closes every descriptor. */
#include "runtime/fixture.h"

static void fork_children(const char *program, const char *mode, size_t traced)
{
    size_t files;

    run_host(.argv = CT_LIST(host(program), "fork", mode), .env = CT_LIST(TO_FILE, SMALL));

    const json_t *parent = load_trace("trace.json");
    const json_t *children = load_traces("trace.*.json");

    assert_count(parent, "fork", 30);
    assert_count(parent, "parent", 1);
    assert_count(parent, "child", 0);
    assert_count(parent, "untraced child", 0);
    ct_test_glob("trace.*.json", &files);
    cr_assert_eq(files, traced);
    assert_count(children, "child", (long long)traced);
    for (const char *const *name = CT_LIST("parent", "fork", "busy", "untraced child"); *name;
         name++)
        assert_count(children, *name, 0);
}

Test(processes, a_child_neither_writes_nor_hangs)
{
    fork_children("processes", "untraced", 0);
}

Test(processes, a_child_can_trace_itself)
{
    fork_children("processes", "traced", 30);
}

Test(processes, a_child_can_trace_itself_with_the_static_library)
{
    fork_children("processes-static", "traced", 30);
}

Test(processes, a_child_of_a_bare_clone_can_exit)
{
    run_host(.argv = CT_LIST(host("processes"), "clone"), .env = CT_LIST(TO_FILE, SMALL));
    assert_count(load_trace("trace.json"), "parent", 2);
    assert_count(load_trace("trace.json"), "untraced child", 0);
}

Test(processes, a_daemon_traces_itself)
{
    run_host(.argv = CT_LIST(host("processes"), "daemon"), .env = CT_LIST(TO_FILE, SMALL));
    ct_wait_until(ct_test_exists("done"));
    assert_count(load_open_trace("trace.json"), "parent", 1);
    assert_count(load_open_trace("trace.json"), "daemon", 0);
    assert_count(load_trace("trace.1.json"), "daemon", 1);
}

static struct ct_child *exec(const char *how)
{
    struct ct_child *child =
        run_host(.argv = CT_LIST(host("processes"), "exec", how),
                 .env =
                     CT_LIST("CACTUS_TRACE_OUTPUT=trace.json,trace.ctrace,trace.pftrace", SMALL));

    cr_assert_eq(reported(child, "descriptors_after"), reported(child, "descriptors_before"));
    assert_count(load_trace("trace.1.json"), "new program", 1);
    return child;
}

Test(processes, exec_inherits_no_descriptor)
{
    exec("directly");
    assert_count(load_open_trace("trace.json"), "parent", 1);
}

Test(processes, spawn_inherits_no_descriptor)
{
    exec("spawn");
    assert_count(load_trace("trace.json"), "parent", 1);
}

Test(processes, fork_and_exec_inherit_no_blocked_signal)
{
    cr_assert_eq(reported(exec("fork"), "blocked"), 0);
    assert_count(load_trace("trace.json"), "parent", 1);
}

Test(processes, closing_every_descriptor_ends_tracing_and_harms_nothing)
{
    for (const char *const *start = CT_LIST("CACTUS_TRACE_START=on", "CACTUS_TRACE_START=off");
         *start; start++) {
        for (const char *const *then = CT_LIST("leave", "reuse"); *then; then++) {
            struct ct_child *child = run_host(.argv = CT_LIST(host("processes"), "close", *then),
                                              .env = CT_LIST(TO_FILE, SMALL, *start));

            cr_assert_eq(ct_test_count(child->err, "has closed the library's"), 1, "%s",
                         child->err);
            cr_assert_lt(reported(child, "cpu_ms"), 30);
        }
    }
    ct_shell("test -e own && test ! -s own");
    assert_count(load_open_trace("trace.json"), "parent", 1);
}
