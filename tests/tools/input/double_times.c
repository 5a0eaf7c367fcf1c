/* Our JSON in a reader that parses its times as doubles, as Perfetto does. */
#include <math.h>

#include "base/time.h"
#include "formats/chrome/chrome.h"
#include "support/command/traces.h"

#define DAY (86400 * CT_SECOND)
#define TICKS 1000
#define STEPS 3

struct span {
    long long start, end;
};

/* Each tick is filled by steps. All spans touch their neighbours, and last from 1 ns up. */
static const struct ct_recorded_window *save_ticks(uint64_t time, uint64_t longest)
{
    struct ct_test_trace *trace = ct_test_trace_new(time, (struct ct_process){.key = 1, .pid = 1});
    struct ct_prng random = {1};

    for (int tick = 0; tick < TICKS; tick++) {
        ct_test_trace_put(trace, 0, CT_BEGIN, time++, "tick", 0);
        for (int step = 0; step < STEPS; step++) {
            ct_test_trace_put(trace, 0, CT_BEGIN, time, "step", 0);
            time += 1 + ct_prng_below(&random, longest);
            ct_test_trace_put(trace, 0, CT_END, time, "step", 0);
        }
        ct_test_trace_put(trace, 0, CT_END, time, "tick", 0);
    }

    const struct ct_recorded_window *window = ct_test_trace_finish(trace, time, NULL);

    ct_shell("rm -f t.json");
    ct_window_save_as(ct_chrome_sink, window, "t.json", 1000, NULL);
    return window;
}

static long long ns_of(const json_t *event, const char *key)
{
    const double micros = json_number_value(json_object_get(event, key));

    return micros == trunc(micros) ? (long long)micros * 1000 : llround(micros * 1000);
}

static struct span span_at(const json_t *trace, size_t index)
{
    const json_t *event = json_array_get(trace, index);

    return (struct span){ns_of(event, "ts"), ns_of(event, "ts") + ns_of(event, "dur")};
}

/* After two names, the file has each tick's steps and then that tick. */
static size_t count_overlaps(const json_t *trace)
{
    long long last_end = 0;
    size_t overlaps = 0;

    cr_assert_eq(json_array_size(trace), 2 + TICKS * (STEPS + 1) + 1);
    for (size_t first = 2; first < 2 + TICKS * (STEPS + 1); first += STEPS + 1) {
        const struct span tick = span_at(trace, first + STEPS);

        overlaps += tick.start < last_end;
        last_end = tick.start + 1;
        for (size_t i = 0; i < STEPS; i++) {
            const struct span step = span_at(trace, first + i);

            overlaps += step.start < last_end || step.end <= step.start;
            last_end = step.end;
        }
        overlaps += tick.end < last_end;
        last_end = tick.end;
    }
    return overlaps;
}

Test(double_times, nesting_survives_at_any_uptime_and_our_reader_gets_the_true_times)
{
    static const uint64_t days[] = {1, 50, 51, 104, 250, 1000, 3650, 20000};

    for (size_t i = 0; i < CT_COUNT(days); i++) {
        for (uint64_t longest = 3; longest <= 30000; longest *= 100) {
            const struct ct_recorded_window *window = save_ticks(days[i] * DAY + 1, longest);

            cr_assert_eq(count_overlaps(ct_test_json_file("t.json")), 0, "%d days", (int)days[i]);
            ct_assert_same_lines(ct_list_file_events("t.json"), ct_list_events(window));
        }
    }
}

Test(double_times, a_counter_from_2_to_the_63_up_stays_positive)
{
    struct ct_test_trace *trace = ct_test_trace_new(0, (struct ct_process){.key = 1, .pid = 1});

    ct_test_trace_put(trace, 0, CT_COUNTER, 1000, "bytes", UINT64_MAX);

    const struct ct_recorded_window *window = ct_test_trace_finish(trace, 2000, NULL);

    window->events[1].flags = CT_UNSIGNED;
    ct_window_save_as(ct_chrome_sink, window, "t.json", 10, NULL);
    ct_assert_contains(ct_test_read("t.json", NULL), "\"18446744073709551615\"");
    ct_assert_text(ct_perfetto_query("t.json", CT_LIST("select value > 1.8e19 from counter"))[0],
                   "1\n");
    ct_assert_text(ct_list_file_events("t.json"), ct_list_events(window));
}
