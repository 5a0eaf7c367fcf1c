/* Addresses become names, and only from the binary that ran. */
#include "watch/fixture.h"

#define WAIT "select stack from hazard where cause = 'lock'"

/* Leaves the trace of a copy of the program, in ran/, and returns the stack that it should give. */
static const char *record(void)
{
    if (CT_ANY_SANITIZER)
        cr_skip_test("a sanitizer's wrappers have frames of their own");
    ct_shell("mkdir ran kept; cp '%s' ran/robot", ct_test_built("tests/programs/watched"));
    run_host(.argv = CT_LIST("ran/robot", "late-tick"),
             .env = CT_LIST(TO_CTRACE, "CACTUS_TRACE_WATCH=locks",
                            ct_test_format("LD_LIBRARY_PATH=%s", ct_test_built("lib"))));
    return ct_test_format(
        "publish_state (watched.c:%s) < tick (watched.c:",
        ct_shell("grep -n 'the line of the wait' '%s' | cut -d: -f1 | tr -d '\\n'",
                 ct_test_source("tests/programs/watched.c")));
}

static const char *why_with(const char *directory)
{
    return ct_command_output("why", "t.ctrace", "--symbols", directory);
}

Test(symbols, have_inlined_functions_files_and_lines_with_no_frame_pointers)
{
    const char *expected = record();

    ct_assert_contains(ct_query("t.ctrace", WAIT), expected);
    ct_assert_contains(ct_query("t.ctrace", WAIT), ") < late_tick (watched.c:");
    ct_assert_contains(ct_query("t.ctrace", WAIT), ") < main (watched.c:");
}

Test(symbols, a_binary_that_has_moved_is_asked_for)
{
    const char *expected = record();

    ct_shell("mv ran/robot kept/");

    const struct ct_child *why = ct_command("why", "t.ctrace");

    ct_assert_failure(why, 0, "--symbols");
    ct_assert_contains(why->out, "robot+0x");
    ct_assert_contains(why_with("kept"), expected);
}

Test(symbols, a_binary_that_differs_is_never_used)
{
    record();
    ct_shell("cp '%s' ran/robot", host("toggles"));

    const struct ct_child *why = ct_command("why", "t.ctrace", "--symbols", "ran");

    ct_assert_failure(why, 0, "another build");
    ct_assert_contains(why->out, "robot+0x");
    cr_assert_null(strstr(why->out, ".c:"), "%s", why->out);
}

Test(symbols, come_from_a_separate_debug_file)
{
    const char *expected = record();

    ct_shell("objcopy --only-keep-debug ran/robot kept/robot.debug && "
             "objcopy --strip-all --add-gnu-debuglink=kept/robot.debug ran/robot");
    cr_assert_null(strstr(why_with("ran"), "publish_state"));
    ct_assert_contains(why_with("kept"), expected);
    ct_shell("mv kept/robot.debug ran/");
    ct_assert_contains(ct_command_output("why", "t.ctrace"), expected);
}
