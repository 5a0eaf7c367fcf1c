/* The installed LTTng plugin, and how each kind of host finds it. */
#include "fixture.h"

TestSuite(installed_lttng, .timeout = CT_BUILD_TIMEOUT_S);

#define UNAVAILABLE 77

static void build_example(const char *libraries)
{
    ct_test_require("pkg-config");
    ct_shell("P=%s; export PKG_CONFIG_PATH=$P/lib/pkgconfig;"
             "${CC:-cc} '%s' -o minimal $(pkg-config --cflags cactus_trace) %s",
             ct_installed_prefix(), ct_test_source("examples/minimal.c"), libraries);
}

static struct ct_child *record_example(void)
{
    ct_test_require("babeltrace2");

    struct ct_child *example =
        ct_run(.argv =
                   CT_LIST(ct_test_source("tests/support/lttng/record.sh"), "trace", "./minimal"),
               .env = CT_LIST("CACTUS_TRACE_OUTPUT=lttng", "LD_LIBRARY_PATH"));

    if (example->status == UNAVAILABLE)
        ct_test_missing(example->err);
    return example;
}

static void assert_records_ticks(void)
{
    ct_assert_status(record_example(), 0);
    ct_assert_contains(ct_shell("babeltrace2 trace | grep :span_begin:"), "name = \"tick\"");
}

Test(installed_lttng, is_found_beside_the_shared_library)
{
    build_example("$(pkg-config --libs cactus_trace) -Wl,-rpath,$P/lib");
    assert_records_ticks();
}

Test(installed_lttng, is_found_in_libdir_by_a_host_linked_with_the_archive)
{
    build_example("$(pkg-config --static --libs cactus_trace | "
                  "sed 's/-lcactus_trace/-l:libcactus_trace.a/')");
    assert_records_ticks();
}

/* A sanitizer intercepts dlopen(), which then ignores the run path of its real caller. */
Test(installed_lttng, is_found_by_a_host_with_a_sanitizer)
{
    build_example("-fsanitize=address $(pkg-config --libs cactus_trace) -Wl,-rpath,$P/lib");
    assert_records_ticks();
}

static void assert_runs_untraced(const char *link_flag)
{
    build_example(ct_test_format("%s $(pkg-config --static --libs cactus_trace)", link_flag));

    const struct ct_child *example = record_example();

    ct_assert_status(example, 0);
    ct_assert_contains(example->err, "-static cannot load the LTTng plugin");
}

Test(installed_lttng, fails_with_a_message_in_a_fully_static_host)
{
    assert_runs_untraced("-static");
}

Test(installed_lttng, fails_with_a_message_in_a_static_pie_host)
{
    assert_runs_untraced("-fPIE -static-pie");
}
