/* The flight recorder's triggers, in a real program. */
#include <signal.h>

#include "flight_recorder/program.h"

Test(flight_program, writes_nothing_without_a_trigger)
{
    struct ct_child *child = ct_flight_program("FLIGHT=10s OUTPUT=t.ctrace,t.json,t.pftrace",
                                               "init ticks=1000 stop start ticks=10");

    ct_assert_status(ct_child_wait(child), 0);
    ct_assert_text(ct_trace_files(), " ");
    ct_assert_text(child->err, "");
}

Test(flight_program, a_snapshot_from_any_thread_gives_each_output_one_file)
{
    struct ct_child *child = ct_flight_program("FLIGHT=1h OUTPUT=t.ctrace,t.json,t.pftrace",
                                               "init ticks=1000 snapshot await");

    for (int i = 0; i < 3; i++)
        ct_child_wait_error_line(child, "wrote");
    ct_assert_status(ct_child_wait(child), 0);
    ct_assert_text(ct_trace_files(), "t.ctrace t.json t.pftrace ");

    const struct ct_recorded_window *recorded = ct_whole_file("t.ctrace");

    ct_assert_text(ct_snapshot_reason(recorded), "from a thread");
    cr_assert_gt(ct_window_count(recorded, CT_BEGIN, "tick"), 1000);
    for (const char *const *name = CT_LIST("t.json", "t.pftrace"); *name; name++) {
        const char *const *rows = ct_perfetto_query(
            *name, CT_LIST("select count(*) from slice where name = 'tick'",
                           "select count(*) from slice where name = 'cactus_trace.snapshot'"));

        ct_assert_text(rows[0],
                       ct_test_format("%zu\n", ct_window_count(recorded, CT_BEGIN, "tick")));
        ct_assert_text(rows[1], "1\n");
    }
}

Test(flight_program, each_signal_gives_a_file_and_only_the_newest_are_kept)
{
    struct ct_child *child =
        ct_flight_program("FLIGHT=1M FLIGHT_AFTER=0 FLIGHT_HOLD_OFF=0", "init await");

    ct_child_wait_line(child, "ready");
    for (int i = 0; i < 12; i++) {
        ct_child_signal(child, SIGUSR1);
        ct_child_wait_error_line(child, "wrote");
    }
    ct_assert_status(ct_child_wait(child), 0);
    cr_assert_eq(ct_test_count(ct_trace_files(), "ctrace"), 10);
    cr_assert(!ct_test_exists("t.1.ctrace"));
    ct_assert_text(ct_snapshot_reason(ct_whole_file("t.11.ctrace")), "signal");
}

Test(flight_program, a_burst_of_misses_gives_one_file_and_the_hold_off_no_second)
{
    struct ct_child *child =
        ct_flight_program("FLIGHT=1h FLIGHT_HOLD_OFF=1h", "init ticks=100 miss=20 await miss=20");

    ct_child_wait_error_line(child, "wrote");
    ct_assert_status(ct_child_wait(child), 0);
    ct_assert_text(ct_trace_files(), "t.ctrace ");
    cr_assert_geq(ct_window_count(ct_whole_file("t.ctrace"), CT_OVERRUN, "late"), 1);
    ct_assert_contains(child->err, "overruns get no new file");
}

Test(flight_program, a_hung_loop_gives_a_file_while_it_hangs)
{
    struct ct_child *child = ct_flight_program("FLIGHT=1h", "init ticks=100 hang");

    ct_child_wait_error_line(child, "wrote");
    ct_child_signal(child, SIGKILL);
    ct_child_wait(child);

    const struct ct_recorded_window *recorded = ct_whole_file("t.ctrace");

    cr_assert_eq(ct_window_count(recorded, CT_BEGIN, "tick"), 100);
    cr_assert_eq(ct_window_count(recorded, CT_OVERRUN, "hung"), 1);
    cr_assert(recorded->events[recorded->count - 1].kind == CT_END &&
              recorded->events[recorded->count - 1].flags == CT_CUT);
}

Test(flight_program, the_exit_completes_a_file)
{
    struct ct_child *child =
        ct_flight_program("FLIGHT=1h FLIGHT_AFTER=1h", "init ticks=100 snapshot ticks=5");

    ct_assert_status(ct_child_wait(child), 0);
    cr_assert_eq(ct_window_count(ct_whole_file("t.ctrace"), CT_BEGIN, "tick"), 105);
}

Test(flight_program, a_flush_waits_for_the_past_of_a_snapshot)
{
    struct ct_child *child =
        ct_flight_program("FLIGHT=64M FLIGHT_AFTER=1h", "init ticks=100000 snapshot flush raise=9");

    ct_assert_status(ct_child_wait(child), 128 + SIGKILL);
    ct_assert_text(ct_snapshot_reason(ct_recording_of_file("t.ctrace")->windows), "from a thread");
}
