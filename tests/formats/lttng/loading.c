/* When and from where the plugin is loaded, and the errors if it cannot be. */
#include "formats/lttng/fixture.h"

#define PLUGIN "libcactus_trace-lttng.so.0"

static void copy_library(void)
{
    ct_shell("mkdir lib; cp '%s' lib", ct_test_built("lib/libcactus_trace.so.0"));
}

/* The error of a host whose init fails. LTTng-UST is not loaded, so this needs no sandbox. */
static const char *refusal(void)
{
    struct ct_child *host =
        ct_run(.argv = CT_LIST(ct_test_built("tests/programs/lttng_host")),
               .env = CT_LIST("CACTUS_TRACE_OUTPUT=lttng", "LD_LIBRARY_PATH=lib"));

    ct_assert_status(host, 2);
    return host->out;
}

Test(lttng, names_a_plugin_that_is_missing)
{
    if (*ct_shell("/sbin/ldconfig -p | grep -F " PLUGIN " || true"))
        cr_skip_test("the dynamic loader would find the plugin that is installed on this machine");
    copy_library();
    ct_assert_contains(refusal(), "the LTTng plugin " PLUGIN " is missing");
}

static void assert_refused_by_path(const char *reason)
{
    const char *message = refusal();

    ct_assert_contains(message, ct_test_path("lib/" PLUGIN));
    ct_assert_contains(message, reason);
}

Test(lttng, refuses_a_wrong_plugin)
{
    copy_library();
    ct_shell("cp '%s' lib/" PLUGIN, ct_test_built("tests/plugins/lttng_foreign.so"));
    assert_refused_by_path("from another release");
    ct_shell("cp '%s' lib/" PLUGIN, ct_test_built("lib/libcactus_trace.so.0"));
    assert_refused_by_path("is not cactus_trace's LTTng plugin");
    ct_shell("echo text >lib/" PLUGIN);
    assert_refused_by_path("cannot load the LTTng plugin");
}

Test(lttng, finds_the_plugin_beside_a_library_that_has_moved)
{
    copy_library();
    ct_shell("cp '%s' lib", ct_test_built("lib/" PLUGIN));
    ct_assert_contains(
        run_in_sandbox("sandbox.sh", "export LD_LIBRARY_PATH=lib\n" LOOP_STARTS(
                                         "loop") "grep lttng.so /proc/$(cat pid)/maps\n" LOOP_ENDS)
            ->out,
        ct_test_path("lib/" PLUGIN));
}

Test(lttng, is_not_loaded_for_other_outputs)
{
    struct ct_child *host =
        ct_spawn(.argv = CT_LIST(ct_test_built("tests/programs/lttng_host"), "loop"),
                 .env = CT_LIST("CACTUS_TRACE_OUTPUT=chrome:/dev/null"));
    const char *maps = ct_shell("cat /proc/%s/maps", ct_child_wait_line(host, ""));

    ct_assert_contains(maps, "libcactus_trace.so");
    cr_assert_eq(ct_test_count(maps, "liblttng") + ct_test_count(maps, PLUGIN), 0);
    ct_assert_status(ct_child_wait(host), 0);
}

/* Field 41 of a thread's stat is its policy, and 0 the ordinary one. */
Test(lttng, starts_its_threads_at_ordinary_priority)
{
    const char *lines =
        LOOP_STARTS("real-time") "cd /proc/$(cat pid)\n"
                                 "awk '{ print ($41 != 0) }' stat\n"
                                 "awk '$2 ~ /-ust/ { print $41 }' task/*/stat\n" LOOP_ENDS;

    ct_assert_text(run_in_sandbox("sandbox.sh", lines)->out, "1\n0\n0\n");
}

Test(lttng, fails_rather_than_hangs_in_a_constructor_and_works_afterwards)
{
    const char *lines =
        ct_test_format("LTTNG_UST_REGISTER_TIMEOUT=3000 \"$PROGRAMS\"/lttng_host constructor '%s'",
                       ct_test_built("tests/plugins/lttng_constructor.so"));

    ct_assert_contains(run_in_sandbox("record.sh trace", lines)->out,
                       "it cannot be loaded from a constructor that dlopen runs");
    cr_assert_eq(ct_test_count(read_events("trace"), "\ncounter "), 2);
}
