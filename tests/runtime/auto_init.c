/* CACTUS_TRACE_AUTO: the library starts with no help from the program. */
#include <errno.h>

#include "runtime/fixture.h"
#include "support/command/traces.h"

#define AUTO "CACTUS_TRACE_AUTO=on"
#define LOADER host("loader"), "reload", ct_test_built("tests/plugins/without_init.so")

#ifdef __GLIBC__
#define LOADS 3
#else /* musl's dlclose() unloads nothing */
#define LOADS 1
#endif

static void assert_has_plugins_events(const char *path)
{
    const json_t *trace = load_trace(path);

    assert_count(trace, "loaded", LOADS);
    assert_count(trace, "work", 3);
}

Test(auto_init, traces_a_plugin_from_its_constructor_on)
{
    run_host(.argv = CT_LIST(LOADER), .env = CT_LIST(AUTO, TO_FILE, SMALL));
    assert_has_plugins_events("trace.json");
}

Test(auto_init, is_suggested_if_a_trace_was_asked_for_and_nothing_called_init)
{
    ct_assert_text(run_host(.argv = CT_LIST(LOADER), .env = CT_LIST(TO_FILE))->err,
                   "cactus_trace: nothing was traced, since this program never calls "
                   "cactus_trace_init; set CACTUS_TRACE_AUTO=on\n");
    ct_assert_text(run_host(.argv = CT_LIST(LOADER))->err, "");
    ct_assert_text(
        run_host(.argv = CT_LIST(LOADER), .env = CT_LIST(TO_FILE, "CACTUS_TRACE_AUTO=off"))->err,
        "");
    ct_assert_text(ct_shell("ls"), "");
}

Test(auto_init, reports_a_bad_setting_and_lets_the_program_run)
{
    ct_assert_contains(
        run_host(.argv = CT_LIST(LOADER), .env = CT_LIST("CACTUS_TRACE_AUTO=maybe"))->err,
        "CACTUS_TRACE_AUTO is \"maybe\", but takes on or off; not tracing");
    ct_assert_contains(
        run_host(.argv = CT_LIST(LOADER), .env = CT_LIST(AUTO, "CACTUS_TRACE_RING=big"))->err,
        "CACTUS_TRACE_RING is \"big\"");
}

Test(auto_init, is_set_by_capture)
{
    ct_assert_status(ct_run_command("capture", "-o", "captured.json", "--", LOADER), 0);
    assert_has_plugins_events("captured.json");
}

/* Each of the three loads is a session of its own. */
Test(auto_init, is_set_by_capture_for_a_plugin_with_the_static_library)
{
    if (CT_ANY_SANITIZER)
        cr_skip_test("what a static copy keeps for the life of the process counts as a leak");
    ct_assert_status(ct_run_command("capture", "-o", "captured.json", "--", host("loader"),
                                    "reload",
                                    ct_test_built("tests/plugins/without_init-static.so")),
                     0);
    assert_has_plugins_events("captured.json");
}

Test(auto_init, is_set_by_run)
{
    if (CT_ANY_SANITIZER)
        cr_skip_test("a sanitizer's runtime must come before any preloaded library");
    ct_assert_status(ct_run_command("run", "-o", "run.json", "--", LOADER), 0);
    assert_has_plugins_events("run.json");
}

Test(auto_init, goes_on_in_the_same_file_after_the_programs_own_init)
{
    for (const char *const *name = CT_LIST("settings", "settings-static"); *name; name++) {
        const struct ct_child *child =
            run_host(.argv = CT_LIST(host(*name), "late"), .env = CT_LIST(AUTO, TO_FILE, SMALL));

        cr_assert(reported(child, "init") == 0 && reported(child, "again") == -EALREADY);
        assert_count(load_trace("trace.json"), "before init", 1);
        assert_count(load_trace("trace.json"), "after init", 1);
        ct_assert_text(ct_shell("ls; rm trace.json"), "trace.json\n");
    }
}

Test(auto_init, gives_way_to_the_programs_own_options)
{
    const struct ct_child *child = run_host(.argv = CT_LIST(host("settings"), "late", "own.json"),
                                            .env = CT_LIST(AUTO, SMALL));

    cr_assert_eq(reported(child, "init"), 0);
    ct_assert_text(ct_shell("ls"), "own.json\n");
    assert_count(load_trace("own.json"), "after init", 1);
}

Test(auto_init, never_starts_in_the_command_itself)
{
    ct_assert_text(run_host(.argv = CT_LIST(ct_test_built("bin/cactus-trace"), "--version"),
                            .env = CT_LIST(AUTO, TO_FILE))
                       ->err,
                   "");
    ct_assert_text(ct_shell("ls"), "");
}
