/* CACTUS_TRACE_FLIGHT_FATAL: fatal signals complete the files, in a real program. */
#include <signal.h>

#include "flight_recorder/program.h"

#define FATAL "FLIGHT=1h FLIGHT_FATAL=on"

static struct ct_child *run(const char *settings, const char *steps, int status)
{
    struct ct_child *child = ct_child_wait(ct_flight_program(settings, steps));

    ct_assert_status(child, status);
    return child;
}

static void assert_saved(const char *name, const char *reason)
{
    const struct ct_recorded_window *recorded = ct_whole_file(name);

    ct_assert_text(ct_snapshot_reason(recorded), reason);
    cr_assert_eq(ct_window_count(recorded, CT_BEGIN, "tick"), 100);
}

Test(flight_fatal, the_file_is_complete_and_the_program_dies_of_its_signal)
{
    run(FATAL, "init ticks=100 fault", 128 + SIGSEGV);
    assert_saved("t.ctrace", "SIGSEGV");
    cr_assert_eq(ct_window_count(ct_whole_file("t.ctrace"), CT_BEGIN, "doomed"), 1);
    run(FATAL, "init ticks=100 abort", 128 + SIGABRT);
    assert_saved("t.1.ctrace", "SIGABRT");
    run(FATAL, "init ticks=100 raise=15 await", 128 + SIGTERM);
    assert_saved("t.2.ctrace", "SIGTERM");
}

Test(flight_fatal, is_off_by_default_and_after_shutdown)
{
    run("FLIGHT=1h", "init ticks=100 fault", 128 + SIGSEGV);
    run(FATAL, "init ticks=100 shutdown fault", 128 + SIGSEGV);
    ct_assert_text(ct_trace_files(), " ");
}

Test(flight_fatal, completes_an_ordinary_file_too)
{
    run("FLIGHT_FATAL=on", "init ticks=100 fault", 128 + SIGSEGV);
    assert_saved("t.ctrace", "SIGSEGV");
    ct_assert_text(ct_trace_files(), "t.ctrace ");
}

Test(flight_fatal, the_programs_own_handler_runs_afterwards)
{
    struct ct_child *child = run(FATAL, "last-words=11 init ticks=100 fault", 128 + SIGSEGV);

    ct_assert_text(child->out, "last words\n");
    assert_saved("t.ctrace", "SIGSEGV");
}

Test(flight_fatal, a_program_that_recovers_gets_one_file_and_is_traced_on)
{
    struct ct_child *child = run(FATAL, "recover=11 init ticks=100 fault=3 ticks=100 snapshot", 0);

    cr_assert_eq(ct_test_count(child->out, "recovered"), 3);
    ct_assert_text(ct_trace_files(), "t.1.ctrace t.ctrace ");
    assert_saved("t.ctrace", "SIGSEGV");
    assert_saved("t.1.ctrace", "from a thread");
}

Test(flight_fatal, a_sigterm_that_the_program_handles_is_no_trigger)
{
    ct_assert_text(run(FATAL, "pass-on=15 init raise=15", 0)->out, "passed on\n");
    ct_assert_text(run(FATAL, "init pass-on=15 raise=15", 0)->out, "passed on\n");
    ct_assert_text(ct_trace_files(), " ");
}

Test(flight_fatal, a_later_handler_that_chains_to_ours_does_not_loop_after_a_second_init)
{
    run(FATAL, "init pass-on=11 shutdown init ticks=100 fault", 128 + SIGSEGV);
    assert_saved("t.ctrace", "SIGSEGV");
}

Test(flight_fatal, the_crash_of_a_forked_child_is_its_own)
{
    ct_assert_text(run(FATAL, "init fork", 0)->out, "the child crashed\n");
    ct_assert_text(ct_trace_files(), " ");
}
