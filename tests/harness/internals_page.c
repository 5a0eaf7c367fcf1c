/* Each file and function that docs/internals.md names must exist. */
#include "support/test.h"

/* The matches of the pattern in the page, without their backticks. There are at least ten. */
static char *cited(const char *pattern)
{
    char *names = ct_test_format("%s", ct_shell("grep -oE '%s' '%s' | tr -d '`()'", pattern,
                                                ct_test_source("docs/internals.md")));

    cr_assert_geq(ct_test_count(names, "\n"), 10);
    return names;
}

Test(internals_page, names_only_paths_that_exist)
{
    char *paths = cited("[`/](include|lib|tools|tests|mk|docs)/[a-z_/.-]*[`)]");

    for (const char *path; *(path = strsep(&paths, "\n"));)
        cr_expect(ct_test_exists(ct_test_source(path)), "there is no %s", path);
}

Test(internals_page, names_only_functions_that_exist)
{
    char *functions = cited("`[a-z_]+[(][)]`");

    for (const char *name; *(name = strsep(&functions, "\n"));)
        ct_shell("cd '%s' && grep -rqE '^[a-zA-Z].*[ *]%s[(]|^%s[(]' include lib tools",
                 ct_test_source("."), name, name);
}
