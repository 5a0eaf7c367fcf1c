/* What the shared library exports. */
#include "support/test.h"

static void list_exports(void)
{
    ct_shell("nm --dynamic --defined-only '%s' | awk '$2 != \"A\" { print $3 }' | sort >exports",
             ct_test_built("lib/libcactus_trace.so"));
}

Test(symbols, each_released_one_keeps_its_version)
{
    list_exports();
    ct_shell("sort '%s' >released && test -s released",
             ct_test_source("tests/compat/release_1/symbols.txt"));
    ct_assert_text(ct_shell("comm -23 released exports"), "");
}

/* The static library has no version script, and so keeps every public symbol that is defined. */
Test(symbols, the_version_script_leaves_none_out)
{
    list_exports();
    ct_shell("nm --extern-only --defined-only '%s' | awk 'NF == 3 { print $3 }' | sort >defined",
             ct_test_built("lib/libcactus_trace.a"));
    ct_shell("sed 's/@.*//' exports | sort | diff - defined");
}
