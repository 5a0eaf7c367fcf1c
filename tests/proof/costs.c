/*
 * No record call makes a system call, allocates, locks or takes a page fault. These tests read the
 * counts that the cost probe prints; cost_probe/main.c explains its method. The controls run it on
 * copies of the library that have one fault from faults/, and expect that cost to be counted.
 */
#include <stdio.h>
#include <stdlib.h>

#include "proof/cost_probe/cost_probe.h"
#include "support/test.h"

#define ALL_ZERO ": 0 system calls, 0 allocations, 0 locks, 0 page faults\n"
#define MEASUREMENTS 158 /* lines of counts in a report */

static const char *preload; /* a setting for the probe alone, or NULL */

static const char *run_probe(const char *thread, bool plugin, const char *setting)
{
    if (CT_ANY_SANITIZER)
        cr_skip_test("a sanitizer has system calls, an allocator and page faults of its own");

    const struct ct_child *child =
        ct_run(.argv = CT_LIST(ct_test_built(plugin ? "tests/proof/cost_probe-dlopen"
                                                    : "tests/proof/cost_probe"),
                               thread, plugin ? ct_test_built("tests/proof/traced_code.so") : NULL),
               .env = CT_LIST("CACTUS_TRACE_OUTPUT=trace.ctrace", "CACTUS_TRACE_RING=64K", setting,
                              preload));

    if (child->status == NO_SECCOMP)
        cr_skip_test("there is no seccomp here, as under qemu-user");
    ct_assert_status(child, 0);
    return child->out;
}

/* The system-wide counts of page migrations, huge page collapses and NUMA balancing faults. */
static const char *page_migrations(void)
{
    return ct_shell("sed -nE '/^(pgmigrate_|thp_collapse_alloc|numa_hint_faults)/p' /proc/vmstat");
}

/*
 * A thread faults if it touches a page that the kernel is moving, as memory compaction does at any
 * time. So a run that has page faults is repeated, but only if the kernel moved pages during it.
 */
static const char *run_probe_undisturbed(const char *thread, bool plugin, const char *setting)
{
    const char *before, *report;

    do {
        before = page_migrations();
        report = run_probe(thread, plugin, setting);
    } while (ct_test_count(report, " 0 page faults") < MEASUREMENTS &&
             strcmp(before, page_migrations()) != 0);
    return report;
}

static void assert_all_zero(const char *report)
{
    const char *line = report;

    for (const char *colon; (colon = strchr(line, ':')); line = strchr(colon, '\n') + 1)
        cr_assert(strncmp(colon, ALL_ZERO, strlen(ALL_ZERO)) == 0, "%.*s",
                  (int)(strchr(colon, '\n') - line), line);
    cr_assert_eq(ct_test_count(report, ALL_ZERO), MEASUREMENTS);
}

static void assert_no_costs(const char *report)
{
    assert_all_zero(report);
    ct_assert_contains(report, "frozen drain dropped some");
}

/* Linked in and as a plugin, on a thread that registers and on one that does not. */
static void assert_no_costs_with(const char *setting)
{
    for (int plugin = 0; plugin < 2; plugin++) {
        for (const char *const *thread = CT_LIST("registered", "unregistered"); *thread; thread++) {
            const char *report = run_probe_undisturbed(*thread, plugin, setting);

            assert_no_costs(report);
            ct_assert_contains(report, "wraps dropped none");
        }
    }
}

static const char *run_with_fault(const char *fault)
{
    const char *directory = ct_test_format("tests/proof/faults/%s", fault);

    return run_probe(
        "unregistered", false,
        CT_ANY_SANITIZER ? NULL : ct_test_format("LD_LIBRARY_PATH=%s", ct_test_built(directory)));
}

/* The sum over all situations. */
static struct record_costs total_costs(const char *report)
{
    struct record_costs total = {0}, line;

    cr_assert_eq(ct_test_count(report, ":"), MEASUREMENTS, "%s", report);
    for (const char *colon = report; (colon = strchr(colon, ':')); colon++) {
        cr_assert_eq(sscanf(colon,
                            ": %ld system calls, %ld allocations, %ld locks, %ld page faults",
                            &line.system_calls, &line.allocations, &line.locks, &line.page_faults),
                     4);
        total.system_calls += line.system_calls;
        total.allocations += line.allocations;
        total.locks += line.locks;
        total.page_faults += line.page_faults;
    }
    return total;
}

Test(costs, are_nothing_in_any_situation)
{
    assert_no_costs_with(NULL);
}

Test(costs, are_nothing_if_tracing_starts_later)
{
    assert_no_costs_with("CACTUS_TRACE_START=off");
}

Test(costs, are_nothing_on_the_vdso_clock)
{
    assert_no_costs_with("CACTUS_TRACE_CLOCK=monotonic");
}

Test(costs, are_nothing_while_logs_are_printed)
{
    assert_no_costs_with("CACTUS_TRACE_PRINT=error");
}

/* The box goes on recording when tracing stops, so no message tells of the drops then. */
Test(costs, are_nothing_with_a_black_box)
{
    const char *setting = ct_test_format("CACTUS_TRACE_BLACK_BOX=%s", ct_test_memory_dir());

    for (int plugin = 0; plugin < 2; plugin++)
        for (const char *const *thread = CT_LIST("registered", "unregistered"); *thread; thread++)
            assert_all_zero(run_probe_undisturbed(*thread, plugin, setting));
}

/* With the default sizes, a thread goes on in rings of the pool, and then in a larger one. */
Test(costs, are_nothing_as_a_thread_moves_from_ring_to_ring)
{
    for (int plugin = 0; plugin < 2; plugin++) {
        const char *report = run_probe_undisturbed("unregistered", plugin, "CACTUS_TRACE_RING=");

        assert_all_zero(report);
        ct_assert_contains(report, "frozen drain dropped none");
    }
}

Test(costs, are_nothing_with_the_pool_empty)
{
    for (int plugin = 0; plugin < 2; plugin++) {
        const char *report = run_probe_undisturbed("unregistered", plugin, "CACTUS_TRACE_POOL=0");

        assert_no_costs(report);
        ct_assert_contains(report, "wraps dropped some");
    }
}

Test(costs, are_nothing_in_the_wrappers)
{
    if (!CT_ANY_SANITIZER)
        preload = ct_test_format("LD_PRELOAD=%s", ct_test_built("lib/libcactus_trace-watch.so.0"));
    assert_no_costs(
        run_probe_undisturbed("registered", false, "CACTUS_TRACE_WATCH=locks,alloc,calls"));

    const char *spans =
        ct_shell("'%s' stats trace.ctrace --csv", ct_test_built("bin/cactus-trace"));

    for (const char *const *name = CT_LIST("pthread_mutex_timedlock()", "sem_wait()", "free()");
         *name; name++)
        ct_assert_contains(spans, *name);
}

Test(cost_controls, a_system_call_is_counted)
{
    ct_assert_contains(run_with_fault("system-call"), "first event: 1 system calls");
}

Test(cost_controls, an_allocation_is_counted)
{
    const char *report = run_with_fault("allocation");
    struct record_costs total = total_costs(report);

    cr_assert_gt(total.allocations, MEASUREMENTS, "%s", report);
    cr_assert_lt(ct_test_count(report, " 0 allocations"), MEASUREMENTS / 2);
    cr_assert(total.system_calls == 0 && total.locks == 0, "%s", report);
}

Test(cost_controls, a_lock_is_counted)
{
    ct_assert_contains(run_with_fault("lock"),
                       "first event: 0 system calls, 0 allocations, 1 locks");
}

Test(cost_controls, a_page_fault_is_counted)
{
    const char *report = run_with_fault("untouched-ring");
    struct record_costs total = total_costs(report);

    /* The ring has 16 pages, and a round of calls reaches at most one new one. */
    cr_assert_lt(ct_test_count(report, " 0 page faults"), MEASUREMENTS - 10, "%s", report);
    cr_assert(total.system_calls == 0 && total.allocations == 0 && total.locks == 0, "%s", report);
}
