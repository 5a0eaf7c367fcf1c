/* Tests of `cactus-trace check`. */
#include <math.h>

#include "support/scripted/command_output.h"
#include "support/scripted/sample_traces.h"

/* Runs `check`, asserts its exit status, and returns its stdout followed by its stderr. */
#define check(status, ...) checked(ct_command("check", __VA_ARGS__), status)

static const char *checked(const struct ct_child *child, int status)
{
    ct_assert_status(child, status);
    return ct_test_format("%s%s", child->out, child->err);
}

Test(check, a_broken_rule_says_by_how_much_and_when)
{
    ct_script_robot("t.ctrace", true);
    ct_assert_text(check(1, "t.ctrace", "tick min < 200us", "tick max < 1ms"),
                   "pass  tick min < 200us: is 140.0 us\n"
                   "FAIL  tick max < 1ms: is 1.400 ms, 400.0 us (40.0%) over\n"
                   "      the worst tick took 1.400 ms at 1.230100 s on control: preempted for "
                   "1.260 ms; 1.340 ms in solve (usually 80.06 us)\n");
    check(0, "t.ctrace", "tick max < 1ms", "--to", "1.2s");
}

Test(check, every_figure_can_pass_and_can_fail)
{
    static const struct {
        const char *left, *low, *high;
    } figures[] = {
        {"tick count", "1999", "2001"},
        {"span:tick total", "281.6ms", "281.7ms"},
        {"tick self", "19.9ms", "20.1ms"},
        {"tick mean", "140.8us", "140.9us"},
        {"tick median", "139us", "141us"},
        {"tick p99.95", "559us", "561us"},
        {"tick misses", "1", "3"},
        {"control period", "998us", "1002us"},
        {"control jitter", "15us", "16us"},
        {"loop:control max", "1499us", "1501us"},
        {"loop:tick min", "499us", "501us"},
        {"flow:plan p99", "59us", "61us"},
        {"flow:plan count", "199", "201"},
        {"counter:queue max", "5", "7"},
        {"counter:queue mean", "2.9", "3"},
        {"counter:error min", "-0.8", "-0.7"},
        {"queue last", "3", "5"},
        {"instant:armed count", "0", "2"},
        {"misses", "1", "3"},
        {"warnings", "0", "2"},
    };

    ct_script_robot("t.ctrace", true);
    for (size_t i = 0; i < sizeof figures / sizeof *figures; i++) {
        const char *left = figures[i].left, *low = figures[i].low, *high = figures[i].high;
        const char *out =
            check(1, "t.ctrace", ct_test_format("%s > %s", left, low),
                  ct_test_format("%s < %s", left, high), ct_test_format("%s < %s", left, low),
                  ct_test_format("%s > %s", left, high));
        const char *over = strstr(out, " over"), *under = strstr(out, " under");

        cr_assert(strncmp(out, "pass", 4) == 0 && ct_test_count(out, "\npass") == 1 &&
                      ct_test_count(out, "\nFAIL") == 2,
                  "%s", out);
        cr_assert(over && under && over < under, "%s", out);
    }
    check(0, "t.ctrace", "errors == 0", "drops == 0", "plan unfinished == 0", "tick cut == 0");
}

Test(check, comparisons_are_exact_at_the_limit)
{
    CT_TICKS("t.ctrace", 100, 200 * CT_US);
    check(0, "t.ctrace", "tick max<=200us", "tick max >= 0.2 ms", "tick MAX == 200000ns",
          "tick max != 200001ns", "tick max = 200\xc2\xb5s");
    ct_assert_contains(check(1, "t.ctrace", "tick max < 200us"), "right at the limit");
    ct_assert_contains(check(1, "t.ctrace", "tick max > 200us"), "right at the limit");
    ct_assert_contains(check(1, "t.ctrace", "tick max != 200us"), "right at the limit");
    ct_assert_contains(check(1, "t.ctrace", "tick min > 1us"), "100 ns, began at 0.000000 s");
}

Test(check, a_rule_that_matches_nothing_is_an_error_with_the_nearest_name)
{
    ct_script_robot("t.ctrace", false);
    ct_assert_contains(check(2, "t.ctrace", "tcik p99 < 1s"), "did you mean 'tick'?");
    ct_assert_contains(check(2, "t.ctrace", "tcik count == 0"), "matches nothing");
    ct_assert_contains(check(2, "t.ctrace", "plan p99 < 1s"), "did you mean 'flow:plan'?");
    ct_assert_contains(check(2, "t.ctrace", "contrl jitter < 1s"), "did you mean 'loop:control'?");
    ct_assert_contains(check(2, "t.ctrace", "solve misses == 0"), "has a budget");
    ct_assert_contains(check(2, "t.ctrace", "tick max < 1s", "--from=200us", "--to=210us"),
                       "was cut");
    ct_assert_contains(check(2, "t.ctrace", "tick max < 1s", "--from=1h"), "has no spans");
    ct_assert_contains(check(2, "t.ctrace", "tick max < 1us", "x max < 1s"), "FAIL");

    CT_TICKS("plain.ctrace", 5);
    ct_assert_contains(check(2, "plain.ctrace", "misses == 0"), "has a budget");
}

Test(check, a_malformed_rule_is_refused_before_the_trace_is_read)
{
    static const char *const rules[][2] = {
        {"tick p99 200us", "needs one of"},
        {"", "needs one of"},
        {"tick p99 << 200us", "needs one of"},
        {"tick p99 < 200", "'200' is not a time with a unit"},
        {"tick p99 <", "'' is not a time"},
        {"tick p99 < -5us", "is not a time"},
        {"tick p101 < 1s", "'p101' is not among the figures of spans"},
        {"tick p9.9.9 < 1s", "is not among"},
        {"flow:plan self < 1s", "figures of flows"},
        {"tick < 1s", "a name and a figure come first"},
        {"tick count < 1ms", "not a whole number"},
        {"counter:x max < nan", "not a number"},
        {"error max < 0.5", "write counter:NAME"},
    };

    for (size_t i = 0; i < sizeof rules / sizeof *rules; i++)
        ct_assert_contains(check(2, "none.ctrace", rules[i][0]), rules[i][1]);
    ct_assert_contains(check(2, "none.ctrace"), "no rule given");
    ct_assert_contains(check(2, "none.ctrace", "tick max < 1s"), "none.ctrace: No such file");
}

Test(check, a_trace_with_drops_passes_only_if_a_rule_allows_them)
{
    ct_script_open("t.ctrace");

    uint32_t thread = ct_script_thread(100, "main");

    ct_script_span(thread, 0, 10, "tick");
    ct_script_drop(thread, 2 * CT_MS, 3, 1);
    ct_script_close(3 * CT_MS);
    ct_assert_contains(check(1, "t.ctrace", "tick max < 1ms"),
                       "3 spans and 1 other event were dropped, the first at 0.002000 s on main");
    check(0, "t.ctrace", "tick max < 1ms", "drops <= 4");
    ct_assert_contains(check(1, "t.ctrace", "tick max < 1ms", "drops <= 3"),
                       "FAIL  drops <= 3: is 4");
    check(0, "t.ctrace", "tick max < 1ms", "--to", "1ms");
}

Test(check, a_span_that_hung_breaks_a_limit_on_the_maximum)
{
    ct_script_open("t.ctrace");

    uint32_t thread = ct_script_thread(100, "main");

    ct_script_span(thread, 0, 10, "tick");
    ct_script_begin(thread, CT_MS, "tick");
    ct_script_close(6 * CT_MS);
    ct_assert_contains(check(1, "t.ctrace", "tick max < 1ms"), "is at least 5.000 ms");
    check(0, "t.ctrace", "tick max < 6ms", "tick cut == 1");
}

Test(check, counters_are_compared_exactly_and_in_every_process)
{
    ct_script_open("t.ctrace");

    uint32_t a = ct_script_thread(100, "a"), b = ct_script_thread(200, "b");

    ct_script_mark(CT_COUNTER, a, 1, "n", 1);
    ct_script_mark(CT_COUNTER, b, 1, "n", (INT64_C(1) << 60) + 1);
    ct_script_real(a, 2, "gain", 0.1);
    ct_script_real(a, 3, "wild", 0);
    ct_script_real(a, 4000, "wild", NAN);
    ct_script_close(5000);
    check(0, "t.ctrace", "counter:n max <= 1152921504606846977", "counter:gain max <= 0.1");
    ct_assert_contains(check(1, "t.ctrace", "counter:n max <= 1152921504606846976"),
                       "1 over in robot 200");
    ct_assert_contains(check(1, "t.ctrace", "counter:wild max < 1"), "first NaN at 0.000004 s");
}

Test(check, a_name_may_hold_anything)
{
    ct_script_open("t.ctrace");

    uint32_t thread = ct_script_thread(100, "main");

    ct_script_span(thread, 0, 10, "operator<< max");
    ct_script_span(thread, 10, 10, "flow::step");
    ct_script_span(thread, 20, 10, "flow:x");
    ct_script_span(thread, 30, 10, " padded\x1b");
    ct_script_close(50);
    cr_assert_null(strchr(check(0, "t.ctrace", "operator<< max max < 1us", "flow::step count == 1",
                                "span:flow:x count == 1", "\" padded\x1b\" count == 1"),
                          '\x1b'));
}

Test(check, rules_come_from_a_file_and_results_go_to_json)
{
    static const char rules[] = "\xEF\xBB\xBF# timing\r\n\r\n tick max < 1us \r\ntick count == 2";

    CT_TICKS("t.ctrace", 100, 3000);
    ct_test_write("rules", rules, sizeof rules - 1);

    const struct ct_child *run =
        ct_command("check", "t.ctrace", "--rules=rules", "x max < 1s", "--json");
    const json_t *results = ct_test_json(run->out), *first = json_array_get(results, 0);

    ct_assert_status(run, 2);
    ct_assert_text(ct_test_json_text(first, "rule"), "tick max < 1us");
    ct_assert_text(ct_test_json_text(first, "result"), "fail");
    ct_assert_figure(first, "value", 3000);
    ct_assert_figure(first, "limit", 1000);
    ct_assert_figure(first, "at_ns", CT_ORIGIN + CT_MS);
    ct_assert_text(ct_test_json_text(json_array_get(results, 1), "result"), "pass");
    ct_assert_text(ct_test_json_text(json_array_get(results, 2), "result"), "error");
    ct_test_write("empty", "# none\n", 7);
    ct_assert_contains(check(2, "t.ctrace", "--rules=empty"), "no rule given");
}

Test(check, a_rules_file_may_have_comments_after_rules_and_any_line_ends)
{
    CT_TICKS("t.ctrace", 100, 3000);
    for (const char *const *end = CT_LIST("\n", "\r\n", "\r"); *end; end++) {
        const char *rules = ct_test_format(
            "tick max < 2ms  # why: a < b%s# a line%stick count == 2#twice%s", *end, *end, *end);

        ct_test_write("rules", rules, strlen(rules));
        ct_assert_text(check(0, "t.ctrace", "--rules=rules"),
                       "pass  tick max < 2ms: is 3.000 us\npass  tick count == 2: is 2\n");
        rules = ct_test_format("%stick max < 2 # no unit", rules);
        ct_test_write("rules", rules, strlen(rules));
        ct_assert_contains(check(2, "t.ctrace", "--rules=rules"), "rules, line 4: ");
        ct_assert_contains(check(2, "t.ctrace", "--rules=rules"), "'2' is not a time with a unit");
    }
}

Test(check, a_rules_file_may_have_a_number_sign_in_a_name_and_no_break_spaces)
{
    static const char rules[] = "joint #3\xC2\xA0max < 1us # the elbow";

    ct_script_open("t.ctrace");
    ct_script_span(ct_script_thread(100, "main"), 0, 10, "joint #3");
    ct_script_close(50);
    ct_test_write("rules", rules, sizeof rules - 1);
    ct_assert_text(check(0, "t.ctrace", "--rules=rules"), "pass  joint #3 max < 1us: is 10 ns\n");
}
