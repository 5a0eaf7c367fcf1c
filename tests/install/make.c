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
    ct_assert_contains(
        log, "--no-install-recommends binutils libc6-dev liblz4-dev liburcu-dev pkgconf\n");

    ct_make(".", arguments);
    ct_assert_text(ct_test_read("apt.log", NULL), log);
}

/* A command and an LTTng plugin, with their own fragments. */
static void add_optional_parts(void)
{
    ct_shell("S='%s'; cp $S/mk/features/lttng.mk $S/mk/features/command.mk mk/features;"
             "cp -r $S/man $S/pkgconfig .; mkdir -p tools/completion lib/formats/lttng/plugin;"
             ": >tools/completion/cactus-trace.bash",
             ct_test_source("."));
    write_text("tools/main.c", "int main(void) { return 0; }\n");
    write_text("lib/formats/lttng/plugin/plugin.c", "int plugin;\n");
    write_text("lib/two.c",
               "__attribute__((section(\".cactus_trace_plugin_path\"))) char path[4096];\n");
}

/* Puts the library's dependencies, and nothing else, into `directory`. */
static void write_modules(const char *directory)
{
    ct_shell("mkdir -p %s; cd %s; for m in liburcu-mb liblz4 libxxhash; do printf '%%s\\n' "
             "\"Name: $m\" Description: 'Version: 1' \"Cflags: -I/opt/$m/include\" "
             "\"Libs: -L/opt/$m/lib\" >$m.pc; done",
             directory, directory);
}

static const char *optional_files(void)
{
    return ct_shell("find stage ! -type d | grep -oE 'cactus-trace.*|lttng' | sort; rm -r stage");
}

Test(make, each_switch_leaves_out_its_part_and_install_remembers_it)
{
    const char *command = "cactus-trace\ncactus-trace\ncactus-trace.1\n";

    add_optional_parts();
    ct_make(".", "TOOLS=off");
    ct_make(".", "install DESTDIR=stage");
    cr_assert_not(ct_test_exists("build/bin"));
    ct_assert_text(optional_files(), "lttng\n");

    ct_make(".", "LTTNG=off");
    ct_make(".", "install DESTDIR=stage");
    ct_assert_text(optional_files(), command);

    ct_make(".", "install DESTDIR=stage LTTNG=on");
    ct_assert_text(optional_files(), ct_test_format("%slttng\n", command));
}

Test(make, a_switch_takes_the_usual_words_and_refuses_others)
{
    const char *for_lib = ct_make(".", "deps-list DEPS_FOR=lib");
    struct ct_child *make = ct_try_make(".", "TOOLS=of");

    ct_assert_status(make, 2);
    ct_assert_contains(make->err, "TOOLS is on or off, not 'of'");
    ct_assert_text(ct_make(".", "deps-list DEPS_FOR=all TOOLS=off LTTNG=OFF"), for_lib);
    ct_assert_text(ct_make(".", "deps-list DEPS_FOR=all TOOLS=0 LTTNG=no"), for_lib);
    ct_assert_contains(ct_shell("TOOLS=/opt/tools make deps-list DEPS_FOR=all"), "libsqlite3-dev");
}

static void assert_make_fails(const char *arguments, const char *cause, const char *remedy)
{
    struct ct_child *make = ct_try_make(".", arguments);

    ct_assert_status(make, 2);
    ct_assert_contains(make->err, cause);
    ct_assert_contains(make->err, remedy);
}

Test(make, a_missing_dependency_is_named_with_the_switch_that_avoids_it)
{
    add_optional_parts();
    write_modules("pc");
    assert_make_fails("PKG_CONFIG_LIBDIR=pc TOOLS=off", "cannot find lttng-ust ", "LTTNG=off");
    assert_make_fails("PKG_CONFIG_LIBDIR=pc LTTNG=off", "cannot find sqlite3 libdw", "TOOLS=off");
    ct_make(".", "PKG_CONFIG_LIBDIR=pc LTTNG=off TOOLS=off");

    ct_shell("rm pc/liblz4.pc");
    assert_make_fails("lib PKG_CONFIG_LIBDIR=pc", "cannot find liblz4 or", "`make deps lib`");
    assert_make_fails("lib PKG_CONFIG=absent", "Cannot run absent", "`make deps lib`");
}

Test(make, deps_needs_no_pkg_config_or_compiler)
{
    mock_apt();

    struct ct_child *make = ct_try_make(".", "deps PKG_CONFIG=absent CC=absent PATH=mock:$PATH");

    ct_assert_status(make, 0);
    ct_assert_text(make->err, "");
    ct_assert_contains(ct_test_read("apt.log", NULL), " pkgconf");
}

Test(make, a_sysroot_supplies_the_flags_and_stays_out_of_installed_files)
{
    add_optional_parts();
    write_modules("root/usr/lib/arm-linux-gnueabihf/pkgconfig");

    /* The link must still find this machine's libc, so only the compiler gets the sysroot. */
    const char *commands = ct_make(".", "V=1 LTTNG=off TOOLS=off CPPFLAGS=--sysroot=$PWD/root");

    ct_assert_contains(commands, "/root/opt/libxxhash/include ");
    ct_assert_contains(commands, "/root/opt/liblz4/lib ");
    ct_assert_contains(ct_make(".", "install DESTDIR=stage"), "cactus_trace.pc");
    ct_assert_contains(ct_test_read("stage/usr/local/lib/pkgconfig/cactus_trace.pc", NULL),
                       "Libs.private: -L/opt/liburcu-mb/lib -L/opt/liblz4/lib ");
}
