/*
 * The command reads the same values from the files of every target. CT_TEST_TYPE_SIZES is a line of
 * sh that runs another target's tests/programs/type_sizes; without it, this build's is run.
 */
#include "base/time.h"
#include "support/live/fixture.h"

static uint64_t started_at, ended_at, wall_started_at, wall_ended_at;

TestSuite(type_sizes, .init = live_set_up);

static void run(const char *argument, const char *setting, int status)
{
    const char *other = getenv("CT_TEST_TYPE_SIZES");
    const char *line = other ? ct_test_format("exec %s %s", other, argument)
                             : ct_test_format("exec '%s' %s",
                                              ct_test_built("tests/programs/type_sizes"), argument);

    started_at = ct_now();
    wall_started_at = ct_time_of(CLOCK_REALTIME);
    ct_assert_status(ct_run(.argv = CT_LIST("sh", "-c", line), .env = CT_LIST(setting)), status);
    ended_at = ct_now();
    wall_ended_at = ct_time_of(CLOCK_REALTIME);
}

static void assert_rows(const char *query, const char *expected)
{
    ct_assert_text(query_trace("t.ctrace", query), expected);
}

static void assert_ticks_between(const char *time, uint64_t first, uint64_t last)
{
    assert_rows(ct_test_format("select count(*) from span s, process where s.name = 'tick' and %s "
                               "between %llu and %llu",
                               time, (unsigned long long)first, (unsigned long long)last),
                "2\n");
}

static void assert_has_the_values(void)
{
    assert_rows(
        "select s.name, t.name, depth, budget, count(*), sum(cut) from span s join thread t "
        "using (pid, tid) group by 1, 2, 3, 4 order by 1",
        "inner,control,1,,2,0\ntick,control,0,600000000000,2,0\n");
    assert_rows("select name, value, count(*) from arg group by 1, 2 order by 1",
                "long,-7,2\nsize,4000000000,2\ntext,seven,2\n");
    assert_rows("select name, value, count(*) from counter group by 1, 2 order by 1",
                "real,0.375,2\nwide,-1311768467463790320,2\n");
    assert_rows("select printf('%x', task_id), count(dur) from flow group by 1",
                "123456789abcdef0,2\n");
    assert_rows("select message, count(*) from log group by 1 order by 1",
                "a -7 fedcba98 4000000000 -5000000000 end,2\n"
                "b -1 5000000000 -3 2.25 0x89abcdef end,2\n");
    assert_rows("select count(*) from gap", "0\n");
    assert_ticks_between("ts", started_at, ended_at);
    assert_ticks_between("ts + wall_offset", wall_started_at, wall_ended_at);
}

Test(type_sizes, a_trace_has_the_values)
{
    run("", "CACTUS_TRACE_OUTPUT=t.ctrace", 0);
    assert_has_the_values();
}

Test(type_sizes, a_black_box_has_them_in_its_history_and_in_its_ring)
{
    run("killed", ct_test_format("CACTUS_TRACE_BLACK_BOX=%s", ct_test_memory_dir()), 128 + SIGKILL);
    command_ok("recover", "-o", "t.ctrace", ct_test_memory_dir());
    assert_has_the_values();
}
