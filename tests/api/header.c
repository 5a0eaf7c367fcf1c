/* The header under each compiler and language. */
#include "compilers.h"
#include "trace.h"

static const char *const compilers[] = {"gcc -std=c11", "clang -std=c11", "g++ " CT_STRICT_CXX,
                                        "clang++ " CT_STRICT_CXX};

Test(header, compiles_cleanly_and_vanishes_when_disabled)
{
    const char *source = ct_test_source("tests/programs/every_macro.c");

    for (size_t i = 0; i < sizeof compilers / sizeof *compilers; i++) {
        for (const char *const *level = CT_LIST("-O0", "-O2"); *level; level++) {
            ct_assert_status(
                ct_compile_strictly(compilers[i], ct_test_format("%s -c -o on.o", *level), source),
                0);
            ct_assert_contains(ct_shell("nm on.o"), "cactus_trace_init");
            ct_assert_status(
                ct_compile_strictly(compilers[i],
                                    ct_test_format("%s -DCACTUS_TRACE_DISABLE -o off", *level),
                                    source),
                0);
            cr_assert_not(strstr(ct_shell("./off && nm off"), "cactus_trace"));
        }
    }
    cr_assert_not(ct_test_exists("trace.json"));
}

Test(header, the_compiler_checks_a_log_format)
{
    static const char wrong[] =
        "#include <cactus_trace/cactus_trace.h>\n"
        "void f(void) { CACTUS_TRACE_LOG(CACTUS_TRACE_INFO, \"%s\", 1); }\n";

    ct_test_write("wrong.c", wrong, sizeof wrong - 1);
    for (size_t i = 0; i < sizeof compilers / sizeof *compilers; i++) {
        for (const char *const *flags =
                 CT_LIST("-fsyntax-only", "-fsyntax-only -DCACTUS_TRACE_DISABLE");
             *flags; flags++) {
            const struct ct_child *child = ct_compile_strictly(compilers[i], *flags, "wrong.c");

            ct_assert_status(child, 1);
            ct_assert_contains(child->err, strstr(compilers[i], "clang") ? "[-Werror,-Wformat]"
                                                                         : "[-Werror=format=]");
        }
    }
}

/* Parsing a format costs several times what the rest of a message does. */
Test(header, a_plain_string_is_logged_without_its_format)
{
    static const char source[] =
        "#include <cactus_trace/cactus_trace.h>\n"
        "__attribute__((section(\"logs\"))) void f(char *a, const char *b, double c)\n"
        "{ CACTUS_TRACE_LOG(CACTUS_TRACE_INFO, FORMAT, a, c, b); }\n";

    ct_test_write("log.c", source, sizeof source - 1);
    for (size_t i = 0; i < sizeof compilers / sizeof *compilers; i++) {
        for (size_t plain = 0; plain < 2; plain++) {
            const char *flags =
                ct_test_format("-O2 -c '-DFORMAT=\"%%s %%.1f %s\"'", plain ? "%s" : "%.2s");

            ct_assert_status(ct_compile_strictly(compilers[i], flags, "log.c"), 0);
            cr_assert_eq(ct_test_count(ct_shell("objdump --reloc --section=logs log.o"),
                                       "cactus_trace_write_text_log_"),
                         plain, "%s", compilers[i]);
        }
    }
}

/* The program prints the word that the macro would record for each budget. */
Test(header, a_budget_of_any_type_is_clamped_without_a_warning)
{
    static const char source[] =
        "#include <cactus_trace/cactus_trace.h>\n"
        "#include <stdio.h>\n"
        "#include <api/no_library.h>\n"
        "#define SHOW(type, value) { volatile type ns = value; \\\n"
        "    printf(\"%lu \", CACTUS_TRACE_BUDGET_(ns)); }\n"
        "enum budget { SPENT = -1 };\n"
        "int main(void) {\n"
        "    SHOW(signed char, -1) SHOW(int, -1) SHOW(long long, -1) SHOW(enum budget, SPENT)\n"
        "    SHOW(float, -1) SHOW(double, __builtin_nan(\"\")) SHOW(long double, -5)\n"
        "    SHOW(int, 7) SHOW(double, 7.5) SHOW(unsigned, UINT32_MAX) SHOW(uint64_t, UINT64_MAX)\n"
        "}\n";

    ct_test_write("budgets.c", source, sizeof source - 1);
    for (size_t i = 0; i < sizeof compilers / sizeof *compilers; i++) {
        ct_assert_status(
            ct_compile_strictly(compilers[i],
                                ct_test_format("-O2 -o budgets -I'%s'", ct_test_source("tests")),
                                "budgets.c"),
            0);
        ct_assert_text(ct_shell("./budgets"), "0 0 0 0 0 0 0 7 7 4294967295 18446744073709551615 ");
    }
}

static void check_every_macro(const char *program)
{
    ct_shell("rm -f trace.json");
    ct_assert_status(ct_run(.argv = CT_LIST(program)), 0);

    json_t *trace = ct_test_json_file("trace.json");
    json_t *values = json_object_get(ct_trace_only(trace, "dynamic"), "args");

    ct_assert_text(
        ct_trace_outline(trace, "main"),
        "record(scope(budget(deadline(dynamic(begin next instant namic flow begin flow step "
        "flow end fiber plain "
        "21 0.5 3 c 8 -1 1 1 dynamic 0.5 end cactus_trace.snapshot label)))))");
    for (const char *const *key = CT_LIST("file", "line", "function"); *key; key++)
        json_object_del(values, *key);
    cr_assert(json_equal(
        values,
        ct_test_json("{\"number\":42,\"ratio\":0.5,\"text\":\"dynamic\",\"literal\":\"yes\","
                     "\"colour\":1,\"most\":\"18446744073709551615\"}")));
    cr_assert_eq(json_real_value(ct_trace_arg(ct_trace_only(trace, "precise"), "value")), 0.5);
}

Test(header, works_from_c)
{
    check_every_macro(ct_test_built("tests/programs/every_macro"));
}

Test(header, works_from_cxx)
{
    check_every_macro(ct_test_built("tests/programs/every_macro_cxx"));
}

/*
 * Compilers take what it needs of C++17 as extensions, and say nothing of that in a system header.
 */
Test(header, links_as_cxx14)
{
    for (const char *const *compiler = CT_LIST("g++", "clang++"); *compiler; compiler++)
        check_every_macro(
            ct_build_strictly(*compiler, "-std=gnu++14 -w", "tests/programs/every_macro_cxx.cpp"));
}

/* On AArch64, compilers really do keep the thread pointer in a register across a call. */
Test(header, a_fiber_that_changes_threads_finds_its_new_ring)
{
    static const char source[] = "#include <cactus_trace/cactus_trace.h>\n"
                                 "void yield(void);\n"
                                 "void f(void) { CACTUS_TRACE_INSTANT(\"a\"); yield(); "
                                 "CACTUS_TRACE_INSTANT(\"b\"); yield(); }\n";

    ct_test_write("fiber.c", source, sizeof source - 1);
    ct_assert_status(
        ct_compile_strictly("clang", "--target=aarch64-linux-gnu -ffreestanding -O2 -S", "fiber.c"),
        0);

    const char *function = ct_shell("sed -n '/^f:/,/End function/p' fiber.s");

    cr_assert_eq(ct_test_count(function, "bl\tcactus_trace_write_time_"), 2, "%s", function);
    cr_assert_eq(ct_test_count(function, "TPIDR_EL0"), 0);
    ct_assert_contains(ct_shell("sed -n '/^cactus_trace_write_time_:/,/End function/p' fiber.s"),
                       "TPIDR_EL0");
}
