/* The man page and docs/settings.md name every call, macro and setting. */
#include "support/test.h"

/* The names that the pattern finds in `source` and that are missing from `page`. */
static const char *missing(const char *pattern, const char *source, const char *page)
{
    const char *names =
        ct_shell("grep -oP '%s' '%s' | sort -u | tee names", pattern, ct_test_source(source));

    cr_assert_gt(ct_test_count(names, "\n"), 10);
    return ct_shell("while read -r name; do grep -qP \"(\\b|TRACE_)$name\\b\" '%s' || echo "
                    "\"$name\"; done <names",
                    ct_test_source(page));
}

Test(manual, names_every_call_macro_and_setting)
{
    const char *api = "\\b(cactus_trace_[a-z_]*[a-z]|CACTUS_TRACE_[A-Z_]*[A-Z])(?=\\()";
    const char *settings = "SETTING\\(\\K(?!NAME)[A-Z_]+";

    ct_assert_text(missing(api, "include/cactus_trace/cactus_trace.h", "man/cactus_trace.3"), "");
    ct_assert_text(missing(settings, "lib/runtime/settings.c", "man/cactus_trace.3"), "");
    ct_assert_text(missing(settings, "lib/runtime/settings.c", "docs/settings.md"), "");
}
