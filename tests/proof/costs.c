/* No record call makes a system call, allocates, locks or faults; probe/ has the program. */
#include "base/sanitizer.h"
#include "support/test.h"

#define NO_SECCOMP 77
#define NOTHING ": 0 system calls, 0 allocations, 0 locks, 0 page faults\n"
#define MEASUREMENTS 158

static const char *probe(const char *thread, bool plugin, const char *setting)
{
    if (CT_ANY_SANITIZER)
        cr_skip_test("a sanitizer has system calls, an allocator and page faults of its own");

    const struct ct_child *child =
        ct_run(.argv = CT_LIST(ct_test_built(plugin ? "tests/proof/cost_probe-dlopen"
                                                    : "tests/proof/cost_probe"),
                               thread, plugin ? ct_test_built("tests/proof/traced_code.so") : NULL),
               .env =
                   CT_LIST("CACTUS_TRACE_OUTPUT=trace.ctrace", "CACTUS_TRACE_RING=64K", setting));

    if (child->status == NO_SECCOMP)
        cr_skip_test("there is no seccomp here, as under qemu-user");
    ct_assert_status(child, 0);
    return child->out;
}

static void assert_no_costs(const char *report)
{
    const char *line = report;

    for (const char *colon; (colon = strchr(line, ':')); line = strchr(colon, '\n') + 1)
        cr_assert(strncmp(colon, NOTHING, strlen(NOTHING)) == 0, "%.*s",
                  (int)(strchr(colon, '\n') - line), line);
    cr_assert_eq(ct_test_count(report, NOTHING), MEASUREMENTS);
    ct_assert_contains(report, "frozen drain dropped some");
}

static void costs_nothing(const char *setting)
{
    for (int plugin = 0; plugin < 2; plugin++) {
        for (const char *const *thread = CT_LIST("registered", "unregistered"); *thread; thread++) {
            const char *report = probe(*thread, plugin, setting);

            assert_no_costs(report);
            ct_assert_contains(report, "wraps dropped none");
        }
    }
}

static const char *with_fault(const char *fault)
{
    const char *directory = ct_test_format("tests/proof/faults/%s", fault);

    return probe("unregistered", false,
                 CT_ANY_SANITIZER ? NULL
                                  : ct_test_format("LD_LIBRARY_PATH=%s", ct_test_built(directory)));
}

Test(costs, are_nothing_in_any_situation)
{
    costs_nothing(NULL);
}

Test(costs, are_nothing_if_tracing_starts_later)
{
    costs_nothing("CACTUS_TRACE_START=off");
}

Test(costs, are_nothing_on_the_vdso_clock)
{
    costs_nothing("CACTUS_TRACE_CLOCK=monotonic");
}

Test(costs, are_nothing_while_logs_are_printed)
{
    costs_nothing("CACTUS_TRACE_PRINT=error");
}

Test(costs, are_nothing_with_the_pool_empty)
{
    for (int plugin = 0; plugin < 2; plugin++) {
        const char *report = probe("unregistered", plugin, "CACTUS_TRACE_POOL=0");

        assert_no_costs(report);
        ct_assert_contains(report, "wraps dropped some");
    }
}

Test(cost_controls, a_system_call_is_counted)
{
    ct_assert_contains(with_fault("system-call"), "first event: 1 system calls");
}

Test(cost_controls, an_allocation_is_counted)
{
    cr_assert_lt(ct_test_count(with_fault("allocation"), " 0 allocations"), MEASUREMENTS / 2);
}

Test(cost_controls, a_lock_is_counted)
{
    ct_assert_contains(with_fault("lock"), "first event: 0 system calls, 0 allocations, 1 locks");
}

Test(cost_controls, a_page_fault_is_counted)
{
    cr_assert_lt(ct_test_count(with_fault("untouched-ring"), " 0 page faults"), MEASUREMENTS - 10);
}
