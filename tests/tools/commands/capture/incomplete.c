/* A capture that lacks events says so in its file. */
#include "support/live/fixture.h"

TestSuite(incomplete, .init = live_set_up);

static void assert_fails_check(const char *file)
{
    const struct ct_child *check = command_run("check", file, "work count > 0");

    ct_assert_status(check, 1);
    ct_assert_contains(check->out, "pass  work count > 0");
}

Test(incomplete, when_it_was_stalled_until_the_program_ended)
{
    struct ct_child *capture = capture_start("-o", "all.json"), *traced = traced_start("arm", NULL);

    await_subscribers(traced, 1);
    traced_do(traced, "spans 10");
    traced_do(traced, "flush");
    freeze(capture);
    traced_do(traced, "noise 300000");
    ct_assert_status(ct_child_wait(traced), 0);
    ct_child_signal(capture, SIGCONT);
    ct_child_wait_error_line(capture, "more are missing");
    interrupt(capture);
    ct_assert_text(query_trace("all.json", "select count(*) from gap"), "1\n");
    assert_fails_check("all.json");
}

Test(incomplete, when_the_program_was_killed)
{
    struct ct_child *capture = capture_start("-o", "all.ctrace"),
                    *traced = traced_start("arm", NULL);

    await_subscribers(traced, 1);
    ct_child_send(traced, "spans 10\nflush\ncrash\n");
    ct_child_wait_error_line(capture, "more are missing");
    interrupt(capture);
    assert_fails_check("all.ctrace");
}

Test(incomplete, when_one_process_never_answered)
{
    struct ct_child *frozen = traced_start("frozen", NULL), *other = traced_start("other", NULL);

    freeze(frozen);

    struct ct_child *capture = capture_start("-o", "all.ctrace");

    await_subscribers(other, 1);
    traced_do(other, "spans 10");
    interrupt(capture);
    ct_assert_text(query_trace("all.ctrace", "select cause, pid from gap"),
                   ct_test_format("no_answer,%d\n", frozen->pid));
    assert_fails_check("all.ctrace");
}

Test(incomplete, a_stopped_process_alone_gives_a_failure_and_no_file)
{
    struct ct_child *frozen = traced_start("frozen", NULL);

    freeze(frozen);
    assert_fails(command_run("capture", "-o", "all.ctrace", "-s", "0.2", pid_of(frozen)), 1,
                 "never answered, and is not recorded; is it stopped");
    cr_assert_not(ct_test_exists("all.ctrace"));
}
