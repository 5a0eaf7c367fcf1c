/*
 * Markers in a C++ header's inline functions. The files in shared_header/ are built as a plugin
 * with each compiler and level of optimisation, and linked in both orders. All must give one
 * result.
 */
#include "base/sanitizer.h"
#include "trace.h"

#define WARNINGS "-Werror -Wall -Wextra -Wpedantic -Wshadow -Wconversion"

static void compile(const char *compiler, const char *first, const char *second)
{
    if (CT_ANY_SANITIZER)
        cr_skip_test("it builds programs of its own, with no sanitizer");
    ct_test_require(ct_test_format("%.*s", (int)strcspn(compiler, " "), compiler));
    ct_shell("source='%s' flags=\"-I'%s'\" && "
             "c() { eval %s -std=c++20 -fPIC " WARNINGS " $flags -c '\"$source/$1.cpp\"' "
             "-DCACTUS_TRACE_CATEGORY=$2; } && c first %s && c second %s",
             ct_test_source("tests/api/shared_header"), ct_test_source("include"), compiler, first,
             second);
}

/* Gives the host's output, and then each event's name and category, sorted. */
static const char *link_and_run(const char *objects, const char *categories)
{
    const char *library = ct_test_format("-L'%s' -Wl,-rpath,'%s' -lcactus_trace",
                                         ct_test_built("lib"), ct_test_built("lib"));
    const char *output = ct_shell(
        "g++ -shared %s %s -o plugin.so && { [ -e host ] || gcc -I'%s' '%s' %s -ldl -o host; } && "
        "rm -f trace.json && CACTUS_TRACE_OUTPUT=trace.json CACTUS_TRACE_CATEGORIES=%s ./host",
        objects, library, ct_test_source("include"),
        ct_test_source("tests/api/shared_header/host.c"), library, categories);
    json_t *events = ct_trace_select(ct_test_json_file("trace.json"), NULL, NULL);
    const char *lines = "";

    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);

        if (strcmp(ct_test_json_text(event, "ph"), "M") != 0)
            lines = ct_test_format("%s%s=%s\n", lines, ct_test_json_text(event, "name"),
                                   ct_test_json_text(event, "cat"));
    }
    ct_test_write("events", lines, strlen(lines));
    return ct_test_format("%s%s", output, ct_shell("LC_ALL=C sort -u events | paste -s -d,"));
}

static void assert_one_result(const char *compiler)
{
    compile(compiler, "control", "io");
    for (const char *const *order = CT_LIST("first.o second.o", "second.o first.o"); *order;
         order++) {
        ct_assert_text(
            link_and_run(*order, "all"),
            "on=2 loaded=0\n"
            "Exported::in_method=default,coroutine=default,inline=default,lambda=default,"
            "local=control,log text=log,named=own,static=control,static=io,"
            "template=default\n");
        ct_assert_text(link_and_run(*order, "control,own"),
                       "on=0 loaded=0\nlocal=control,named=own,static=control\n");
    }
}

Test(shared_header, files_that_disagree_give_the_default_category_with_gcc)
{
    assert_one_result("g++ -O0");
    assert_one_result("g++ -O2");
}

Test(shared_header, files_that_disagree_give_the_default_category_with_clang)
{
    assert_one_result("clang++ -O0");
    assert_one_result("clang++ -O2");
}

Test(shared_header, files_that_agree_give_their_category)
{
    for (const char *const *compiler = CT_LIST("g++ -O0", "clang++ -O2"); *compiler; compiler++) {
        compile(*compiler, "control", "control");
        ct_assert_text(
            link_and_run("first.o second.o", "control"),
            "on=2 loaded=0\n"
            "Exported::in_method=control,coroutine=control,inline=control,lambda=control,"
            "local=control,log text=log,static=control,template=control\n");
    }
}
