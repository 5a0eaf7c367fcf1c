/* Capturing processes that the command did not start. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/live/fixture.h"

#define SPANS_BY_PROCESS                                                                           \
    "select p.name, count(*) from slice s join thread_track t on s.track_id = t.id join thread "   \
    "using (utid) join process p using (upid) where s.name in ('work', 'open') group by p.upid "   \
    "order by 1"

TestSuite(running, .init = live_set_up);

static struct ct_child *start_captured(const char *name)
{
    struct ct_child *traced = traced_start(name, NULL);

    await_subscribers(traced, 1);
    return traced;
}

Test(running, early_and_late_processes_share_a_timeline_in_each_format)
{
    const char *const *files = CT_LIST("all.json", "all.pftrace", "all.ctrace", "all.sqlite");
    struct ct_child *early = traced_start("early", NULL), *captures[4];

    for (size_t i = 0; i < 4; i++)
        captures[i] = capture_start("-o", files[i]);
    await_subscribers(early, 4);
    traced_do(early, "spans 10");
    traced_do(early, "send 7");

    struct ct_child *late = traced_start("late", NULL);

    await_subscribers(late, 4);
    traced_do(late, "receive 7");
    traced_do(late, "spans 20");
    ct_assert_status(ct_child_wait(late), 0);
    traced_do(early, "open");
    for (size_t i = 0; i < 4; i++) {
        interrupt(captures[i]);
        cr_assert_not(strstr(captures[i]->err, "warning"), "%s", captures[i]->err);
        ct_assert_contains(captures[i]->err, "]: 21 events, 0 dropped\n");
    }
    for (size_t i = 0; i < 2; i++) {
        const char *const *rows = ct_perfetto_query(
            files[i],
            CT_LIST(SPANS_BY_PROCESS, "select a.name, b.name from flow join slice a on "
                                      "slice_out = a.id join slice b on slice_in = b.id"));

        ct_assert_text(rows[0], "early|11\nlate|20\n");
        ct_assert_text(rows[1], "send|receive\n");
    }
    for (size_t i = 2; i < 4; i++)
        ct_assert_text(query_trace(files[i], "select count(*), count(distinct pid) from span"),
                       "31,2\n");
    await_subscribers(early, 0);
    cr_assert_eq(count_sockets(), 1);
}

Test(running, a_short_process_is_caught_from_its_first_event)
{
    struct ct_child *capture = capture_start("-o", "all.ctrace");

    ct_assert_status(ct_run(.argv = CT_LIST(traced_path("short"), "spans 5", "exit 0")), 0);
    interrupt(capture);
    ct_assert_text(query_trace("all.ctrace", "select count(*) from span"), "5\n");
}

Test(running, a_stopped_capture_delays_init_only_briefly_and_joins_later)
{
    struct ct_child *capture = capture_start("-o", "all.ctrace");

    freeze(capture);

    struct ct_child *traced = traced_start("arm", NULL);

    ct_child_signal(capture, SIGCONT);
    await_subscribers(traced, 1);
    traced_do(traced, "spans 5");
    interrupt(capture);
    ct_assert_text(query_trace("all.ctrace", "select count(*) from span"), "5\n");
}

Test(running, a_crash_keeps_what_was_sent_and_harms_no_other)
{
    struct ct_child *capture = capture_start("-o", "all.pftrace");
    struct ct_child *crashing = start_captured("crashing"), *other = start_captured("other");

    traced_do(crashing, "open");
    traced_do(crashing, "spans 10");
    traced_do(crashing, "flush");
    ct_child_send(crashing, "crash\n");
    ct_assert_contains(ct_child_wait_error_line(capture, "has no end"), "crashing[");
    traced_do(other, "spans 20");
    interrupt(capture);
    ct_assert_text(ct_perfetto_query("all.pftrace", CT_LIST(SPANS_BY_PROCESS))[0],
                   "crashing|11\nother|20\n");
    ct_assert_contains(capture->err, "more are missing, and the trace says so");
}

Test(running, a_frozen_process_does_not_keep_ctrl_c_from_completing_the_file)
{
    struct ct_child *capture = capture_start("-o", "all.json");
    struct ct_child *frozen = start_captured("frozen"), *other = start_captured("other");

    traced_do(frozen, "open");
    traced_do(frozen, "flush");
    freeze(frozen);
    traced_do(other, "spans 20");
    interrupt(capture);
    ct_assert_contains(capture->err, "does not answer");
    ct_test_json_file("all.json");
    ct_assert_text(query_trace("all.json", "select count(*) from span"), "21\n");
    ct_assert_text(query_trace("all.json", "select cause, pid from gap"),
                   ct_test_format("no_end,%d\n", frozen->pid));
}

Test(running, a_killed_capture_harms_neither_the_process_nor_its_own_file)
{
    struct ct_child *traced = traced_start("arm", CT_LIST("CACTUS_TRACE_OUTPUT=own.ctrace"));
    struct ct_child *capture = capture_start("-o", "all.json");

    await_subscribers(traced, 1);
    traced_do(traced, "spans 10");
    ct_child_signal(capture, SIGKILL);
    ct_child_wait(capture);
    traced_do(traced, "spans 10");
    await_subscribers(traced, 0);
    ct_assert_status(ct_child_wait(traced), 0);
    ct_assert_text(query_trace("own.ctrace", "select count(*) from span"), "20\n");
    ct_assert_status(ct_child_wait(traced_start("leg", NULL)), 0);
    cr_assert_eq(count_sockets(), 0);
}

Test(running, goes_on_across_start_and_stop)
{
    struct ct_child *capture = capture_start("-o", "all.ctrace"), *traced = start_captured("arm");

    traced_do(traced, "spans 1");
    command_ok("start", "arm");
    traced_do(traced, "spans 10");
    command_ok("stop", "arm");
    traced_do(traced, "spans 100");
    interrupt(capture);
    ct_assert_text(query_trace("all.ctrace", "select count(*) from span"), "111\n");
    ct_assert_text(query_trace(ct_test_glob("arm-*.json", NULL)[0], "select count(*) from span"),
                   "10\n");
}

Test(running, filters_leave_the_others_off)
{
    struct ct_child *one = traced_start("one", NULL), *other = traced_start("other", NULL);
    struct ct_child *capture =
        capture_start("-o", "all.ctrace", "-n", "arm*,leg", "-p", pid_of(one));
    struct ct_child *arm = start_captured("arm_left"), *late = traced_start("late", NULL);

    await_subscribers(one, 1);
    traced_do(one, "spans 1");
    traced_do(arm, "spans 10");
    traced_do(other, "spans 100");
    traced_do(late, "spans 1000");
    interrupt(capture);
    ct_assert_contains(capture->err, "no traced process called 'leg'");
    ct_assert_text(query_trace("all.ctrace", "select count(*) from span"), "11\n");
    cr_assert_eq(listed(other, "events"), 0);
    cr_assert_eq(listed(late, "events"), 0);
}

Test(running, ends_with_the_processes_given_by_id_or_after_its_time)
{
    struct ct_child *traced = traced_start("arm", NULL);
    uint64_t start = ct_test_now_ns();

    command_ok("capture", "-o", "timed.json", "-s", "0.3");
    cr_assert_geq(ct_test_now_ns() - start, 300000000);
    ct_test_json_file("timed.json");
    await_subscribers(traced, 0);

    struct ct_child *capture = capture_start("-o", "all.ctrace", pid_of(traced));

    await_subscribers(traced, 1);
    ct_child_send(traced, "spans 4\nexit 0\n");
    ct_assert_status(ct_child_wait(capture), 0);
    ct_assert_text(query_trace("all.ctrace", "select count(*) from span"), "4\n");
}

Test(running, max_size_ends_a_complete_file_just_below_it)
{
    for (const char *const *file = CT_LIST("a.json", "a.pftrace", "a.ctrace"); *file; file++) {
        struct ct_child *capture = capture_start("-o", *file, "--max-size", "200K");
        struct ct_child *traced = start_captured("arm");
        size_t size;

        traced_do(traced, "open");
        traced_do(traced, "noise 100000");
        ct_assert_status(ct_child_wait(capture), 0);
        ct_assert_status(ct_child_wait(traced), 0);
        ct_test_read(*file, &size);
        cr_assert(size > 190 * 1024 && size <= 200 * 1024, "%s: %zu", *file, size);
    }
    ct_test_json_file("a.json");
    ct_assert_text(query_trace("a.json", "select cause from gap"), "size_limit\n");
    ct_assert_text(query_trace("a.ctrace", "select cause from gap"), "size_limit\n");
    ct_assert_text(ct_perfetto_query("a.pftrace", CT_LIST(SPANS_BY_PROCESS))[0], "arm|1\n");
}

Test(running, split_gives_each_process_a_file_and_overwrites_none)
{
    struct ct_child *arm = traced_start("left arm", NULL);
    const char *taken = ct_test_format("all.left_arm-%d.json", arm->pid);

    ct_test_write(taken, "old", 3);

    struct ct_child *capture = capture_start("-o", "all.json", "--split"),
                    *leg = start_captured("leg");
    const char *legs = ct_test_format("all.leg-%d.json", leg->pid);

    await_subscribers(arm, 1);
    traced_do(arm, "spans 3");
    traced_do(leg, "spans 4");
    ct_assert_status(ct_child_wait(leg), 0);
    ct_child_wait_error_line(capture, ct_test_format("wrote %s", legs));
    interrupt(capture);
    ct_assert_text(ct_perfetto_query(legs, CT_LIST(SPANS_BY_PROCESS))[0], "leg|4\n");
    ct_assert_text(query_trace(ct_test_format("all.left_arm-%d.1.json", arm->pid),
                               "select count(*), pid from span"),
                   ct_test_format("3,%d\n", arm->pid));
    ct_assert_text(ct_test_read(taken, NULL), "old");
    cr_assert_not(ct_test_exists("all.json"));
}

static int terminal;

static void use_terminal(void)
{
    dup2(terminal, STDERR_FILENO);
}

/* Adds what the terminal has received to the text so far, and searches that. */
static bool has_shown(int master, const char *text)
{
    static char screen[1 << 16];
    size_t used = strlen(screen);

    return read(master, screen + used, sizeof screen - used - 1) != 0 && strstr(screen, text);
}

Test(running, shows_a_live_line_for_each_process)
{
    int master = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);

    cr_assert(master >= 0 && grantpt(master) == 0 && unlockpt(master) == 0);
    cr_assert_geq(terminal = open(ptsname(master), O_RDWR | O_NOCTTY | O_CLOEXEC), 0);

    struct ct_child *capture = ct_spawn(.argv = CT_LIST(COMMAND, "capture", "-o", "all.ctrace"),
                                        .env = CT_LIST("TERM=xterm"), .before_exec = use_terminal);
    struct ct_child *arm = start_captured("arm"), *leg = start_captured("leg");

    traced_do(leg, "spans 1234");
    ct_wait_until(has_shown(master, " 0 events/s        1,234 events       0 dropped"));
    cr_assert(has_shown(master, ct_test_format("\033[23;1H\033[Karm[%d]", arm->pid)));
    interrupt(capture);
    ct_wait_until(has_shown(master, "\033[r\0338\033[Jcactus-trace: "));
}

Test(running, bad_arguments_are_refused_before_anything_records)
{
    ct_test_write("old.json", "old", 3);
    assert_fails(command_run("capture"), 2, "no output given");
    assert_fails(command_run("capture", "--split"), 2, "no output given");
    assert_fails(command_run("capture", "-o", "a.txt", "--split"), 2, "which format");
    assert_fails(command_run("capture", "-o", "-", "--split"), 2, "not from '-'");
    assert_fails(command_run("capture", "-o", "a.json", "-s", "0"), 2, "more than 0");
    assert_fails(command_run("capture", "-o", "a.json", "--max-size", "10"), 2, "at least 16K");
    assert_fails(command_run("capture", "-o", "a.json", "./robot"), 2, "put -- before it");
    assert_fails(command_run("capture", "-o", "old.json"), 1, "old.json exists");
    assert_fails(command_run("capture", "-o", "no/a.json"), 1,
                 "cannot create no/a.json: No such file");
    assert_fails(command_run("capture", "-fo", "old.json", "-p", "2147483647"), 1,
                 "there is no process 2147483647");
    ct_assert_text(ct_shell("ls; cat old.json"), "old.json\nold");
    assert_fails(command_run("capture", "-fo", "old.json", "-s", "0.01"), 0, "no traced process");
    ct_test_json_file("old.json");
}
