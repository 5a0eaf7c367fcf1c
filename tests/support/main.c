/*
 * main() of every test binary: gives the tests a clean environment, a directory and a time limit,
 * and writes their results for run-all.sh. Criterion runs each test in a process of its own.
 */
#include <criterion/criterion.h>
#include <criterion/hooks.h>
#include <criterion/internal/ordered-set.h>
#include <criterion/options.h>
#include <criterion/stats.h>
#include <fnmatch.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_TIMEOUT_S 180

static const char *outcome_of(const struct criterion_test_stats *test)
{
    if (test->test_status == CR_STATUS_SKIPPED)
        return "skipped";
    return test->test_status == CR_STATUS_PASSED ? "passed" : "failed";
}

/*
 * Why the test cannot run here, or NULL. Each line of the file CT_TEST_SKIPS that starts with a tab
 * is a pattern of suite/name, and the last other line is the reason.
 */
static const char *reason_to_skip(const struct criterion_test *test)
{
    static char reason[256];
    const char *path = getenv("CT_TEST_SKIPS");
    FILE *list = path ? fopen(path, "re") : NULL;
    char name[256], line[sizeof reason];
    bool found = false;

    if (!list)
        return NULL;
    snprintf(name, sizeof name, "%s/%s\n", test->category, test->name);
    while (!found && fgets(line, sizeof line, list)) {
        if (*line == '\t')
            found = fnmatch(line + 1, name, 0) == 0;
        else
            memcpy(reason, line, sizeof reason);
    }
    fclose(list);
    return found ? reason : NULL;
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

static void write_result(FILE *out, const struct criterion_test_stats *test)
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
    fprintf(out, "%s %s/%s%s%.*s\n", outcome_of(test), test->test->category, test->test->name,
            *why ? ": " : "", (int)strcspn(why, "\n"), why);
}

/* A line for each test, which run-all.sh adds up. */
ReportHook(POST_ALL)(struct criterion_global_stats *stats)
{
    const char *path = getenv("CT_TEST_RESULTS");
    FILE *out = path ? fopen(path, "ae") : NULL;

    if (!out)
        return;
    for (struct criterion_suite_stats *suite = stats->suites; suite; suite = suite->next)
        for (struct criterion_test_stats *test = suite->tests; test; test = test->next)
            write_result(out, test);
    fclose(out);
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
    double longest = DEFAULT_TIMEOUT_S;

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

static void unset_library_settings(void)
{
    for (size_t i = 0; environ[i];) {
        char name[256];

        if (strncmp(environ[i], "CACTUS_TRACE_", strlen("CACTUS_TRACE_")) == 0 &&
            sscanf(environ[i], "%255[^=]", name) == 1 && getenv(name))
            unsetenv(name);
        else
            i++;
    }
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    remove(path);
    return 0;
}

static void make_root(char *pattern, const char *variable)
{
    if (!mkdtemp(pattern)) {
        perror(pattern);
        exit(1);
    }
    setenv(variable, pattern, 1);
}

static void remove_root(const char *root)
{
    nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

int main(int argc, char **argv)
{
    /* Not under TMPDIR, which may be too long for the sockets that tests put here. */
    char root[] = "/tmp/ct-test.XXXXXX", memory_root[] = "/dev/shm/ct-test.XXXXXX";
    struct criterion_test_set *tests = criterion_initialize();
    bool passed = true;

    make_root(root, "CT_TEST_ROOT");
    make_root(memory_root, "CT_TEST_MEMORY_ROOT");
    setenv("XDG_RUNTIME_DIR", root, 1);
    unset_library_settings();
    set_timeouts(tests);
    apply_skips(tests);

    if (criterion_handle_args(argc, argv, true))
        passed = criterion_run_all_tests(tests);
    criterion_finalize(tests);

    /* Removed here and not by each test, since a test may crash. */
    if (getenv("KEEP_TEST_FILES"))
        fprintf(stderr, "the tests' files are in %s\n", root);
    else
        remove_root(root);
    remove_root(memory_root);
    return passed ? 0 : 1;
}
