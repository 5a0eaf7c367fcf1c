/* Compares a trace's times with CLOCK_MONOTONIC. The timebase tests have the simulated cases. */
#include <stdlib.h>

#include "runtime/fixture.h"

#define SOURCE "/sys/devices/system/clocksource/clocksource0/current_clocksource"
#define DAY_NS (86400 * 1000000000LL)

static long long value_of(const json_t *event)
{
    return json_integer_value(argument_of(event, "value"));
}

/* Each event must lie between its own value and the next one's. Returns the time of the first. */
static long long assert_times(const char *file, size_t count, long long lag)
{
    const json_t *events = events_named(load_trace(file), "clock");

    cr_assert_eq(json_array_size(events), count);
    for (size_t i = 0; i + 1 < count; i++) {
        const json_t *event = json_array_get(events, i), *next = json_array_get(events, i + 1);
        long long time = ns_of(event, "ts");

        if (time < value_of(event) - 1000 - lag || time > value_of(next) + 1000)
            cr_assert_fail("%lld is not from %lld to %lld", time, value_of(event), value_of(next));
        if (ns_of(next, "ts") < time)
            cr_assert_fail("time runs backwards after %lld", time);
    }
    return ns_of(json_array_get(events, 0), "ts");
}

Test(clocks, times_are_those_of_clock_monotonic)
{
    run_host(.argv = CT_LIST(host("clocks"), "record"), .env = CT_LIST(TO_FILE));
    assert_times("trace.json", 1000, 0);
}

Test(clocks, the_counter_can_be_refused)
{
    struct ct_child *child = run_host(.argv = CT_LIST(host("clocks"), "record"),
                                      .env = CT_LIST(TO_FILE, "CACTUS_TRACE_CLOCK=monotonic"));

    cr_assert_eq(reported(child, "counter"), 0);
    assert_times("trace.json", 1000, 0);
}

Test(clocks, after_400_days_of_uptime)
{
    run_host(.argv = unshared("--time --monotonic 34560000 --kill-child", ":",
                              CT_LIST(host("clocks"), "record")),
             .env = CT_LIST(TO_FILE));
    cr_assert_gt(assert_times("trace.json", 1000, 0), 400 * DAY_NS);
}

static long long wall_offset_of(const char *file)
{
    const json_t *process = json_array_get(load_trace(file), 0);

    return strtoll(json_string_value(argument_of(process, "wall_offset_ns")), NULL, 10);
}

static void assert_last_file_is_a_day_ahead(const char *const *env)
{
    size_t count;

    run_host(.argv = CT_LIST(host("wall_clock"), "step"), .env = env);
    ct_test_glob("trace*.json", &count);

    const long long step =
        wall_offset_of(ct_test_format("trace.%zu.json", count - 1)) - wall_offset_of("trace.json");

    cr_assert_lt(llabs(step - DAY_NS), DAY_NS / 86400, "the step is %lld ns", step);
}

Test(clocks, a_rotated_piece_follows_a_step_of_the_wall_clock)
{
    assert_last_file_is_a_day_ahead(CT_LIST(TO_FILE, "CACTUS_TRACE_ROTATE=64k"));
}

Test(clocks, a_flight_file_follows_a_step_of_the_wall_clock)
{
    assert_last_file_is_a_day_ahead(
        CT_LIST(TO_FILE, "CACTUS_TRACE_FLIGHT=10s", "CACTUS_TRACE_FLIGHT_AFTER=1ms"));
}

static struct ct_child *run_with_source(const char *fill, const char *scenario)
{
    if (!ct_test_exists(SOURCE))
        cr_skip_test("the kernel does not name its clock source");
    return run_host(.argv = unshared(
                        "", ct_test_format("%s >source; mount --bind source " SOURCE, fill),
                        CT_LIST(host("clocks"), scenario, "source")),
                    .env = CT_LIST(TO_FILE));
}

Test(clocks, a_counter_that_the_kernel_does_not_trust_is_not_used)
{
    cr_assert_eq(reported(run_with_source("echo hpet", "record"), "counter"), 0);
    assert_times("trace.json", 1000, 0);
}

Test(clocks, a_counter_that_loses_its_trust_is_given_up)
{
    struct ct_child *child = run_with_source("cat " SOURCE, "distrust");

    ct_assert_contains(child->err, "no longer trusts");
    cr_assert_lt(assert_times("trace.json", 1000, 0), assert_times("trace.1.json", 1000, 0));
}

static void lag_by(long long ns, long long allowed)
{
    run_host(.argv = CT_LIST(host("clocks"), "lag", ct_test_format("%lld", ns)),
             .env = CT_LIST(TO_FILE));
    assert_times("trace.json", 400, allowed);

    const json_t *trace = load_trace("trace.json");
    const json_t *given = events_named(trace, "given"), *taken = events_named(trace, "taken");

    assert_count(trace, "taken", 200);
    assert_count(trace, "flow", 400); /* both ends of each arrow */
    for (size_t i = 0; i < 200; i++)
        if (ns_of(json_array_get(taken, i), "ts") <= ns_of(json_array_get(given, i), "ts"))
            cr_assert_fail("flow %zu ends before it begins", i);
}

Test(clocks, a_core_that_lags_a_little_stays_within_a_microsecond)
{
    lag_by(500, 0);
}

Test(clocks, a_core_that_lags_more_reverses_neither_time_nor_flows)
{
    lag_by(8000, 8000);
}
