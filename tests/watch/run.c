/* `cactus-trace run` on programs that have no marker. */
#include <stdio.h>
#include <unistd.h>

#include "watch/fixture.h"

#define TICKS 20
#define UNMARKED_STATUS 3
#define RUNS 4
#define AGREEMENT_NS 20000

static void set_up(void)
{
    require_preloading();
    run_alone();
}

TestSuite(run, .init = set_up);

static const char *unmarked(void)
{
    return ct_test_built("tests/programs/unmarked");
}

static void assert_finds_the_loop(const struct ct_child *run)
{
    ct_assert_status(run, UNMARKED_STATUS);
    ct_assert_text(run->out, "");
    cr_assert_eq(ct_test_count(run->err, " missed "), 1, "%s", run->err);
    ct_assert_contains(run->err, ct_test_format("of %d ticks on control missed", TICKS));
    ct_assert_contains(run->err, "blocked in usleep from retry_sensor (unmarked.cpp:");
}

Test(run, finds_each_way_to_sleep_to_a_period)
{
    for (const char *const *how = CT_LIST("clock_nanosleep", "sleep_until", "timerfd", "epoll");
         *how; how++) {
        assert_finds_the_loop(ct_command("run", "-f", "-o", "t.ctrace", "--", unmarked(), *how));

        const json_t *loops = json_object_get(ct_json_output("stats", "t.ctrace"), "loops");

        ct_assert_figure(json_array_get(loops, 0), "wake_count", TICKS);
        ct_assert_text(
            ct_query("t.ctrace", "select distinct call from hazard where cause = 'call'"),
            "usleep\n");
    }
}

Test(run, follows_a_shell_and_leaves_no_file)
{
    assert_finds_the_loop(
        ct_command("run", "--", "sh", "-c", "env \"$0\" clock_nanosleep; exit $?", unmarked()));
    ct_assert_text(ct_shell("find . -name '*.ctrace' -o -name '*.json'"), "");
}

Test(run, a_relative_sleep_makes_no_loop)
{
    ct_assert_failure(ct_command("run", "--", unmarked(), "usleep"), UNMARKED_STATUS,
                      "The trace has no deadline");
}

Test(run, watches_a_real_time_thread_that_never_registers)
{
    if (ct_command("run", "-o", "t.json", "--watch", "calls", "--", unmarked(), "real-time")
            ->status == 77)
        cr_skip_test("it needs a real-time priority");
    ct_assert_text(ct_query("t.json", "select distinct thread.name, count(*) from span join thread "
                                      "using (tid) where span.name = 'usleep()'"),
                   ct_test_format("control,%d\n", TICKS + 1));
}

Test(run, leaves_a_thread_with_deadlines_to_those)
{
    ct_command_output("run", "-o", "t.ctrace", "--", ct_test_built("examples/gallery/gallery"),
                      "usleep");
    ct_assert_text(ct_query("t.ctrace", "select distinct name from span where budget is not null"),
                   "tick\n");
}

/* It reads the clock just after the wrapper has, so its figures are a little larger. */
Test(run, agrees_with_cyclictest)
{
    const char *cyclictest = ct_test_require("cyclictest");
    long long count = 0, worst = 0, own_worst = INT32_MAX;

    if (ct_run(.argv = CT_LIST("chrt", "--fifo", "1", "true"))->status != 0)
        cr_skip_test("cyclictest needs real-time priorities");
    for (int run = 0; run < RUNS && llabs(worst - own_worst) > AGREEMENT_NS; run++) {
        const struct ct_child *child =
            ct_command("run", "-f", "-o", "t.ctrace", "--", cyclictest, "--quiet", "--nsecs",
                       "--default-system", "--loops=300", "--interval=1000");

        ct_assert_status(child, 0);
        cr_assert_eq(sscanf(strstr(child->out, " C:"),
                            " C: %lld Min: %*d Act: %*d Avg: %*d Max: %lld", &count, &own_worst),
                     2, "%s", child->out);

        const json_t *loop = ct_row(ct_json_output("stats", "t.ctrace"), "loops", "loop");

        ct_assert_figure(loop, "wake_count", count);
        worst = ct_integer(loop, "wake_max_ns");
    }
    cr_assert_eq(count, 300);
    cr_assert_leq(llabs(worst - own_worst), AGREEMENT_NS, "%lld ns, and not %lld", worst,
                  own_worst);
}

static void build_program(const char *flags)
{
    ct_shell("echo 'int main(void) { return 5; }' | ${CC:-cc} -x c - %s -o program", flags);
}

Test(run, says_that_a_static_program_cannot_be_preloaded)
{
    build_program("-static");
    ct_assert_failure(ct_command("run", "--", "./program"), 5,
                      "is linked statically, so nothing can be preloaded");
}

Test(run, watches_allocation_in_a_program_that_has_a_stub_for_malloc)
{
    ct_shell("echo '#include <stdlib.h>\n#include <time.h>\n void *(*volatile get)(size_t); int "
             "main(void) {"
             " get = malloc; nanosleep(&(struct timespec){0, 1}, 0); return !get(12345); }' | "
             "${CC:-cc} -x c - -fno-pie -no-pie -o program");
    ct_command_output("run", "-o", "t.ctrace", "--", "./program");
    ct_assert_text(ct_query("t.ctrace", "select value from arg where name = 'bytes'"), "12345\n");
}

static void become_another_user(void)
{
    if (setresuid(65534, 0, 0) != 0)
        _exit(77);
}

Test(run, says_that_one_with_file_capabilities_cannot_be_either)
{
    build_program("");
    if (ct_run(.argv = CT_LIST(ct_test_require("setcap"), "cap_sys_nice+ep", "program"))->status !=
        0)
        cr_skip_test("it needs root, and a file system with extended attributes");

    const struct ct_child *run =
        ct_run(.argv = CT_LIST(ct_test_built("bin/cactus-trace"), "run", "--", "./program"),
               .before_exec = become_another_user);

    ct_assert_contains(run->err, "has file capabilities, so nothing can be preloaded");
}

Test(run, refuses_bad_usage_before_it_runs_anything)
{
    ct_assert_failure(ct_command("run", "--watch", "lock", "--", "touch", "ran"), 2,
                      "sched, locks");
    ct_assert_failure(ct_command("run", "-o", "-", "--", "touch", "ran"), 2, "standard output");
    ct_assert_failure(ct_command("run", "--", "./absent"), 127, "absent");
    cr_assert_not(ct_test_exists("ran"));
}
