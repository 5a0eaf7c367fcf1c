/* What the library adds to a process. host_footprint.c makes most of the checks. */
#include <signal.h>

#include "runtime/fixture.h"

#define ISOLATED "/sys/devices/system/cpu/isolated"
#define EVERY_FILE "CACTUS_TRACE_OUTPUT=chrome:/dev/null,ctrace:/dev/null,perfetto:/dev/null"

static struct ct_child *run_scenario(const char *scenario, const char *word)
{
    return run_host(.argv = CT_LIST(host("footprint"), scenario, word),
                    .env = CT_LIST(EVERY_FILE, "CACTUS_TRACE_PRINT=error"));
}

Test(footprint, no_thread_descriptor_or_handler_outside_init_and_shutdown)
{
    run_scenario("footprint", NULL);
    run_host(.argv = CT_LIST(host("footprint-static"), "footprint"));
}

Test(footprint, its_threads_take_no_signal_but_the_toggle)
{
    run_scenario("masks", NULL);
}

Test(footprint, real_time_priority_is_not_inherited)
{
    run_scenario("priority", "fifo");
}

Test(footprint, a_negative_nice_is_not_inherited)
{
    run_scenario("priority", "nice");
}

Test(footprint, the_core_of_a_pinned_caller_is_left_to_it)
{
    run_scenario("cores", "pinned");
}

Test(footprint, an_isolated_core_is_left_alone)
{
    if (!ct_test_exists(ISOLATED))
        cr_skip_test("the kernel has no list of isolated cores");
    run_host(.argv = unshared("", ": >isolated; mount --bind isolated " ISOLATED,
                              CT_LIST(host("footprint"), "cores", "isolated")));
}

Test(footprint, no_wake_up_while_tracing_is_off)
{
    struct ct_child *child = run_host(.argv = CT_LIST(host("footprint"), "idle"),
                                      .env = CT_LIST(EVERY_FILE, "CACTUS_TRACE_START=off"));

    cr_assert_eq(reported(child, "before"), 0);
    cr_assert_eq(reported(child, "after"), 0);
    cr_assert_gt(reported(child, "while_on"), 0, "the count misses wake-ups");
}

Test(footprint, no_mapping_or_unmapping_in_the_steady_state)
{
    run_scenario("steady", NULL);
}

Test(footprint, no_mapping_while_files_rotate_or_a_flight_recorder_runs)
{
    for (const char *const *mode = CT_LIST("CACTUS_TRACE_ROTATE=256K", "CACTUS_TRACE_FLIGHT=256K");
         *mode; mode++)
        run_host(.argv = CT_LIST(host("footprint"), "steady"),
                 .env = CT_LIST("CACTUS_TRACE_OUTPUT=trace.json,trace.ctrace,trace.pftrace",
                                "CACTUS_TRACE_KEEP=2", *mode));
}

Test(footprint, the_check_on_mapping_can_fail)
{
    struct ct_child *child = ct_run(.argv = CT_LIST(host("footprint"), "steady", "shutdown"),
                                    .env = CT_LIST(EVERY_FILE));

    if (child->status == 77)
        succeed(child);
    ct_assert_status(child, 128 + SIGSYS);
}
