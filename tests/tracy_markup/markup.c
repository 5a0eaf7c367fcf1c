/*
 * <tracy/Tracy.hpp> and <tracy/TracyC.h>, through tests/programs/tracy_markup.cpp and its C twin.
 */
#include <signal.h>

#include "api/compilers.h"
#include "api/trace.h"
#include "runtime/fixture.h"
#include "support/command/traces.h"

#define PROGRAM ct_test_built("tests/programs/tracy_markup")
#define ZONES "game::World::step(castl castle keep renamed late(first)) own macro"
#define C_ZONES "zones(left(message script)) Frame wait queue wait queue"

static json_t *run_program(const char *program, const char *name)
{
    ct_shell("rm -f trace.json");

    const struct ct_child *child =
        run_host(.argv = CT_LIST(program, name), .env = CT_LIST(TO_FILE));

    cr_assert_eq(ct_test_count(child->err, "\n"), 1, "%s", child->err); /* that it wrote the file */
    return load_trace("trace.json");
}

static json_t *run(const char *name)
{
    return run_program(PROGRAM, name);
}

/* As JSON, without the place in the source. */
static const char *arguments(json_t *trace, const char *name)
{
    json_t *found = json_object_get(ct_trace_only(trace, name), "args");

    for (const char *const *key = CT_LIST("file", "line", "function"); *key; key++)
        json_object_del(found, *key);
    return ct_test_keep(json_dumps(found, JSON_COMPACT));
}

Test(tracy_markup, zones_are_spans_with_their_names_texts_and_values)
{
    json_t *trace = run("zones");

    ct_assert_text(ct_trace_outline(trace, "main"), "before main " ZONES);
    ct_assert_text(
        arguments(trace, "game::World::step"),
        "{\"text\":\"castl\",\"text#2\":\"3 lives\",\"value\":\"18446744073709551615\"}");
    ct_assert_text(arguments(trace, "castle keep"), "{\"value\":1}");
    ct_assert_text(arguments(trace, "renamed late"), "{\"name\":\"level 2\"}");
}

Test(tracy_markup, plots_and_frames_may_be_named_at_run_time)
{
    json_t *trace = run("plots_and_frames");

    ct_assert_text(ct_trace_outline(trace, "main"), "before main left Frame right Frame");
    ct_assert_text(ct_trace_ranges(trace), "left,right,level 1");
    cr_assert_eq(json_real_value(ct_trace_arg(
                     json_array_get(ct_trace_select(trace, "C", "speed"), 1), "value")),
                 0.5);
    cr_assert_eq(json_integer_value(ct_trace_arg(
                     json_array_get(ct_trace_select(trace, "C", "right"), 0), "value")),
                 INT64_MIN);
}

Test(tracy_markup, messages_keep_their_sizes_and_severities)
{
    json_t *trace = run("messages");

    ct_assert_text(ct_trace_outline(trace, "main"),
                   "before main 100%s in colour detail low no fuel build 7");
    ct_assert_text(arguments(trace, "100%s"), "{\"level\":\"info\"}");
    ct_assert_text(arguments(trace, "detail"), "{\"level\":\"debug\"}");
    ct_assert_text(arguments(trace, "low"), "{\"level\":\"warn\"}");
    ct_assert_text(arguments(trace, "no fuel"), "{\"level\":\"error\"}");
}

Test(tracy_markup, a_zone_stays_with_its_fiber)
{
    json_t *trace = run("fibers");

    ct_assert_text(ct_trace_outline(trace, "main"), "before main job on the thread job");
    ct_assert_text(ct_trace_outline(trace, "job 1"), "across a yield(in the fiber)");
}

Test(tracy_markup, a_lock_has_a_span_for_each_wait_and_a_range_for_each_holder)
{
    json_t *trace = run("locks");

    ct_assert_text(ct_trace_outline(trace, "main"),
                   "before main wait world wait again wait again still held wait routes");
    ct_assert_text(ct_trace_outline(trace, "a reader with a long name"), "wait routes");
    ct_assert_text(ct_trace_ranges(trace), "hold world,hold again,hold routes,hold routes");
    cr_assert_geq(ct_trace_range_ns(trace, "e", "hold again"),
                  ct_trace_ns(ct_trace_only(trace, "still held"), "ts"));
}

Test(tracy_markup, the_c_macros_record_the_same)
{
    json_t *trace = run_program(ct_test_built("tests/programs/tracy_markup_c"), NULL);

    ct_assert_text(ct_trace_outline(trace, "main"), C_ZONES);
    ct_assert_text(arguments(trace, "zones"), "{\"text\":\"abc\",\"value\":42}");
    ct_assert_text(arguments(trace, "float"), "{\"value\":0.5}");
    ct_assert_text(ct_trace_ranges(trace), "left wheel,hold queue,hold queue");
    cr_assert_eq(json_array_size(ct_trace_select(trace, "C", "left wheel")), 1);
}

/* In a network namespace, since the port is Tracy's usual one. */
static struct ct_child *serve(const char *setting)
{
    return run_host(.argv = unshared("--net", "ip link set lo up", CT_LIST(PROGRAM, "serve")),
                    .env = CT_LIST(setting));
}

Test(tracy_markup, serves_a_viewer_unless_it_is_told_otherwise)
{
    ct_test_require("ip");

    const struct ct_child *child = serve(NULL);

    ct_assert_text(child->out, "on\n");
    ct_assert_text(child->err, "cactus_trace: listening for Tracy on 127.0.0.1:8086\n");
    ct_assert_text(serve("CACTUS_TRACE_START=off")->out, "off\n");
    child = serve("CACTUS_TRACE_AUTO=off");
    ct_assert_text(ct_test_format("%s%s", child->out, child->err), "off\n");
    ct_assert_text(ct_shell("ls"), "");
}

Test(tracy_markup, capture_gets_the_first_zone_and_no_port_is_opened)
{
    const struct ct_child *capture =
        ct_run_command("capture", "-o", "trace.json", "--", PROGRAM, "zones");

    ct_assert_status(capture, 0);
    cr_assert_null(strstr(capture->err, "listening"), "%s", capture->err);
    ct_assert_text(ct_trace_outline(load_trace("trace.json"), "main"), "before main " ZONES);
}

Test(tracy_markup, names_from_run_time_survive_a_kill)
{
    const char *setting = ct_test_format("CACTUS_TRACE_BLACK_BOX=%s", ct_test_memory_dir());

    ct_assert_status(ct_run(.argv = CT_LIST(PROGRAM, "killed"),
                            .env = CT_LIST(setting, "CACTUS_TRACE_OUTPUT=lost.ctrace")),
                     128 + SIGKILL);
    ct_assert_status(ct_run_command("recover", ct_test_memory_dir(), "-o", "trace.json"), 0);

    json_t *trace = load_trace("trace.json");

    ct_assert_contains(ct_trace_outline(trace, "main"),
                       ZONES " left Frame right Frame job on the thread job");
    ct_assert_text(ct_trace_ranges(trace), "left,right,level 1");
}

static void assert_same_with(const char *c, const char *cxx)
{
    const char *flags =
        ct_test_format("-I'%s'", ct_test_source("include/cactus_trace/tracy_compat"));
    const char *const sources[] = {"tests/programs/tracy_markup_c.c",
                                   "tests/programs/tracy_markup.cpp"};
    const char *const compilers[] = {c, cxx}, *const outlines[] = {C_ZONES, ZONES};

    for (size_t i = 0; i < 2; i++) {
        const char *program = ct_build_strictly(
            compilers[i],
            ct_test_format("%s -DTRACY_ENABLE %s", flags, i ? "-DTRACY_MANUAL_LIFETIME" : ""),
            sources[i]);

        ct_assert_text(ct_trace_outline(run_program(program, "zones"), "main"), outlines[i]);
        ct_build_strictly(compilers[i], flags, sources[i]);
        cr_assert_null(strstr(ct_shell("./program locks && nm -u program"), "cactus_trace"));
    }
}

Test(tracy_markup, is_the_same_with_gcc_and_vanishes_without_tracy_enable)
{
    assert_same_with("gcc -std=c11", "g++ " CT_STRICT_CXX);
}

Test(tracy_markup, is_the_same_with_clang_and_vanishes_without_tracy_enable)
{
    assert_same_with("clang -std=c11 -O2", "clang++ " CT_STRICT_CXX);
}
