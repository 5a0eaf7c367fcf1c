/* Tests the makefiles, on a library of two small files and with a mock of apt. */
#include "fixture.h"

static void write_text(const char *path, const char *text)
{
    ct_test_write(path, text, strlen(text));
}

static void make_small_tree(void)
{
    ct_shell("cp -r '%s' '%s' '%s' .; rm -f mk/features/*; mkdir -p lib/a examples mock",
             ct_test_source("Makefile"), ct_test_source("mk"), ct_test_source("include"));
    write_text("lib/a/one.h", "int cactus_trace_one(void);\n");
    write_text("lib/a/one.c", "#include \"a/one.h\"\nint cactus_trace_one(void) { return 1; }\n");
    write_text("lib/two.c", "__attribute__((visibility(\"default\"))) int cactus_trace_two;\n");
}

TestSuite(make, .init = make_small_tree);

Test(make, rebuilds_only_what_a_header_or_a_flag_affects)
{
    cr_assert_eq(ct_test_count(ct_make(".", "lib"), "obj/lib/"), 2);
    ct_assert_text(ct_make(".", "lib"), "");

    ct_shell("find . -type f -exec touch -d '1 hour ago' {} +; touch lib/a/one.h");
    const char *built = ct_make(".", "lib");
    ct_assert_contains(built, "obj/lib/a/one.o");
    cr_assert_eq(ct_test_count(built, "obj/lib/"), 1);

    cr_assert_eq(ct_test_count(ct_make(".", "lib \"CFLAGS=-DX='a,  b'\""), "obj/lib/"), 2);
    ct_assert_text(ct_make(".", "lib \"CFLAGS=-DX='a,  b'\""), "");
}

Test(make, a_deleted_source_leaves_the_libraries)
{
    const char *count = "nm build/lib/*.a build/lib/*.so | grep -c cactus_trace_two || true";

    ct_make(".", "lib");
    ct_assert_text(ct_shell("%s", count), "2\n");
    ct_shell("rm lib/two.c");
    ct_make(".", "lib");
    ct_assert_text(ct_shell("%s", count), "0\n");
}

Test(make, warnings_are_errors_only_on_request)
{
    write_text("lib/two.c", "static int unused;\n");
    ct_make(".", "lib");

    /* Twice, since a failed compilation must not leave the object looking up to date. */
    for (int run = 0; run < 2; run++) {
        struct ct_child *make = ct_try_make(".", "lib WERROR=1");

        ct_assert_status(make, 2);
        ct_assert_contains(make->err, "unused-variable]");
    }
}

Test(make, install_uses_the_settings_of_the_last_build)
{
    ct_make(".", "lib CC='cc -pipe' \"CFLAGS=-O3 -DX='#a  b'\" WERROR=1 "
                 "'LDFLAGS=-Wl,-rpath,\\$$ORIGIN'");

    const char *before = ct_list_files("build");

    ct_make(".", "install PREFIX=/usr DESTDIR=stage");
    ct_assert_text(ct_list_files("build"), before);
    ct_assert_contains(ct_shell("readelf -d stage/usr/lib/libcactus_trace.so"), "[$ORIGIN]");
}

Test(make, only_install_uses_saved_settings_and_its_command_line_overrides_them)
{
    ct_make(".", "lib CFLAGS=-O3 CPPFLAGS=-DSAVED");
    ct_assert_contains(ct_make(".", "install DESTDIR=stage CFLAGS=-O1 V=1"), " -DSAVED -O1 ");

    const char *commands = ct_make(".", "lib V=1");

    ct_assert_contains(commands, " -O2 -g ");
    cr_assert_null(strstr(commands, "-DSAVED"), "%s", commands);
}

Test(make, check_is_another_name_for_test)
{
    ct_shell("mkdir -p tests/a tests/support; : >tests/a/a.c");

    const char *commands = ct_make(".", "--dry-run check NEEDS_tests/a=");

    ct_assert_contains(commands, "run-all.sh build/tests/a/run");
    ct_assert_text(commands, ct_make(".", "--dry-run test NEEDS_tests/a="));
    ct_assert_text(ct_make(".", "deps-list DEPS_FOR=check"),
                   ct_make(".", "deps-list DEPS_FOR=test"));
}

static void assert_lint_fails(const char *message)
{
    struct ct_child *make = ct_try_make(".", "lint CLANG_FORMAT=true TIDY_STAMPS= SCRIPTS=");

    ct_assert_status(make, 2);
    ct_assert_contains(make->err, message);
}

/* A few modules that pass the check of includes. */
static void write_layers(void)
{
    ct_shell("rm -r lib; mkdir -p lib/base lib/stream tools/cli; : >lib/base/low.h");
    write_text("lib/base/low.c", "#include \"base/low.h\"\n");
    write_text("lib/base/middle.h", "#include \"base/low.h\"\n");
    write_text("lib/stream/high.h", "#include \"base/middle.h\"\n");
    write_text("tools/cli/top.h", "#include \"stream/high.h\"\n");
    ct_make(".", "check-includes");
}

Test(make, lint_fails_on_an_include_cycle)
{
    write_layers();
    write_text("lib/base/other.h", "#include \"base/middle.h\"\n");
    write_text("lib/base/low.c", "#include \"base/other.h\"\n");
    assert_lint_fails("tsort: base/middle\n");
}

Test(make, lint_fails_on_an_include_against_the_layering)
{
    write_layers();
    write_text("lib/base/other.c", "#include \"stream/high.h\"\n");
    assert_lint_fails("lib/base/other.c:1: base/ may not include stream/high.h\n");
}

Test(make, lint_fails_on_a_directory_that_has_no_layer)
{
    write_layers();
    ct_shell("mkdir lib/new");
    write_text("lib/new/one.c", "#include \"base/low.h\"\n");
    assert_lint_fails("new/ may not include base/low.h\n");
}

/* A machine with no package but gcc, whose liburcu-dev brings a header that the library needs. */
static const char *mock_apt(void)
{
    write_text("mock/dpkg-query", "#!/bin/sh\ncase $* in *' gcc') echo installed ;;\n"
                                  "*) [ -e lib/late.h ] && echo installed ;; esac\n");
    write_text("mock/apt-get", "#!/bin/sh\necho \"$*\" >>apt.log\n"
                               "case $* in *liburcu-dev*) : >lib/late.h ;; esac\n");
    write_text("mock/sudo", "#!/bin/sh\nexec \"$@\"\n");
    write_text("examples/demo.sh", "#!/bin/sh\necho \"demo in $1\"\n");
    write_text("examples/one.c", "int main(void) { return 0; }\n");
    write_text("lib/two.c", "#include \"late.h\"\nint two;\n");
    ct_shell("chmod +x mock/* examples/demo.sh");
    return ct_test_format("deps demo PATH=\"%s:$PATH\"", ct_test_path("mock"));
}

Test(make, deps_first_installs_what_the_goal_lacks_and_no_more)
{
    const char *arguments = mock_apt();

    ct_assert_contains(ct_make(".", arguments), "demo in build\n");
    const char *log = ct_test_read("apt.log", NULL);
    ct_assert_contains(log, " update\n");
    ct_assert_contains(log, "--no-install-recommends binutils libc6-dev liblz4-dev liburcu-dev\n");

    ct_make(".", arguments);
    ct_assert_text(ct_test_read("apt.log", NULL), log);
}
