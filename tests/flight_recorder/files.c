/* Rotation, CACTUS_TRACE_KEEP and SIGKILL, in a real program. */
#include <signal.h>
#include <unistd.h>

#include "flight_recorder/program.h"

Test(rotation_program, no_event_is_lost_between_pieces)
{
    struct ct_child *child = ct_flight_program("ROTATE=16K", "init ticks=60000");
    int64_t next = 0;
    size_t count;

    ct_assert_status(ct_child_wait(child), 0);
    ct_test_glob("t*.ctrace", &count);
    cr_assert_geq(count, 2);
    for (size_t i = 0; i < count; i++) {
        const struct ct_recorded_window *recorded =
            ct_whole_file(i ? ct_test_format("t.%zu.ctrace", i) : "t.ctrace");

        for (size_t at = 0; at < recorded->count; at++)
            if (recorded->events[at].kind == CT_COUNTER &&
                recorded->events[at].value.integer != next++)
                cr_assert_fail("tick %ld is missing", (long)next - 1);
    }
    cr_assert_eq(next, 60000);
}

Test(rotation_program, keep_caps_every_file_output_and_spares_older_files)
{
    ct_shell("echo old >t.json");

    struct ct_child *child =
        ct_flight_program("ROTATE=16K KEEP=2 OUTPUT=t.ctrace,t.json,t.pftrace", "init ticks=60000");

    ct_assert_status(ct_child_wait(child), 0);
    cr_assert_eq(ct_test_count(ct_trace_files(), "ctrace"), 2);
    cr_assert_eq(ct_test_count(ct_trace_files(), "pftrace"), 2);
    cr_assert_eq(ct_test_count(ct_trace_files(), "json"), 3);
    ct_assert_text(ct_test_read("t.json", NULL), "old\n");
}

Test(rotation_program, keep_counts_windows_too)
{
    ct_assert_status(ct_child_wait(ct_flight_program("KEEP=2", "init stop start stop start")), 0);
    ct_assert_text(ct_trace_files(), "t.1.ctrace t.2.ctrace ");
}

/*
 * The program counts the time in which the library's threads sleep, records that count as it goes,
 * and kills itself at `kill_ms`. Returns how many microseconds of the count are not in the file. A
 * busy machine delays those threads, but cannot add to that count.
 */
static long loss_at_kill(long kill_ms)
{
    struct ct_child *child =
        ct_flight_program("START=on", ct_test_format("init idle=%ld raise=9", kill_ms));
    long last_kept = 0;

    ct_assert_status(ct_child_wait(child), 128 + SIGKILL);

    const struct ct_recording *read = ct_recording_of_file("t.ctrace");

    ct_assert_contains(read->damage, "has no end");
    for (size_t i = 0; i < read->windows->count; i++)
        if (read->windows->events[i].kind == CT_COUNTER)
            last_kept = read->windows->events[i].value.integer;
    unlink(ct_test_path("t.ctrace"));
    return 1000 * kill_ms - last_kept;
}

/* The kills are spread over more than 100 ms, so that one of them comes just before a flush. */
Test(ctrace_program, sigkill_loses_at_most_100_ms)
{
    for (long kill_ms = 110; kill_ms < 230; kill_ms += 10) {
        long loss_us = loss_at_kill(kill_ms);

        cr_assert_leq(loss_us, 100000, "a kill at %ld ms loses %ld us", kill_ms, loss_us);
    }
}

Test(ctrace_program, converts_to_the_very_files_that_were_written_live)
{
    const char *command = ct_test_built("bin/cactus-trace");

    ct_assert_status(ct_run(.argv = CT_LIST(ct_test_built("tests/programs/scenario")),
                            .env = CT_LIST("CACTUS_TRACE_OUTPUT=t.ctrace,t.json,t.pftrace")),
                     0);
    ct_shell("%s convert t.ctrace -o c.json && cmp t.json c.json", command);
    ct_shell("%s convert t.ctrace -o c.pftrace && cmp t.pftrace c.pftrace", command);
}
