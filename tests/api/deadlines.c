/* Spans that count from a release, and spans with the caller's own times. */
#include "base/time.h"
#include "trace.h"

#define PERIOD (5 * CT_MS)

static int64_t field(json_t *event, const char *key)
{
    cr_assert(ct_trace_arg(event, key), "the event has no %s", key);
    return json_integer_value(ct_trace_arg(event, key));
}

static json_t *overruns(json_t *trace)
{
    return ct_trace_select(trace, "i", "cactus_trace.overrun");
}

static void wait_for_time(uint64_t time)
{
    ct_wait_until(ct_test_now_ns() >= time);
}

Test(deadlines, a_late_start_is_a_miss_however_short_the_span)
{
    ct_trace_begin();

    const uint64_t release = ct_test_now_ns() - 6 * CT_MS;

    {
        CACTUS_TRACE_SCOPE_DEADLINE("late", release, 5 * CT_MS);
    }
    {
        CACTUS_TRACE_SCOPE_DEADLINE("in time", release, 600 * CT_SECOND);
    }
    cactus_trace_begin_deadline(cactus_trace_label_get("plain", "", "", "", 0), release, CT_MS);
    cactus_trace_end();

    json_t *trace = ct_trace_end();
    json_t *late = ct_trace_only(trace, "late");

    ct_assert_text(ct_trace_outline(trace, "main"),
                   "late(cactus_trace.overrun) in time plain(cactus_trace.overrun)");
    cr_assert_eq(field(late, "cactus_trace.wake_ns"), ct_trace_ns(late, "ts") - (int64_t)release);
    cr_assert_eq(field(json_array_get(overruns(trace), 0), "elapsed_ns"),
                 field(late, "cactus_trace.wake_ns") + ct_trace_ns(late, "dur"));
}

Test(deadlines, an_early_start_has_the_time_until_its_release_too)
{
    ct_trace_begin();
    {
        const uint64_t now = ct_test_now_ns();

        CACTUS_TRACE_SCOPE_DEADLINE("early", now + 9 * CT_SECOND, CT_US);
        wait_for_time(now + CT_MS);
    }

    json_t *trace = ct_trace_end();

    ct_assert_text(ct_trace_outline(trace, "main"), "early");
    cr_assert_lt(field(ct_trace_only(trace, "early"), "cactus_trace.wake_ns"), 0);
}

Test(deadlines, a_release_on_another_clock_is_ignored_with_a_message)
{
    ct_trace_begin();
    {
        CACTUS_TRACE_SCOPE_DEADLINE("tick", ct_time_of(CLOCK_REALTIME), 0);
    }

    json_t *trace = ct_trace_end();

    ct_assert_text(ct_trace_outline(trace, "main"), "tick(cactus_trace.overrun)");
    cr_assert_not(ct_trace_arg(ct_trace_only(trace, "tick"), "cactus_trace.wake_ns"));
    ct_assert_contains(ct_trace_messages(), "CLOCK_MONOTONIC");
}

/* Returns the release of the tick that would come next. */
static uint64_t run_ticks(const char *label, uint64_t last_budget)
{
    uint64_t release = ct_test_now_ns() - 10 * PERIOD;

    for (int left = 10; left--; release += PERIOD) {
        cactus_trace_begin_deadline(cactus_trace_label_get(label, "", "", "", 0), release,
                                    left ? 60 * CT_MS : last_budget);
        cactus_trace_end();
    }
    return release;
}

static json_t *never_started(json_t *trace)
{
    json_t *found = ct_test_json("[]"), *all = overruns(trace);

    for (size_t i = 0; i < json_array_size(all); i++)
        if (ct_trace_arg(json_array_get(all, i), "not_started"))
            json_array_append(found, json_array_get(all, i));
    return found;
}

Test(deadlines, a_tick_that_never_starts_is_missed_unless_its_loop_has_ended)
{
    ct_trace_begin();
    run_ticks("ended", UINT64_MAX);

    const uint64_t release = run_ticks("hung", 60 * CT_MS);

    ct_wait_until(strstr(ct_test_read("trace.json", NULL), "\"not_started\":true"));

    json_t *missed = never_started(ct_trace_end());
    json_t *overrun = json_array_get(missed, 0);

    cr_assert_eq(json_array_size(missed), 1);
    ct_assert_text(json_string_value(ct_trace_arg(overrun, "span")), "hung");
    cr_assert_eq(field(overrun, "elapsed_ns"), ct_trace_ns(overrun, "ts") - (int64_t)release);
}

Test(deadlines, a_late_start_triggers_the_flight_recorder)
{
    ct_trace_begin(.flight = "10s", .flight_after = "1ms");
    {
        CACTUS_TRACE_SCOPE_DEADLINE("tick", ct_test_now_ns() - 6 * CT_MS, 5 * CT_MS);
    }
    ct_wait_until(strstr(ct_trace_messages(), "wrote "));
    ct_assert_text(ct_trace_outline(ct_trace_end(), "main"), "tick(cactus_trace.overrun)");
}

Test(deadlines, a_tick_that_never_starts_triggers_the_flight_recorder)
{
    ct_trace_begin(.flight = "10s", .flight_after = "1ms");
    run_ticks("hung", 60 * CT_MS);
    ct_wait_until(strstr(ct_trace_messages(), "wrote "));
    cr_assert_gt(json_array_size(overruns(ct_trace_end())), 0);
}

Test(span_at, keeps_its_own_times_and_need_not_nest)
{
    ct_trace_begin();

    const uint64_t start = ct_test_now_ns();

    wait_for_time(start + CT_MS);
    cr_assert_eq(cactus_trace_flush(), 0);
    CACTUS_TRACE_SPAN_AT("exposure", start + 100, start + 500);
    CACTUS_TRACE_SPAN_AT("readout", start + 300, start + 900);
    cactus_trace_span_at(cactus_trace_label_get("earlier", "", "", "", 0), start + 1, start + 50);
    ct_trace_end();

    const char *const *rows = ct_perfetto_query(
        "trace.json", CT_LIST(ct_test_format("select name, ts - %llu, dur from slice order by ts",
                                             (unsigned long long)start)));

    ct_assert_text(rows[0], "earlier|1|49\nexposure|100|400\nreadout|300|600\n");
}

Test(span_at, is_cut_at_the_start_of_the_trace_and_counted_if_its_times_are_bad)
{
    ct_trace_begin();

    const uint64_t now = ct_test_now_ns();

    CACTUS_TRACE_SPAN_AT("old", now - CT_SECOND, now);
    CACTUS_TRACE_SPAN_AT("all before", now - 3 * CT_SECOND, now - 2 * CT_SECOND);
    CACTUS_TRACE_SPAN_AT("microseconds", now / CT_US, now / CT_US);
    CACTUS_TRACE_SPAN_AT("backwards", now, now - 1);
    CACTUS_TRACE_SPAN_AT("other clock", now, ct_time_of(CLOCK_REALTIME));

    json_t *trace = ct_trace_end();
    json_t *losses = ct_trace_select(trace, "i", "cactus_trace.dropped");
    const char *text = ct_test_read("trace.json", NULL);
    int64_t dropped = 0;

    cr_assert_eq(json_array_size(ct_trace_select(trace, "b", NULL)), 1);
    ct_assert_contains(text, "\"cut\":true");
    for (size_t i = 0; i < json_array_size(losses); i++)
        dropped += field(json_array_get(losses, i), "spans");
    cr_assert_eq(dropped, 3);
    ct_assert_contains(ct_trace_messages(), "CLOCK_MONOTONIC");
}
