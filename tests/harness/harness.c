/* Tests of tests/support itself: that its helpers report what happened, and its checks can fail. */
#include <signal.h>

#include "support/test.h"

static void write_trace(const char *events)
{
    ct_test_write("trace.json", events, strlen(events));
}

Test(harness, perfetto_gives_exact_cells)
{
    write_trace("[{\"ph\":\"X\",\"name\":\"a\",\"pid\":1,\"tid\":1,\"ts\":1.001,\"dur\":2}]");
    const char *const *rows = ct_perfetto_query(
        "trace.json", CT_LIST("select name, ts, dur from slice", "select 1 from flow",
                              "select -9223372036854775807, 0.1, null, ''"));

    ct_assert_text(rows[0], "a|1001|2000\n");
    ct_assert_text(rows[1], "");
    ct_assert_text(rows[2], "-9223372036854775807|0.1|NULL|\n");
}

Test(harness, perfetto_checks_find_an_open_slice_and_a_broken_flow)
{
    write_trace("[{\"ph\":\"B\",\"name\":\"a\",\"pid\":1,\"tid\":1,\"ts\":1},"
                "{\"ph\":\"f\",\"name\":\"b\",\"cat\":\"c\",\"id\":1,\"bp\":\"e\",\"pid\":1,"
                "\"tid\":1,\"ts\":2}]");
    const char *const *rows = ct_perfetto_query_unchecked(
        "trace.json", CT_LIST(CT_PERFETTO_COMPLAINTS, CT_PERFETTO_OPEN_SLICES));

    ct_assert_text(rows[0], "flow_end_without_start|1\n");
    ct_assert_text(rows[1], "a|1000\n");
}

Test(harness, a_program_is_driven_by_lines_and_signals)
{
    struct ct_child *cat = ct_spawn(.argv = CT_LIST("cat"));

    ct_child_send(cat, "one\nstep 1\nstep 2\n");
    ct_assert_text(ct_child_wait_line(cat, "step"), "step 1");
    ct_assert_text(ct_child_wait_line(cat, "step"), "step 2");
    ct_child_signal(cat, SIGTERM);
    ct_assert_status(ct_child_wait(cat), 128 + SIGTERM);
}

Test(harness, a_program_gets_its_environment_and_an_empty_directory)
{
    struct ct_child *shell =
        ct_run(.argv = CT_LIST("/bin/sh", "-c", "ls -A; echo $A ${HOME-unset} >&2; exit 3"),
               .env = CT_LIST("A=first", "HOME", "A=last"));

    ct_assert_status(shell, 3);
    ct_assert_text(shell->out, "");
    ct_assert_text(shell->err, "last unset\n");
}

/* Runs run-all.sh on a fake test binary, which passes one test and then runs these lines of sh. */
static struct ct_child *run_all_with(const char *runner_body)
{
    const char *script =
        ct_test_format("#!/bin/sh\necho passed a/b >>$CT_TEST_RESULTS\n%s\n", runner_body);

    ct_test_write("runner", script, strlen(script));
    ct_shell("chmod +x runner");
    return ct_run(.argv = CT_LIST(ct_test_source("tests/support/run-all.sh"), "./runner"),
                  .env = CT_LIST("ASAN_OPTIONS"));
}

Test(harness, a_dead_runner_and_a_sanitizer_report_each_fail_the_run)
{
    struct ct_child *run = run_all_with("echo 'skipped a/c: why' >>$CT_TEST_RESULTS");

    ct_assert_status(run, 0);
    ct_assert_contains(run->out, "skipped a/c: why\n1 passed, 0 failed, 1 skipped\n");

    run = run_all_with("exit 134");
    ct_assert_status(run, 1);
    ct_assert_contains(run->out, "1 passed, 1 failed, 0 skipped\n");

    run = run_all_with("log=${ASAN_OPTIONS#log_path=}; echo 'SUMMARY: a leak' >\"${log%:}.1\"");
    ct_assert_status(run, 1);
    ct_assert_contains(run->out, "SUMMARY: a leak\n1 passed, 1 failed, 0 skipped\n");
}
