/* `capture -- PROGRAM`: capturing a program that the command starts. */
#include <stdlib.h>
#include <sys/resource.h>

#include "base/sanitizer.h"
#include "support/live/fixture.h"

#define COUNT_SPANS "select count(*), count(distinct pid) from span"

static void set_up(void)
{
    live_set_up();
    setenv("XDG_RUNTIME_DIR", ct_test_dir(), 1);
}

TestSuite(launched, .init = set_up);

Test(launched, the_robot_has_a_flow_through_all_three_processes_for_every_reading)
{
    struct ct_child *capture =
        command_run("capture", "-o", "robot.pftrace", "--", ct_test_built("examples/robot"), "0.2");

    ct_assert_status(capture, 0);
    ct_assert_text(
        ct_perfetto_query(
            "robot.pftrace",
            CT_LIST("with slices as (select s.id, s.ts, p.name from slice s join thread_track t on "
                    "s.track_id = t.id join thread using (utid) join process p using (upid)) "
                    "select a.name, b.name, count(*), min(b.ts > a.ts) from flow join slices a on "
                    "slice_out = a.id join slices b on slice_in = b.id group by 1, 2"))[0],
        "controller|logger|100|1\nsensor|controller|100|1\n");
    ct_assert_text(ct_shell("ls"), "control\nrobot.pftrace\n");
}

Test(launched, gets_children_from_their_first_event_and_no_other_process)
{
    const char *script = "./arm 'spans 1' && CACTUS_TRACE_CONTROL=off ./arm 'spans 10' && "
                         "CACTUS_TRACE_CONTROL=elsewhere ./arm 'spans 100' 'exit 3'";
    struct ct_child *unrelated = traced_start("unrelated", NULL);

    traced_path("arm");
    ct_assert_status(command_run("capture", "-o", "all.ctrace", "--", "sh", "-c", script), 3);
    ct_assert_text(query_trace("all.ctrace", COUNT_SPANS), "111,3\n");
    cr_assert_not(strstr(query_trace("all.ctrace", "select name from process"), "unrelated"));
    cr_assert(ct_child_running(unrelated));
}

Test(launched, gets_the_child_of_a_fork_that_calls_init)
{
    if (CT_THREAD_SANITIZER)
        cr_skip_test("the thread sanitizer cannot start threads in the child of a fork");
    command_ok("capture", "-o", "all.ctrace", "--", traced_path("arm"), "spans 1", "fork 1",
               "fork 0", "spans 1");
    ct_assert_text(query_trace("all.ctrace", COUNT_SPANS), "9,2\n");
}

Test(launched, waits_for_a_process_that_outlives_the_program)
{
    traced_path("arm");

    /* The shell ends once the process that it leaves running has printed "ready". */
    const char *script = "exec 3<&0; mkfifo out; ./arm <&3 >out & "
                         "exec 4<out; read -r ready <&4; cat <&4 & exit 0";
    struct ct_child *capture =
        command_start("capture", "-o", "all.ctrace", "--", "sh", "-c", script);

    ct_child_wait_error_line(capture, "has ended, but not all");
    ct_child_send(capture, "spans 5\n");
    ct_assert_status(ct_child_wait(capture), 0);
    ct_assert_text(query_trace("all.ctrace", COUNT_SPANS), "5,1\n");
}

Test(launched, passes_on_a_signal_and_the_status_that_it_causes)
{
    for (const int *number = (const int[]){SIGINT, SIGTERM, 0}; *number; number++) {
        struct ct_child *capture = command_start("capture", "-fo", "all.json", "--",
                                                 traced_path("arm"), "spans 6", "flush");

        ct_child_wait_line(capture, "done flush");
        ct_child_signal(capture, *number);
        ct_wait_until(!ct_child_running(capture));
        ct_assert_status(ct_child_wait(capture), 128 + *number);
        ct_test_json_file("all.json");
        ct_assert_text(query_trace("all.json", COUNT_SPANS), "6,1\n");
    }
}

Test(launched, a_limit_ends_the_recording_but_not_the_program)
{
    struct ct_child *capture = command_start("capture", "-o", "all.json", "--max-size", "16K", "--",
                                             traced_path("arm"), "spans 1000");

    ct_child_wait_error_line(capture, "runs on unrecorded");
    ct_test_json_file("all.json");
    ct_child_send(capture, "exit 5\n");
    ct_assert_status(ct_child_wait(capture), 5);
}

Test(launched, the_programs_output_stays_out_of_a_trace_on_stdout)
{
    struct ct_child *capture =
        command_run("capture", "-o", "-", "--format", "chrome", "--", traced_path("arm"));

    ct_test_json(output_of(capture));
    ct_assert_contains(capture->err, "ready\n");
}

Test(launched, a_program_that_cannot_run_leaves_the_old_file)
{
    ct_test_write("old.json", "old", 3);
    assert_fails(command_run("capture", "-fo", "old.json", "--", "./none"), 127,
                 "cannot run ./none: No such file");
    assert_fails(command_run("capture", "-fo", "old.json", "--", "./old.json"), 126,
                 "cannot run ./old.json: Permission denied");
    ct_assert_text(ct_shell("ls; cat old.json"), "old.json\nold");
    cr_assert_null(*ct_test_glob(".old*", NULL));
}

static void limit_files(void)
{
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){300000, 300000});
}

Test(launched, a_full_disk_keeps_the_part_written_but_replaces_no_file_with_it)
{
    ct_test_write("old.ctrace", "old", 3);
    for (const char *const *file = CT_LIST("new.ctrace", "old.ctrace"); *file; file++) {
        struct ct_child *capture =
            ct_run(.argv = CT_LIST(COMMAND, "capture", "-fo", *file, "--", traced_path("arm"),
                                   "spans 10", "flush", "noise 100000"),
                   .before_exec = limit_files);

        assert_fails(capture, 1, "File too large");
        ct_assert_contains(capture->out, "done noise");
    }
    ct_assert_text(query_trace("new.ctrace", COUNT_SPANS), "10,1\n");
    ct_assert_text(ct_test_read("old.ctrace", NULL), "old");
}
