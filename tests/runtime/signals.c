/* The toggle signal, alone and beside the program's own use of it. */
#include <signal.h>

#include "runtime/fixture.h"

static void block_toggle(void)
{
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    sigprocmask(SIG_BLOCK, &set, NULL);
}

static void ignore_toggle(void)
{
    signal(SIGUSR1, SIG_IGN);
}

/* The program runs with no setting at all. */
static void toggle_three_times(const char *program, const char *mode, void (*before_exec)(void))
{
    struct ct_child *child =
        ct_spawn(.argv = CT_LIST(host(program), "loop", mode), .before_exec = before_exec);
    size_t files;

    ct_child_wait_line(child, "ready=");
    ct_test_glob("*", &files);
    cr_assert_eq(files, 0);
    for (const char *const *number = CT_LIST("", ".1", ".2"); *number; number++) {
        const char *file = ct_test_format("host_%s-%d%s.json", program, child->pid, *number);

        ct_child_signal(child, SIGUSR1);
        ct_child_wait_line(child, "on=");
        ct_child_signal(child, SIGUSR1);
        ct_child_wait_line(child, "off=");
        ct_assert_contains(ct_child_wait_error_line(child, "wrote"), file);
        cr_assert_gt(count_named(load_trace(file), "tick"), 0);
    }
    succeed(child);
    ct_test_glob("*", &files);
    cr_assert_eq(files, 3);
}

Test(signals, each_pair_gives_a_file_while_the_main_thread_loops)
{
    toggle_three_times("signals", "registered", NULL);
}

Test(signals, the_toggle_works_with_no_registered_thread)
{
    toggle_three_times("signals-static", "unregistered", NULL);
}

Test(signals, the_toggle_works_when_inherited_blocked)
{
    toggle_three_times("signals", "unregistered", block_toggle);
}

Test(signals, the_toggle_works_when_inherited_ignored)
{
    toggle_three_times("signals", "registered-first", ignore_toggle);
}

static long long early_wakes_in_a_storm(const char *mode)
{
    struct ct_child *child = ct_spawn(.argv = CT_LIST(host("signals"), "loop", mode),
                                      .env = CT_LIST("CACTUS_TRACE_OUTPUT=chrome:/dev/null"));

    ct_child_wait_line(child, "ready=");
    for (int burst = 0; burst < 100; burst++) {
        for (int i = 0; i < 21; i++)
            kill(child->pid, SIGUSR1);
        ct_test_pause(0);
    }
    ct_child_wait_error_line(child, "wrote");
    return reported(succeed(child), "woken_early");
}

Test(signals, a_storm_never_wakes_a_registered_loop)
{
    cr_assert_eq(early_wakes_in_a_storm("registered"), 0);
    cr_assert_eq(early_wakes_in_a_storm("registered-first"), 0);
    cr_assert_gt(early_wakes_in_a_storm("unregistered"), 0, "the count misses early wake-ups");
}

Test(signals, a_flood_leaves_no_backlog_of_empty_files)
{
    size_t files;

    run_host(.argv = CT_LIST(host("signals"), "flood"), .env = CT_LIST(TO_FILE));
    ct_test_glob("trace*.json", &files);
    cr_assert_eq(files, 3);
}

static void keeps_its_signal(const char *const *orders)
{
    size_t files;

    for (; *orders; orders++)
        run_host(.argv = CT_LIST(host("signals"), "own", *orders), .env = CT_LIST(SMALL));
    ct_test_glob("*", &files);
    cr_assert_eq(files, 0);
}

Test(signals, a_handler_of_the_programs_keeps_working)
{
    keeps_its_signal(CT_LIST("hir", "hri", "ihr", "irh", "rhi", "rih", "irhs", "hirs"));
}

static bool is_blocked_after(const char *steps, void (*before_exec)(void))
{
    return reported(run_host(.argv = CT_LIST(host("signals"), "mask", steps), .env = CT_LIST(SMALL),
                             .before_exec = before_exec),
                    "blocked");
}

Test(signals, shutdown_unblocks_what_registering_blocked_and_no_more)
{
    cr_assert(is_blocked_after("ir", NULL));
    cr_assert_not(is_blocked_after("irs", NULL));
    cr_assert_not(is_blocked_after("ris", NULL));
    cr_assert(is_blocked_after("irsi", NULL));
    cr_assert(is_blocked_after("irfs", NULL));
    cr_assert(is_blocked_after("irs", block_toggle));
}

Test(signals, a_signalfd_keeps_working)
{
    keeps_its_signal(CT_LIST("fir", "fri", "ifr", "irf", "rfi", "rif", "irfs"));
}

Test(signals, a_named_toggle_also_calls_the_programs_handler)
{
    run_host(.argv = CT_LIST(host("signals"), "shared", "hir"),
             .env = CT_LIST("CACTUS_TRACE_SIGNAL=USR1"));
}

Test(signals, a_named_toggle_keeps_the_flags_of_the_programs_handler)
{
    run_host(.argv = CT_LIST(host("signals"), "flags"), .env = CT_LIST("CACTUS_TRACE_SIGNAL=USR1"));
}
