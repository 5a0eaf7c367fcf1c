/*
 * main() of every test binary: gives the tests a clean environment, a directory and a time limit,
 * and writes their results for run-all.sh. Criterion runs each test in a process of its own.
 */
#include <criterion/criterion.h>
#include <criterion/hooks.h>
#include <criterion/internal/ordered-set.h>
#include <criterion/options.h>
#include <criterion/stats.h>

#include "support/test_run.h"

static const char *outcome_of(const struct criterion_test_stats *test)
{
    if (test->test_status == CR_STATUS_SKIPPED)
        return "skipped";
    return test->test_status == CR_STATUS_PASSED ? "passed" : "failed";
}

static const char *reason_to_skip(const struct criterion_test *test)
{
    return ct_test_reason_to_skip(test->category, test->name);
}

static void apply_skips(struct criterion_test_set *tests)
{
    FOREACH_SET(struct criterion_suite_set * set, tests->suites)
    {
        if (!set->tests)
            continue;
        FOREACH_SET(struct criterion_test * test, set->tests)
        test->data->disabled |= reason_to_skip(test) != NULL;
    }
}

static void write_result(const struct criterion_test_stats *test)
{
    const char *why = test->message ? test->message : "";

    /* Criterion calls a test that the filter left out skipped too. */
    if (test->test_status == CR_STATUS_SKIPPED && !*why && criterion_options.pattern)
        return;
    if (test->test->data->disabled && reason_to_skip(test->test))
        why = reason_to_skip(test->test);
    else if (test->timed_out)
        why = "timed out";
    else if (test->crashed)
        why = "crashed";
    ct_test_write_result(outcome_of(test), test->test->category, test->test->name, why);
}

ReportHook(POST_ALL)(struct criterion_global_stats *stats)
{
    for (struct criterion_suite_stats *suite = stats->suites; suite; suite = suite->next)
        for (struct criterion_test_stats *test = suite->tests; test; test = test->next)
            write_result(test);
}

static double timeout_of(const struct criterion_test_extra_data *data, double at_least)
{
    return data && data->timeout > at_least ? data->timeout : at_least;
}

/*
 * Gives every test the longest limit that any asks for. Criterion 2.4 has no default limit, and
 * forgets a running test's when another with a shorter one starts.
 */
static void set_timeouts(struct criterion_test_set *tests)
{
    double longest = CT_RUN_TIMEOUT_S;

    /* The first pass finds the longest, and the second gives it to the tests before that one. */
    for (int pass = 0; pass < 2; pass++) {
        FOREACH_SET(struct criterion_suite_set * set, tests->suites)
        {
            if (!set->tests)
                continue;
            longest = timeout_of(set->suite.data, longest);
            FOREACH_SET(struct criterion_test * test, set->tests)
            longest = test->data->timeout = timeout_of(test->data, longest);
        }
    }
}

int main(int argc, char **argv)
{
    struct criterion_test_set *tests = criterion_initialize();
    bool passed = true;

    ct_test_run_begin();
    set_timeouts(tests);
    apply_skips(tests);

    if (criterion_handle_args(argc, argv, true))
        passed = criterion_run_all_tests(tests);
    criterion_finalize(tests);
    ct_test_run_end();
    return passed ? 0 : 1;
}
