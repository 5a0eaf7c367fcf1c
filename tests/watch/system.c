/* The kernel's evidence in a time namespace, and its cost to other CPUs. */
#include "watch/fixture.h"

#define SCHED "CACTUS_TRACE_SCHED=on"

TestSuite(system, .init = run_alone);

Test(system, a_tick_that_sleeps_is_blocked_in_a_time_namespace_too)
{
    require_kernel_evidence(
        run_host(.argv = unshared("--time --monotonic -5 --kill-child", ":",
                                  CT_LIST(ct_test_built("tests/programs/watched"), "late-tick")),
                 .env = CT_LIST(TO_CTRACE, SCHED)));
    ct_assert_text(ct_query("t.ctrace", "select max(blocked) > 1000000 from overrun"), "1\n");
}

Test(system, a_toggle_interrupts_no_other_cpu)
{
    require_kernel_evidence(
        run_host(.argv = CT_LIST(host("toggles"), "interrupts"),
                 .env = CT_LIST("CACTUS_TRACE_OUTPUT=ctrace:/dev/null", SCHED, SMALL)));
}
