/* An output that cannot be written or closed fails the command, with its name and the cause. */
#include "base/compiler.h"
#include "support/scripted/command_output.h"
#include "support/scripted/sample_traces.h"

/* As typed in a shell. Each succeeds, and prints to stdout. */
static const char *const commands[] = {
    "stats t.ctrace",       "check t.ctrace 'tick max < 1s'", "diff t.ctrace t.ctrace",
    "report t.ctrace -o -", "sql t.ctrace 'select 1'",        "sql t.ctrace <query.sql",
};

static void write_inputs(void)
{
    CT_TICKS("t.ctrace", 100, 200);
    ct_test_write("query.sql", "select 1;\n", 10);
}

TestSuite(write_errors, .init = write_inputs);

static const struct ct_child *run_in_shell(const char *environment, const char *arguments)
{
    return ct_run(.argv = CT_LIST("sh", "-c",
                                  ct_test_format("%s '%s' %s", environment,
                                                 ct_test_built("bin/cactus-trace"), arguments)));
}

/* The second variable lets AddressSanitizer accept a library that is loaded before it. */
static const struct ct_child *run_with_failing_close(const char *arguments)
{
    return run_in_shell(
        ct_test_format("LD_PRELOAD='%s' ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0",
                       ct_test_built("tests/plugins/failing_close.so")),
        arguments);
}

Test(write_errors, a_full_stdout_is_reported_with_its_cause)
{
    for (size_t i = 0; i < CT_COUNT(commands); i++) {
        const struct ct_child *run = run_in_shell("", ct_test_format("%s >/dev/full", commands[i]));

        ct_assert_status(run, 1);
        ct_assert_text(run->err,
                       "cactus-trace: cannot write standard output: No space left on device\n");
    }
}

Test(write_errors, a_failed_close_of_stdout_is_reported)
{
    for (size_t i = 0; i < CT_COUNT(commands); i++) {
        const struct ct_child *run = run_with_failing_close(commands[i]);

        ct_assert_status(run, 1);
        ct_assert_contains(run->err, "cannot write standard output: Disk quota exceeded\n");
    }
}

Test(write_errors, a_report_or_database_that_fails_to_close_is_not_kept)
{
    static const char *const outputs[][2] = {{"report", "t.html"}, {"convert", "t.sqlite"}};

    for (size_t i = 0; i < CT_COUNT(outputs); i++) {
        const char *command = outputs[i][0], *file = outputs[i][1];
        const struct ct_child *run =
            run_with_failing_close(ct_test_format("%s t.ctrace -o %s", command, file));

        ct_assert_status(run, 1);
        ct_assert_contains(
            run->err, ct_test_format("cactus-trace: cannot write %s: Disk quota exceeded\n", file));
        cr_assert(!ct_test_exists(file));
    }
}
