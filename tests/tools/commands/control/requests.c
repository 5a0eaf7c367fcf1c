/* The subcommands that use the control socket: list, start, stop, snapshot and categories. */
#include "support/live/fixture.h"

TestSuite(requests, .init = live_set_up);

static const char *row_of(const struct ct_child *traced)
{
    const char *table = command_ok("list", "--csv", pid_of(traced));

    return table + strcspn(table, "\n") + 1;
}

#define assert_row(traced, rest)                                                                   \
    ct_assert_text(row_of(traced), ct_test_format("%d,%s\n", (traced)->pid, rest))

Test(requests, list_shows_each_process_and_its_counts)
{
    struct ct_child *off = traced_start("idle", NULL);
    struct ct_child *on = traced_start("busy", CT_LIST("CACTUS_TRACE_OUTPUT=busy.ctrace"));
    struct ct_child *flight = traced_start("flight", CT_LIST("CACTUS_TRACE_FLIGHT=1s"));

    traced_do(on, "spans 1234");
    traced_do(on, "flush");
    assert_row(off, "idle,off,1,0,0,0,all");
    assert_row(on, "busy,on,1,1234,0,0,all");
    assert_row(flight, "flight,flight,1,0,0,0,all");
    cr_assert_eq(ct_test_count(command_ok("list"), "\n"), 4);
    ct_assert_contains(command_ok("list"), "1,234");

    capture_start("-o", "all.ctrace", "idle");
    await_subscribers(off, 1);
    assert_row(off, "idle,captured,1,0,0,1,all");
}

Test(requests, list_counts_drops)
{
    struct ct_child *traced =
        traced_start("arm", CT_LIST("CACTUS_TRACE_OUTPUT=arm.ctrace", "CACTUS_TRACE_RING=1K"));

    traced_do(traced, "spans 100000");
    command_ok("stop", "arm");
    cr_assert_gt(listed(traced, "dropped"), 0);
    cr_assert_eq(listed(traced, "events") + listed(traced, "dropped"), 100000);
}

Test(requests, list_of_nothing_succeeds_and_makes_no_directory)
{
    ct_assert_text(command_ok("list", "--json"), "[]\n");
    cr_assert_not(ct_test_exists("control"));
}

static void assert_escaped(const char *output)
{
    ct_assert_contains(output, "a\\x1b[2J");
    cr_assert_null(strchr(output, '\033'));
}

Test(requests, names_stay_text)
{
    traced_start("a\033[2J\"b", NULL);
    assert_escaped(command_ok("list"));
    assert_escaped(command_ok("categories", "--all"));
    ct_assert_text(
        ct_test_json_text(json_array_get(ct_test_json(command_ok("list", "--json")), 0), "name"),
        "a\033[2J\"b");
}

Test(requests, a_stopped_process_is_shown_and_hinders_no_other)
{
    struct ct_child *frozen = traced_start("frozen", NULL), *other = traced_start("other", NULL);

    freeze(frozen);
    assert_row(frozen, "frozen,unresponsive,,,,,");
    assert_fails(command_run("start", "--all"), 1, "does not answer");
    ct_child_signal(frozen, SIGCONT);
    assert_row(other, "other,on,1,0,0,0,all");
    assert_row(frozen, "frozen,off,1,0,0,0,all");
}

Test(requests, start_and_stop_make_a_complete_file_and_name_it)
{
    struct ct_child *traced = traced_start("arm", NULL);
    const char *file = ct_test_path(ct_test_format("arm-%d.json", traced->pid));

    traced_do(traced, "spans 1");
    ct_assert_contains(command_ok("start", pid_of(traced)), "]: started\n");
    ct_assert_contains(command_ok("start", "arm"), "]: was on already\n");
    traced_do(traced, "spans 20");
    ct_assert_text(command_ok("stop", "arm"),
                   ct_test_format("arm[%d]: stopped; wrote %s\n", traced->pid, file));
    ct_test_json_file(file);
    ct_assert_text(query_trace(file, "select count(*) from span"), "20\n");
    ct_assert_contains(command_ok("stop", "--all"), "]: was off already\n");
}

Test(requests, start_passes_on_the_processes_failure)
{
    ct_shell("mkdir out");
    traced_start("arm", CT_LIST("CACTUS_TRACE_OUTPUT=out/arm.json", "CACTUS_TRACE_START=off"));
    ct_shell("rmdir out");
    assert_fails(command_run("start", "arm"), 1, "out/arm.json: No such file");
}

Test(requests, choose_by_id_name_and_pattern)
{
    struct ct_child *left = traced_start("arm_left", NULL), *leg = traced_start("leg", NULL);

    traced_start("arm_right", NULL);
    cr_assert_eq(ct_test_count(command_ok("start", "arm_*"), ": started"), 2);
    assert_row(leg, "leg,off,1,0,0,0,all");
    cr_assert_eq(ct_test_count(command_ok("stop", "-p", pid_of(left), "--name", "leg"), "\n"), 2);
    cr_assert_eq(ct_test_count(command_ok("stop", "--all"), ": stopped"), 1);
    assert_fails(command_run("start", "leg", "arm"), 1, "no traced process called 'arm'");
    assert_row(leg, "leg,on,1,0,0,0,all");
    ct_assert_contains(command_ok("--internal-complete", "x", "stop"), "\narm_right\n");
}

Test(requests, snapshot_triggers_the_flight_recorder)
{
    struct ct_child *traced =
        traced_start("arm", CT_LIST("CACTUS_TRACE_FLIGHT=1h", "CACTUS_TRACE_FLIGHT_AFTER=0",
                                    "CACTUS_TRACE_OUTPUT=past.json"));

    traced_do(traced, "spans 9");
    cr_assert_not(ct_test_exists("past.json"));
    command_ok("snapshot", "arm", "--reason", "it jerked");
    ct_child_wait_error_line(traced, "wrote");
    ct_assert_text(query_trace("past.json", "select count(*) from span"), "9\n");
    ct_assert_contains(ct_test_read("past.json", NULL), "it jerked");
    command_ok("stop", "arm");
    assert_fails(command_run("snapshot", "arm"), 1, "its flight recorder is stopped");

    traced_start("leg", NULL);
    assert_fails(command_run("snapshot", "leg"), 1, "CACTUS_TRACE_FLIGHT");
}

Test(requests, categories_take_effect_at_once)
{
    struct ct_child *traced = traced_start("arm", CT_LIST("CACTUS_TRACE_OUTPUT=arm.ctrace"));

    ct_assert_contains(command_ok("categories", "arm"), "]: all\n");
    ct_assert_contains(command_ok("categories", "arm", "-control"), "]: -control\n");
    traced_do(traced, "spans 100");
    ct_assert_contains(command_ok("categories", "--all", "-noisy"), "]: -noisy\n");
    traced_do(traced, "spans 3");
    assert_fails(command_run("categories", "arm", "-noisy"), 0, "has the category \"noisy\"");
    assert_fails(command_run("categories", "arm", "a;b"), 1, "no list of categories");
    ct_assert_contains(command_ok("categories", "--pid", pid_of(traced)), "]: -noisy\n");
    ct_assert_status(ct_child_wait(traced), 0);
    ct_assert_text(query_trace("arm.ctrace", "select count(*) from span"), "3\n");
}

Test(requests, wrong_usage_is_status_2_and_no_process_is_1)
{
    assert_fails(command_run("start"), 2, "no process given");
    assert_fails(command_run("stop", "--all", "arm"), 2, "not both");
    assert_fails(command_run("snapshot", "--pid", "arm"), 2, "'arm' is no process id");
    assert_fails(command_run("start", "0"), 2, "'0' is no process id");
    assert_fails(command_run("start", ""), 2, "is empty");
    assert_fails(command_run("categories", "-noisy"), 2, "the process comes before");
    assert_fails(command_run("categories", "--all", "a", "b"), 2, "one list");
    assert_fails(command_run("categories", "--all", ct_test_format("%02000d", 1)), 2, "too long");
    assert_fails(command_run("stop", "--all"), 1, "found no traced process");
    assert_fails(command_run("list", "12345"), 1, "with the id 12345");
}
