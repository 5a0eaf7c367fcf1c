/*
 * The tests that docs/guarantees.md and the lists of skips name must exist, so renames reach both.
 */
#include <fnmatch.h>

#include "support/test.h"

/* A line of suite/name for each test in the sources. */
static const char *all_tests(void)
{
    return ct_shell("find '%s' -name '*.c' -exec cat {} + | tr -d ' \\n' | "
                    "grep -oE 'Test\\(\\w+,\\w+' | sed 's/Test(//; s|,|/|'",
                    ct_test_source("tests"));
}

static bool matches_any(const char *pattern, const char *tests)
{
    char *rest = ct_test_format("%s", tests);

    for (const char *test; (test = strsep(&rest, "\n"));)
        if (fnmatch(pattern, test, 0) == 0)
            return true;
    return false;
}

/* `patterns` has one on each line. */
static void assert_each_matches_a_test(const char *patterns, size_t at_least)
{
    const char *tests = all_tests();
    char *rest = ct_test_format("%s", patterns);

    cr_assert_geq(ct_test_count(patterns, "\n"), at_least);
    cr_assert(!matches_any("costs/are_something", tests));
    for (const char *pattern; *(pattern = strsep(&rest, "\n"));)
        cr_expect(matches_any(pattern, tests), "no test matches %s", pattern);
}

Test(cited_tests, of_the_guarantees_exist)
{
    assert_each_matches_a_test(ct_shell("grep -oE '`[a-z_*]+/[a-z0-9_*]+`' '%s' | tr -d '`'",
                                        ct_test_source("docs/guarantees.md")),
                               51);
}

Test(cited_tests, that_are_skipped_exist)
{
    assert_each_matches_a_test(
        ct_shell("sed -n 's/^\\t//p' '%s'/*-skips.txt", ct_test_source("tests/proof")), 1);
}
