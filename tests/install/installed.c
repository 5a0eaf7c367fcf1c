/* Tests the files that `make install` installs, and programs built against them. */
#include "fixture.h"

TestSuite(installed, .timeout = CT_BUILD_TIMEOUT_S);

#define STRICT "-O2 -Wall -Wextra -Werror"
#define AS_C "${CC:-cc} " STRICT " -x c"
#define AS_CXX "${CXX:-c++} " STRICT " -std=c++17 -x c++"

static void assert_traces_ticks(const char *program, const char *prefix)
{
    size_t index, ticks = 0;
    json_t *event;

    ct_assert_status(ct_run(.argv = CT_LIST(ct_test_path(program)),
                            .env = CT_LIST("CACTUS_TRACE_OUTPUT=trace.json",
                                           ct_test_format("LD_LIBRARY_PATH=%s/lib", prefix))),
                     0);
    json_t *events = ct_test_json_file("trace.json");
    json_array_foreach(events, index, event) ticks +=
        strcmp(ct_test_json_text(event, "name"), "tick") == 0;
    cr_assert_gt(ticks, 0);
    ct_shell("rm trace.json");
}

static void assert_watches_sleeps(const char *program, const char *prefix)
{
    ct_assert_status(
        ct_run(.argv = CT_LIST(ct_test_path(program), "0.05"),
               .env = CT_LIST("CACTUS_TRACE_OUTPUT=watched.json", "CACTUS_TRACE_WATCH=calls",
                              ct_test_format("LD_LIBRARY_PATH=%s/lib", prefix))),
        0);
    ct_assert_contains(ct_test_read("watched.json", NULL), "sleep()");
}

static bool needs_shared_library(const char *program)
{
    return strstr(ct_shell("readelf --dynamic %s", program), "[libcactus_trace.so.0]");
}

static void build_example(const char *prefix, const char *compiler, bool is_static)
{
    ct_test_require("pkg-config");
    ct_shell("cp '%s' .; export PKG_CONFIG_PATH=%s/lib/pkgconfig;"
             "%s minimal.c -o minimal %s --cflags --libs cactus_trace)",
             ct_test_source("examples/minimal.c"), prefix, compiler,
             is_static ? "-static $(pkg-config --static" : "$(pkg-config");
    cr_assert_eq(needs_shared_library("minimal"), !is_static);
    assert_traces_ticks("minimal", prefix);
}

static void assert_exports_only_the_api(const char *prefix)
{
    /* The absolute symbols are the names of symbol versions. */
    const char *filter = "awk 'NF == 3 && $2 != \"A\" { sub(/@.*/, \"\", $3); print $3 }' | sort";
    const char *shared =
        ct_shell("nm -D --defined-only %s/lib/libcactus_trace.so | %s", prefix, filter);
    const char *archive =
        ct_shell("nm -g --defined-only %s/lib/libcactus_trace.a | %s", prefix, filter);

    ct_assert_contains(shared, "cactus_trace_init\n");
    cr_assert_eq(ct_test_count(ct_test_format("\n%s", shared), "\ncactus_trace_"),
                 ct_test_count(shared, "\n"), "foreign symbols among:\n%s", shared);
    ct_assert_text(archive, shared);
}

Test(installed, c_program_links_shared)
{
    build_example(ct_installed_prefix(), AS_C, false);
}

Test(installed, c_program_links_static)
{
    build_example(ct_installed_prefix(), AS_C, true);
}

Test(installed, cxx_program_links_shared)
{
    build_example(ct_installed_prefix(), AS_CXX, false);
}

Test(installed, cxx_program_links_static)
{
    build_example(ct_installed_prefix(), AS_CXX, true);
}

Test(installed, pkg_config_links_the_watch_library)
{
    const char *prefix = ct_installed_prefix();

    ct_test_require("pkg-config");
    ct_shell("export PKG_CONFIG_PATH=%s/lib/pkgconfig;" AS_C
             " '%s' -o watched $(pkg-config --cflags --libs cactus_trace-watch) -lm",
             prefix, ct_test_source("examples/controller.c"));
    assert_watches_sleeps("watched", prefix);
}

Test(installed, tracy_headers_are_found_with_their_own_pkg_config_name_alone)
{
    const char *prefix = ct_installed_prefix();
    const char *build = ct_test_format("export PKG_CONFIG_PATH=%s/lib/pkgconfig;" AS_CXX
                                       " '%s' -o marked_up -pthread",
                                       prefix, ct_test_source("tests/programs/tracy_markup.cpp"));

    ct_test_require("pkg-config");
    ct_shell("%s $(pkg-config --cflags --libs cactus_trace-tracy)", build);
    ct_assert_contains(
        ct_shell("LD_LIBRARY_PATH=%s/lib CACTUS_TRACE_OUTPUT=trace.json ./marked_up zones;"
                 "cat trace.json",
                 prefix),
        "game::World::step");
    cr_assert_null(
        strstr(ct_shell("%s -M -MG $(pkg-config --cflags cactus_trace); cat marked_up", build),
               "tracy_compat"));
}

Test(installed, run_finds_the_libraries_to_preload)
{
    const char *prefix = ct_installed_prefix();

    ct_assert_contains(ct_shell("%s/bin/cactus-trace run -- printenv LD_PRELOAD", prefix),
                       ct_test_format("%s/lib/libcactus_trace-watch.so.0:", prefix));
}

static struct ct_child *configure_with_cmake(const char *prefix, const char *version)
{
    const char *lists =
        ct_test_format("cmake_minimum_required(VERSION 3.13)\n"
                       "project(user C)\n"
                       "find_package(cactus_trace %s REQUIRED)\n"
                       "add_executable(shared minimal.c)\n"
                       "target_link_libraries(shared cactus_trace::cactus_trace)\n"
                       "add_executable(static minimal.c)\n"
                       "target_link_libraries(static cactus_trace::static)\n"
                       "add_executable(watched controller.c)\n"
                       "target_link_libraries(watched cactus_trace::static cactus_trace::watch m)\n"
                       "add_executable(tracy minimal.c)\n"
                       "target_link_libraries(tracy cactus_trace::tracy)\n",
                       version);

    ct_test_write("CMakeLists.txt", lists, strlen(lists));
    ct_shell("cp '%s' '%s' .", ct_test_source("examples/minimal.c"),
             ct_test_source("examples/controller.c"));
    return ct_run(.argv = CT_LIST(ct_test_require("cmake"), "-S", ".", "-B", "out",
                                  ct_test_format("-DCMAKE_PREFIX_PATH=%s", prefix)),
                  .env = CT_LIST("CFLAGS", "LDFLAGS"));
}

Test(installed, cmake_finds_each_library_after_a_move)
{
    const char *prefix = ct_test_path("moved");

    ct_shell("cp -a %s moved; mkdir -p moved/include/cactus_trace/tracy_compat",
             ct_installed_prefix());
    ct_assert_status(configure_with_cmake(prefix, "0.1"), 0);
    cr_assert_null(strstr(ct_shell("cmake --build out --verbose"), ct_installed_prefix()));
    cr_assert(needs_shared_library("out/shared"));
    cr_assert_not(needs_shared_library("out/static"));
    assert_traces_ticks("out/shared", prefix);
    assert_traces_ticks("out/static", prefix);
    assert_watches_sleeps("out/watched", prefix);
    assert_traces_ticks("out/tracy", prefix);

    const char *flags = ct_shell("cat out/CMakeFiles/tracy.dir/flags.make");

    ct_assert_contains(flags, "-DTRACY_ENABLE");
    ct_assert_contains(flags, "moved/include/cactus_trace/tracy_compat");
}

Test(installed, cmake_refuses_a_version_that_is_too_old)
{
    struct ct_child *cmake = configure_with_cmake(ct_installed_prefix(), "0.9999");

    ct_assert_status(cmake, 1);
    ct_assert_contains(cmake->err, "considered but not accepted");
}

Test(installed, libraries_export_only_the_api)
{
    assert_exports_only_the_api(ct_installed_prefix());
}

Test(installed, shared_library_binds_at_load_and_stays_loaded)
{
    const char *dynamic = ct_shell("readelf -d %s/lib/libcactus_trace.so", ct_installed_prefix());

    ct_assert_contains(dynamic, "soname: [libcactus_trace.so.0]");
    ct_assert_contains(dynamic, "BIND_NOW");
    ct_assert_contains(dynamic, "NODELETE");
    ct_assert_contains(dynamic, "path: [$ORIGIN]"); /* for the LTTng plugin, and no other */
    cr_assert_eq(ct_test_count(dynamic, "PATH"), 1, "%s", dynamic);
    for (const char *const *unwanted = CT_LIST("lttng", "sqlite", "yajl"); *unwanted; unwanted++)
        cr_assert_null(strstr(dynamic, *unwanted), "%s is in:\n%s", *unwanted, dynamic);
}

Test(installed, the_users_cflags_are_used)
{
    ct_assert_contains(ct_shell("readelf -SW %s/lib/libcactus_trace.so", ct_installed_prefix()),
                       ".GCC.command.line");
}

Test(installed, link_time_optimisation_changes_no_export)
{
    const char *prefix = ct_test_path("prefix");

    ct_make(ct_unpack_dist(ct_test_source("."), "tree"),
            ct_test_format("install-lib PREFIX=%s CFLAGS='-O1 -g -flto' LDCONFIG=true", prefix));
    assert_exports_only_the_api(prefix);
    build_example(prefix, AS_C, true);
}

Test(installed, destdir_stages_and_uninstall_leaves_only_foreign_files)
{
    const char *tree = ct_lock_tree();
    const char *settings = ct_test_format(
        "'DESTDIR=%s/st age' PREFIX=/opt/ct LIBDIR=/opt/ct/lib64 " CT_TREE_FLAGS, ct_test_dir());

    ct_make(tree, ct_test_format("install %s", settings));
    ct_assert_text(ct_shell("cd 'st age'; echo */*; ls -d opt/ct/lib*"), "opt/ct\nopt/ct/lib64\n");
    cr_assert(ct_test_exists("st age/opt/ct/include/cactus_trace/cactus_trace.h"));
    cr_assert(ct_test_exists("st age/opt/ct/lib64/libcactus_trace.so"));
    ct_assert_contains(ct_test_read("st age/opt/ct/lib64/pkgconfig/cactus_trace.pc", NULL),
                       "prefix=/opt/ct\nlibdir=${prefix}/lib64\n");
    ct_assert_text(ct_shell("grep -rlF '/st age' . || true"), "");

    ct_test_write("st age/opt/ct/lib64/libother.so", "", 0);
    ct_make(tree, ct_test_format("uninstall %s", settings));
    ct_assert_text(ct_shell("find . ! -type d -o -name 'cactus*'"),
                   "./st age/opt/ct/lib64/libother.so\n");
}

/* Under sudo, anything that it wrote there would belong to root. */
Test(installed, another_prefix_and_no_flags_leave_the_built_tree_untouched)
{
    const char *tree = ct_lock_tree();
    const char *before = ct_list_files(tree);

    ct_make(tree, ct_test_format("install PREFIX=/usr DESTDIR=%s", ct_test_dir()));
    ct_assert_text(ct_list_files(tree), before);
    ct_assert_contains(ct_test_read("usr/lib/pkgconfig/cactus_trace.pc", NULL), "prefix=/usr\n");
    cr_assert(ct_test_exists("usr/bin/cactus-trace"));
}

Test(installed, a_built_tarball_packs_the_same_files_again)
{
    const char *tree = ct_lock_tree();

    ct_unpack_dist(tree, "again");
    const char *first = ct_shell("tar -tf %s.tar.gz", tree);
    ct_assert_contains(first, "/LICENSE\n");
    ct_assert_text(ct_shell("tar -tf again.tar.gz"), first);
}
