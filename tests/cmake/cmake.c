/* CMakeLists.txt, used from a git repository as FetchContent and colcon use it. */
#include <cactus_trace/cactus_trace.h>

#include "install/fixture.h"

#define VERSION_OF(major, minor, patch)                                                            \
    CACTUS_TRACE_STRING_(major) "." CACTUS_TRACE_STRING_(minor) "." CACTUS_TRACE_STRING_(patch)
#define VERSION                                                                                    \
    VERSION_OF(CACTUS_TRACE_VERSION_MAJOR, CACTUS_TRACE_VERSION_MINOR, CACTUS_TRACE_VERSION_PATCH)

#define USER ct_test_source("tests/cmake/user")

static void skip_unless_native(void)
{
    if (CT_IS_CROSS_BUILD)
        cr_skip_test("it builds for this machine, and the libraries to compare with are another's");
    if (CT_ANY_SANITIZER)
        cr_skip_test("it builds a tree of its own, to which the sanitizer makes no difference");
    ct_test_require("cmake");
    ct_test_require("git");
}

TestSuite(cmake, .timeout = CT_BUILD_TIMEOUT_S);

/* Runs a line of sh, free of the flags and the git settings of whoever runs the tests. */
static struct ct_child *try_line(const char *line)
{
    return ct_run(.argv = CT_LIST("sh", "-ec", line),
                  .env = CT_LIST("CFLAGS", "CXXFLAGS", "LDFLAGS", "DESTDIR", "CMAKE_BUILD_TYPE",
                                 "CMAKE_GENERATOR", "GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE",
                                 "GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_SYSTEM=/dev/null"),
                  .timeout_s = CT_BUILD_TIMEOUT_S);
}

#define run_line(...) ct_assert_status(try_line(ct_test_format(__VA_ARGS__)), 0)

/* The tarball as a repository, with a source that no list can have. Returns its URL. */
static const char *make_repository(void)
{
    skip_unless_native();
    ct_unpack_dist(ct_test_source("."), "repository");
    run_line("cd repository; mkdir lib/added\n"
             "echo 'const char ct_added_source[] = CT_SYSCONFDIR;' >lib/added/added.c\n"
             "git init -qb main; git add .\n"
             "git -c user.name=test -c user.email=test@example.invalid commit -qm test");
    return ct_test_format("file://%s", ct_test_path("repository"));
}

/* The soname, flags, run path and exports with their versions. */
static const char *describe(const char *directory, const char *library)
{
    return ct_shell(
        "cd '%s'; readelf -dW %s | grep -E 'SONAME|FLAGS|PATH' | tr -s ' ' | sort;"
        "readelf -lW %s | grep -c RELRO; nm -D --defined-only %s | cut -d' ' -f2- | sort",
        directory, library, library, library);
}

static const char *archive_exports(const char *directory)
{
    return ct_shell("nm -g --defined-only '%s/libcactus_trace.a' | cut -sd' ' -f2- | sort",
                    directory);
}

static void assert_like_the_makefiles(const char *directory)
{
    const char *made = ct_test_built("lib");

    ct_assert_contains(describe(directory, "libcactus_trace.so." VERSION), " cactus_trace_init@@");
    for (const char *const *name = CT_LIST("libcactus_trace.so", "libcactus_trace-watch.so"); *name;
         name++)
        ct_assert_text(describe(directory, *name), describe(made, *name));
    ct_assert_text(archive_exports(directory), archive_exports(made));
    ct_assert_contains(ct_shell("nm '%s/libcactus_trace.so'", directory), "ct_added_source");
}

static void assert_records(const char *program, const char *event)
{
    const struct ct_child *child =
        ct_run(.argv = CT_LIST(ct_test_path(program)),
               .env = CT_LIST("CACTUS_TRACE_OUTPUT=trace.json", "CACTUS_TRACE_WATCH=calls"));

    ct_assert_status(child, 0);
    ct_assert_contains(ct_shell("cat trace.json; rm trace.json"), event);
}

static void assert_each_target_works(void)
{
    assert_records("user/with_cactus_trace", "\"tick\"");
    assert_records("user/with_tracy", "\"zone\"");
    assert_records("user/with_watch", "\"usleep()\"");
    assert_records("user/with_static", "\"tick\"");
    cr_assert_null(strstr(ct_shell("readelf -d user/with_static"), "libcactus_trace"));
}

/* The command that compiles that object of the user's project, with single spaces. */
static const char *command_for(const char *object)
{
    return ct_shell("grep '\"command\".*%s' user/compile_commands.json | tr -s ' '", object);
}

Test(cmake, fetch_content_builds_with_the_parents_toolchain_and_leaks_no_flag)
{
    const char *url = make_repository();

    run_line("printf '#!/bin/sh\\nexec %%s \"$@\"\\n' \"${CC:-cc}\" >own-cc; chmod +x own-cc\n"
             "echo \"set(CMAKE_C_COMPILER $PWD/own-cc)\" >toolchain.cmake\n"
             "echo 'set(CMAKE_C_FLAGS_INIT -DFROM_TOOLCHAIN)' >>toolchain.cmake\n"
             "cmake -S '%s' -B user -DURL=%s -DCMAKE_TOOLCHAIN_FILE=$PWD/toolchain.cmake "
             "-DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG=-O0 -DCMAKE_CXX_FLAGS_DEBUG= "
             "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_INSTALL_LIBDIR=lib\n"
             "cmake --build user -j2; cmake --install user --prefix prefix",
             USER, url);
    assert_each_target_works();
    assert_like_the_makefiles("user/_deps/cactus_trace-build");
    ct_assert_contains(command_for("ring.c.o"), "/own-cc ");
    ct_assert_contains(command_for("ring.c.o"), " -DFROM_TOOLCHAIN ");

    const char *after_compiler = strstr(command_for("with_cactus_trace.dir"), " -");
    const char *only_headers = ct_test_format(" -isystem %s -o CMakeFiles/",
                                              ct_test_path("user/_deps/cactus_trace-src/include"));

    cr_assert_eq(strncmp(after_compiler, only_headers, strlen(only_headers)), 0, "%s",
                 after_compiler);
    ct_shell("rm -r user");
    assert_records("prefix/bin/with_cactus_trace", "\"tick\"");
}

/* The commands that colcon runs for a package of the build type cmake. */
Test(cmake, a_workspace_installs_a_package_that_the_next_one_finds)
{
    run_line("git clone -q %s src\n"
             "CFLAGS=-O0 cmake -S src -B build -DCMAKE_INSTALL_PREFIX=$PWD/install "
             "-DCMAKE_INSTALL_LIBDIR=lib\n"
             "cmake --build build -j2; cmake --install build\n"
             "test -z \"$(git -C src status --porcelain --ignored)\"; rm -rf src build\n"
             "CMAKE_PREFIX_PATH=$PWD/install cmake -S '%s' -B user; cmake --build user -j2",
             make_repository(), USER);
    assert_each_target_works();
    assert_like_the_makefiles("install/lib");
    run_line(
        "export PKG_CONFIG_PATH=install/lib/pkgconfig\n"
        "${CC:-cc} '%s' -o minimal -static $(pkg-config --static --cflags --libs cactus_trace)",
        ct_test_source("examples/minimal.c"));
    assert_records("minimal", "\"tick\"");
}

Test(cmake, add_subdirectory_optimises_the_library_alone_if_there_is_no_build_type)
{
    skip_unless_native();
    run_line("cmake -S '%s' -B user -DSOURCE='%s' -DCMAKE_EXPORT_COMPILE_COMMANDS=ON", USER,
             ct_test_source("."));
    ct_assert_contains(command_for("ring.c.o"), " -O2 ");
    cr_assert_null(strstr(command_for("with_cactus_trace.dir"), " -O"));
}

Test(cmake, refuses_to_overwrite_the_makefile)
{
    skip_unless_native();
    ct_shell("cp '%s' .; echo mine >Makefile", ct_test_source("CMakeLists.txt"));

    const struct ct_child *cmake = try_line("cmake .");

    ct_assert_status(cmake, 1);
    ct_assert_contains(cmake->err, "would overwrite the Makefile");
    ct_assert_text(ct_test_read("Makefile", NULL), "mine\n");
}

Test(cmake, package_xml_has_the_version_of_the_header)
{
    ct_assert_contains(ct_test_read(ct_test_source("package.xml"), NULL),
                       "<version>" VERSION "</version>");
}
