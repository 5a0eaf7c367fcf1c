#include <fnmatch.h>

#include "support/test.h"

static bool exists(const char *pattern, const char *tests)
{
    char *rest = ct_test_format("%s", tests);

    for (const char *test; (test = strsep(&rest, "\n"));)
        if (fnmatch(pattern, test, 0) == 0)
            return true;
    return false;
}

Test(guarantees, name_only_tests_that_exist)
{
    const char *tests = ct_shell("find '%s' -name '*.c' -exec cat {} + | tr -d ' \\n' | "
                                 "grep -oE 'Test\\(\\w+,\\w+' | sed 's/Test(//; s|,|/|'",
                                 ct_test_source("tests"));
    char *named =
        ct_test_format("%s", ct_shell("grep -oE '`[a-z_*]+/[a-z0-9_*]+`' '%s' | tr -d '`'",
                                      ct_test_source("docs/guarantees.md")));

    cr_assert_gt(ct_test_count(named, "\n"), 50);
    cr_assert(!exists("costs/are_something", tests));
    for (const char *pattern; *(pattern = strsep(&named, "\n"));)
        cr_expect(exists(pattern, tests), "no test is %s", pattern);
}
