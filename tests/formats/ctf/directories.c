/* Which directories a traced program writes, and which it deletes. */
#include <signal.h>

#include "formats/ctf/fixture.h"

static void record_ticks(const char *settings, int count)
{
    ct_assert_status(run_program(settings, "flight", ct_test_format("init ticks=%d", count)), 0);
}

static void assert_ticks(const char *traces, size_t count)
{
    const char *events = events_of(traces);

    cr_assert_eq(count_of(events, "counter"), count, "%s has:\n%.2000s", traces, events);
    cr_assert_eq(count_of(events, "gap"), 0);
}

Test(directories, have_the_real_process_and_thread)
{
    const struct ct_child *child = run_program("OUTPUT=ctf:t-%p", "traced", "'spans 1'");
    const char *name = ct_test_format("t-%d", child->pid);

    ct_assert_contains(child->err, ct_test_format("wrote %s\n", ct_test_path(name)));
    ct_assert_contains(events_of(name), ct_test_format(" span_end %d/%d \"main\" name = \"work\"\n",
                                                       child->pid, child->pid));
}

Test(directories, are_numbered_so_that_no_trace_is_overwritten)
{
    record_ticks("OUTPUT=ctf:a.b", 1);
    record_ticks("OUTPUT=CTF:a.b//", 2);
    ct_shell("touch a.b.2");
    record_ticks("OUTPUT=ctf:a.b/.", 3);
    ct_assert_text(ct_shell("ls -A"), "a.b\na.b.1\na.b.2\na.b.3\n");
    assert_ticks("a.b", 1);
    assert_ticks("a.b.1", 2);
    assert_ticks("a.b.3", 3);
}

Test(directories, that_exist_are_used_if_empty_and_else_get_the_trace_inside)
{
    ct_shell("mkdir empty used; touch empty/.keep; echo mine >used/stream_0");
    record_ticks("OUTPUT=ctf:empty,ctf:used,ctf:used", 2);
    ct_assert_text(ct_shell("ls -d */metadata */*/metadata | LC_ALL=C sort; cat used/stream_0"),
                   "empty/metadata\nused/ctf.1/metadata\nused/ctf/metadata\nmine\n");
    assert_ticks("empty used", 6);
}

Test(directories, that_cannot_be_written_are_refused_at_init)
{
    static const char *const cases[][2] = {
        {"ctf", "ctf needs a directory's name, as in ctf:trace"},
        {"ctf:file", "/file: Not a directory"},
        {"ctf:missing/a", "/missing/a: No such file or directory"},
        {"'ctf:a lttng'", "reads as several outputs"},
        {"'ctf:a; b.json'", "reads as several outputs"},
        {"'ctf:a ctf:b'", "reads as several outputs"},
    };

    ct_shell("touch file");
    for (size_t i = 0; i < CT_COUNT(cases); i++) {
        const struct ct_child *child =
            run_program(ct_test_format("OUTPUT=%s", cases[i][0]), "traced", "");

        ct_assert_status(child, 1);
        ct_assert_contains(child->err, cases[i][1]);
    }
    ct_assert_text(ct_shell("ls -A"), "file\n");
    record_ticks("'OUTPUT=ctf:my trace'", 1);
    assert_ticks("'my trace'", 1);
}

Test(directories, are_one_for_each_window)
{
    ct_assert_status(
        run_program("OUTPUT=ctf:a", "flight", "init ticks=1 stop ticks=5 start ticks=2"), 0);
    assert_ticks("a", 1);
    assert_ticks("a.1", 2);
    assert_ticks("a a.1", 3);
}

#define FOUR_PIECES "init ticks=300 flush ticks=300 flush ticks=300 flush ticks=300"

Test(directories, rotate_and_lose_nothing)
{
    ct_assert_status(run_program("OUTPUT=ctf:a ROTATE=16K", "flight", FOUR_PIECES), 0);
    cr_assert(ct_test_exists("a.3/metadata"));
    assert_ticks("a*", 1200);
}

Test(directories, beyond_the_number_to_keep_are_deleted)
{
    size_t count;

    ct_assert_status(run_program("OUTPUT=ctf:a ROTATE=16K KEEP=2", "flight", FOUR_PIECES), 0);
    ct_test_glob("a*", &count);
    cr_assert(count == 2 && !ct_test_exists("a") && !ct_test_exists("a.1"));
    ct_assert_contains(events_of("a*"), "integer = 1199,");
}

Test(directories, of_earlier_runs_are_deleted_but_not_what_someone_put_there)
{
    const char *settings = "OUTPUT=ctf:a-%p/ KEEP=1 KEEP_ACROSS_RUNS=on";
    const struct ct_child *killed = run_program(settings, "traced", "flush crash");

    ct_assert_status(killed, 128 + SIGKILL);
    ct_shell("touch a-%d/notes", killed->pid);
    for (int run = 1; run <= 3; run++)
        record_ticks(settings, run);
    ct_assert_text(ct_shell("ls -A a-%d; ls | wc -l", killed->pid), "notes\n2\n");
    assert_ticks(".", 3);
}

Test(directories, of_the_flight_recorder_come_with_a_trigger)
{
    record_ticks("OUTPUT=ctf:a FLIGHT=10s", 5);
    ct_assert_text(ct_shell("ls -A"), "");
    ct_assert_status(run_program("OUTPUT=ctf:a FLIGHT=16MiB", "flight", "init ticks=5 snapshot"),
                     0);
    assert_ticks("a", 5);
    ct_assert_contains(events_of("a"), "reason = \"from a thread\"");
}
