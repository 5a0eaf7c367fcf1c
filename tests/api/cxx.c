/* cactus_trace.hpp. The cases are in tests/programs/cxx_types.cpp. */
#include "compilers.h"
#include "trace.h"

#define FUNCTIONS                                                                                  \
    "robot::Pid::update robot::Mpc::Mpc robot::operator_table robot::Mpc::update "                 \
    "robot::Mpc::operator< robot::Mpc::operator bool robot::Mpc::operator() "                      \
    "robot::plan::Step::take robot::plan::lambda robot::Mpc::~Mpc"
#define CONSTANTS "pointer(array view filter clamp(clamping was 20))"

static json_t *run_program(const char *program, const char *name)
{
    ct_shell("rm -f trace.json");
    ct_assert_status(
        ct_run(.argv = CT_LIST(program, name),
               .env = CT_LIST("CACTUS_TRACE_OUTPUT=trace.json", "CACTUS_TRACE_CATEGORIES=-noisy")),
        0);
    return ct_test_json_file("trace.json");
}

static json_t *run(const char *name)
{
    return run_program(ct_test_built("tests/programs/cxx_types"), name);
}

static const char *text_of(json_t *trace, const char *span, const char *key)
{
    return json_string_value(ct_trace_arg(ct_trace_only(trace, span), key));
}

static int64_t number_of(json_t *trace, const char *span, const char *key)
{
    return json_integer_value(ct_trace_arg(ct_trace_only(trace, span), key));
}

Test(cxx, a_function_has_its_qualified_name_without_its_signature)
{
    ct_assert_text(ct_trace_outline(run("functions"), "main"), FUNCTIONS);
}

Test(cxx, strings_and_views_are_names_arguments_and_values_of_a_log)
{
    json_t *trace = run("strings");

    ct_assert_text(ct_trace_outline(trace, "main"),
                   "left(temporary(elbow C string left/7/elbow le/  left cactus_trace.snapshot))");
    ct_assert_text(text_of(trace, "cactus_trace.snapshot", "reason"), "left");
    ct_assert_text(text_of(trace, "left", "string"), "left elbow, with a name that is on the heap");
    ct_assert_text(text_of(trace, "left", "view"), "left");
    ct_assert_text(text_of(trace, "left", "empty"), "");
}

Test(cxx, durations_and_time_points_are_their_nanoseconds)
{
    json_t *trace = run("times");

    cr_assert_eq(number_of(trace, "whole", "budget_ns"), 100000000000);
    cr_assert_eq(number_of(trace, "whole", "period"), 2000000);
    cr_assert_eq(number_of(trace, "real", "budget_ns"), 90000000000);
    cr_assert_eq(number_of(trace, "endless", "budget_ns"), INT64_MAX);
    cr_assert_eq(number_of(trace, "late", "budget_ns"), 1000000000);
    cr_assert_geq(number_of(trace, "late", "cactus_trace.wake_ns"), 4999999000);
    cr_assert_eq(json_array_size(ct_trace_select(trace, NULL, "cactus_trace.overrun")), 2);
    cr_assert_eq(ct_trace_range_ns(trace, "e", "exposure") -
                     ct_trace_range_ns(trace, "b", "exposure"),
                 3000);
    cr_assert_eq(json_real_value(ct_trace_arg(ct_trace_only(trace, "latency"), "value")), 1500);
}

Test(cxx, a_name_may_be_constexpr_and_so_may_its_function)
{
    json_t *trace = run("constants");

    ct_assert_text(ct_trace_outline(trace, "main"), CONSTANTS);
    cr_assert_eq(number_of(trace, "clamped", "value"), 9);
}

Test(cxx, a_span_may_have_a_category_of_its_own)
{
    json_t *trace = run("categories");

    ct_assert_text(ct_trace_outline(trace, "main"), "solve(in the file's category)");
    ct_assert_text(ct_test_json_text(ct_trace_only(trace, "solve"), "cat"), "solver");
    ct_assert_text(ct_trace_ranges(trace), "kept span");
}

Test(cxx, an_exception_ends_scopes_and_spans)
{
    json_t *trace = run("exception");

    ct_assert_text(ct_trace_outline(trace, "main"), "throws caught");
    ct_assert_text(ct_trace_ranges(trace), "range");
}

Test(cxx, a_span_ends_once_wherever_it_has_been_moved)
{
    json_t *trace = run("moves");
    int64_t last = 0;

    ct_assert_text(ct_trace_ranges(trace), "replaced,first,second");
    for (const char *const *name = CT_LIST("replaced", "first", "second"); *name; name++) {
        const int64_t mark =
            ct_trace_ns(ct_trace_only(trace, ct_test_format("%s ends", *name)), "ts");

        cr_assert_leq(last, mark);
        cr_assert_leq(mark, last = ct_trace_range_ns(trace, "e", *name));
    }
}

static void assert_same_with(const char *compiler)
{
    for (const char *const *flags = CT_LIST("-std=c++17 -O0", "-std=c++20 -O2"); *flags; flags++) {
        const char *program = ct_build_strictly(compiler, *flags, "tests/programs/cxx_types.cpp");

        ct_assert_text(ct_trace_outline(run_program(program, "functions"), "main"), FUNCTIONS);
        ct_assert_text(ct_trace_outline(run_program(program, "constants"), "main"), CONSTANTS);
        ct_assert_text(ct_trace_outline(run_program(program, "exception"), "main"),
                       "throws caught");
    }
    ct_build_strictly(compiler, "-O2 -DCACTUS_TRACE_DISABLE", "tests/programs/cxx_types.cpp");
    cr_assert_null(strstr(ct_shell("nm -u program"), "cactus_trace"));
}

Test(cxx, is_the_same_with_gcc_and_vanishes_when_disabled)
{
    assert_same_with("g++ " CT_STRICT_CXX);
}

Test(cxx, is_the_same_with_clang_and_vanishes_when_disabled)
{
    assert_same_with("clang++ " CT_STRICT_CXX);
}

Test(cxx, a_mistake_does_not_compile)
{
    static const struct {
        const char *code, *error;
    } mistakes[] = {
        {"CACTUS_TRACE_SCOPE(text.c_str())", "constexpr"},
        {"CACTUS_TRACE_LOG(CACTUS_TRACE_INFO, \"%d\", text)", "format"},
        {"CACTUS_TRACE_SCOPE_DEADLINE(\"a\", std::chrono::system_clock::now(), 1)",
         "times are those of std::chrono::steady_clock"},
    };

    for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++) {
        const char *source =
            ct_test_format("#include <cactus_trace/cactus_trace.hpp>\n"
                           "void f([[maybe_unused]] const std::string &text) { %s; }\n",
                           mistakes[i].code);

        ct_test_write("wrong.cpp", source, strlen(source));

        const struct ct_child *child =
            ct_compile_strictly("clang++ " CT_STRICT_CXX, "-fsyntax-only", "wrong.cpp");

        ct_assert_status(child, 1);
        ct_assert_contains(child->err, mistakes[i].error);
    }
}
