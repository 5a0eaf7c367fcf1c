/* However the process dies, `recover` gives each thread's events up to its last. */
#include <stdlib.h>

#include "black_box/fixture.h"

TestSuite(deaths, .init = black_box_set_up);

static void assert_recovers(const char *cause)
{
    command_ok("recover", "--force", "-o", "crash.ctrace");
    assert_has_last_words("crash.ctrace", cause);
    cr_assert_eq(box_count(), 0);
}

Test(deaths, a_kill_loses_nothing_even_with_the_drain_starved)
{
    for (const char *const *how = CT_LIST("", "starve", "register-first starve"); *how; how++) {
        run_until_killed(*how, NULL);
        assert_recovers("");
    }
    run_until_killed("starve", CT_LIST("CACTUS_TRACE_CLOCK=monotonic"));
    assert_recovers("");
}

Test(deaths, a_stack_overflow_an_abort_and_an_exit_without_shutdown_need_no_handler)
{
    for (const char *const *how = CT_LIST("overflow", "abort", "_exit"); *how; how++) {
        cr_assert_neq(ct_child_wait(start_doomed(*how, NULL))->status, 0);
        assert_recovers("");
    }
}

Test(deaths, a_ring_from_an_earlier_init_moves_into_the_new_box)
{
    run_until_killed("register-first again starve", NULL);
    assert_recovers("");
}

Test(deaths, the_child_of_a_fork_neither_writes_to_the_box_nor_removes_it)
{
    run_until_killed("fork starve", NULL);
    assert_recovers("");
}

Test(deaths, names_come_from_the_box_and_not_from_the_programs_files)
{
    ct_shell("cp %s-static program && cp %s plugin.so", host("doomed"),
             ct_test_built("tests/plugins/alpha.so"));
    ct_assert_status(ct_run(.argv = CT_LIST("./program", "last-words", "starve")), 128 + SIGKILL);
    ct_shell("rm program");
    assert_recovers("");
    run_until_killed("starve plugin", CT_LIST("PLUGIN=./plugin.so"));
    ct_shell("rm plugin.so");
    assert_recovers("");
    ct_assert_text(
        query_trace("crash.ctrace", "select count(*) > 0 from span where name like 'alpha%'"),
        "1\n");
}

/* Nobody opens the pipe, so without the box the handler would wait for that output. */
Test(deaths, with_flight_fatal_the_signal_is_noted_and_no_output_is_waited_for)
{
    ct_shell("mkfifo stalled");

    struct ct_child *child = ct_child_wait(start_doomed(
        "starve abort", CT_LIST("CACTUS_TRACE_FLIGHT=1s", "CACTUS_TRACE_FLIGHT_FATAL=on",
                                "CACTUS_TRACE_OUTPUT=ctrace:stalled")));

    ct_assert_status(child, 128 + SIGABRT);
    assert_recovers("SIGABRT");
}

Test(deaths, other_outputs_go_on_beside_it_and_it_records_while_they_are_off)
{
    run_until_killed("", CT_LIST("CACTUS_TRACE_OUTPUT=t.ctrace"));
    assert_recovers("");
    cr_assert_geq(ct_window_count(ct_recording_of_file("t.ctrace")->windows, CT_BEGIN, "part"),
                  100);
    run_until_killed("", CT_LIST("CACTUS_TRACE_OUTPUT=off.ctrace", "CACTUS_TRACE_START=off"));
    assert_recovers("");
    cr_assert_not(ct_test_exists("off.ctrace"));
}

Test(deaths, capture_recovers_by_itself_with_or_without_a_named_box)
{
    for (int named = 1; named >= 0; named--) {
        if (!named)
            unsetenv("CACTUS_TRACE_BLACK_BOX");
        ct_assert_status(command_run("capture", "-f", "-o", "all.ctrace", "--", host("doomed"),
                                     "last-words", "starve"),
                         128 + SIGKILL);
        assert_has_last_words("all.ctrace", "SIGKILL");
        cr_assert_eq(box_count(), 0);
    }
    ct_assert_status(
        command_run("capture", "-f", "-o", "all.json", "--", host("doomed"), "last-words", "_exit"),
        3);
    assert_has_last_words("all.json", "_exit with status 3");
}

Test(deaths, stats_check_and_the_report_say_it_first_in_every_format)
{
    run_until_killed("", NULL);
    command_ok("recover", "--keep", "--cause", "watchdog", "-o", "crash.json");
    command_ok("recover", "--keep", "-o", "crash.pftrace");
    command_ok("recover", "--cause", "watchdog", "-o", "crash.ctrace");
    ct_assert_text(ct_perfetto_query(
                       "crash.pftrace",
                       CT_LIST("select count(*) from slice where name = 'cactus_trace.crash'"))[0],
                   "1\n");
    for (const char *const *trace = CT_LIST("crash.ctrace", "crash.json"); *trace; trace++) {
        const struct ct_child *check = command_run("check", *trace, "misses == 0");
        const char *outputs[] = {command_ok("stats", *trace), check->out};

        for (size_t i = 0; i < 2; i++) {
            cr_assert_eq(strstr(outputs[i], "The run did not end cleanly: host_doomed "),
                         outputs[i], "%s", outputs[i]);
            ct_assert_contains(outputs[i], " s (watchdog)\n");
            ct_assert_contains(outputs[i], "  control was in main > tick > late label, since ");
            ct_assert_contains(outputs[i], " was in waiting, since ");
            ct_assert_contains(outputs[i], " on control: motor 3 is stuck at 7.5\n");
        }
        ct_assert_status(check, 1);
        ct_assert_contains(check->out, "FAIL  crashes == 0: is 1");
        command_ok("check", *trace, "misses == 0", "crashes <= 1");
        command_ok("report", *trace, "-f", "-o", "report.html");
        ct_assert_contains(ct_test_read("report.html", NULL),
                           "<section id=verdict class=bad><h2>The run did not end cleanly</h2>");
    }
}

Test(deaths, an_ordinary_file_with_no_end_says_so_too)
{
    run_until_killed("",
                     CT_LIST("CACTUS_TRACE_BLACK_BOX=off", "CACTUS_TRACE_OUTPUT=t.ctrace,t.json"));
    command_ok("convert", "t.ctrace", "-o", "converted.ctrace");
    for (const char *const *trace = CT_LIST("t.ctrace", "t.json", "converted.ctrace"); *trace;
         trace++) {
        ct_assert_contains(command_ok("stats", *trace),
                           "The run did not end cleanly: the trace of host_doomed");
        ct_assert_status(command_run("check", *trace, "part count >= 100"), 1);
    }
}

Test(deaths, flight_fatal_without_a_box_marks_the_crash_in_the_file)
{
    const char *const *env =
        CT_LIST("CACTUS_TRACE_BLACK_BOX=off", "CACTUS_TRACE_FLIGHT=10s",
                "CACTUS_TRACE_FLIGHT_FATAL=on", "CACTUS_TRACE_OUTPUT=t.ctrace");

    ct_assert_status(ct_child_wait(start_doomed("abort", env)), 128 + SIGABRT);
    assert_has_last_words("t.ctrace", "SIGABRT");
}
