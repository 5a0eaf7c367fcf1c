/* Spans, their values and names, and the plain functions. */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "base/alloc.h"
#include "trace.h"

static void phases(void)
{
    CACTUS_TRACE_FUNCTION();
    CACTUS_TRACE_BEGIN("sense");
    CACTUS_TRACE_INSTANT("reading");
    CACTUS_TRACE_NEXT("act");
    CACTUS_TRACE_END();
    CACTUS_TRACE_SCOPE("first");
    CACTUS_TRACE_NEXT("second");
}

static void check_phases(const char *clock)
{
    ct_trace_begin(.clock = clock);

    int64_t before = (int64_t)ct_test_now_ns();

    phases();

    int64_t after = (int64_t)ct_test_now_ns();
    json_t *trace = ct_trace_end();
    json_t *whole = ct_trace_only(trace, "phases");
    json_t *sense = ct_trace_only(trace, "sense");

    ct_assert_text(ct_trace_outline(trace, "main"), "phases(sense(reading) act first second)");
    cr_assert_eq(ct_trace_ns(sense, "ts") + ct_trace_ns(sense, "dur"),
                 ct_trace_ns(ct_trace_only(trace, "act"), "ts"));
    cr_assert_geq(ct_trace_ns(whole, "ts"), before - 1000);
    cr_assert_leq(ct_trace_ns(whole, "ts") + ct_trace_ns(whole, "dur"), after + 1000);
    cr_assert_eq(json_integer_value(json_object_get(whole, "pid")), getpid());
    cr_assert_eq(json_integer_value(json_object_get(whole, "tid")), gettid());
    ct_assert_text(json_string_value(ct_trace_arg(sense, "file")), __FILE__);
    ct_assert_text(json_string_value(ct_trace_arg(sense, "function")), "phases");
    cr_assert_eq(json_integer_value(ct_trace_arg(sense, "line")),
                 json_integer_value(ct_trace_arg(whole, "line")) + 1);
    ct_assert_text(ct_trace_messages(), ct_test_format("wrote %s\n", ct_test_path("trace.json")));
}

Test(spans, nest_on_monotonic_time_with_their_source_locations)
{
    check_phases("auto");
}

Test(spans, are_the_same_on_the_vdso_clock)
{
    check_phases("monotonic");
}

Test(spans, an_extra_end_or_a_missing_one_costs_no_other_event)
{
    ct_trace_begin();
    CACTUS_TRACE_END();
    CACTUS_TRACE_ARG("nowhere", 1);
    {
        CACTUS_TRACE_SCOPE("outer");
        CACTUS_TRACE_END();
        {
            CACTUS_TRACE_SCOPE("inner");
            CACTUS_TRACE_BEGIN("forgotten");
        }
        CACTUS_TRACE_INSTANT("after");
    }
    CACTUS_TRACE_FLOW_BEGIN("unfinished", 1);
    ct_assert_text(ct_trace_outline(ct_trace_end(), "main"),
                   "outer(inner(forgotten!) after) unfinished");
    ct_assert_contains(ct_trace_messages(), "ends with no begin, left out: 2\n");
    ct_assert_contains(ct_trace_messages(), "spans never ended, closed as cut: 1\n");
    ct_assert_contains(ct_trace_messages(), "arguments outside any span, left out: 1\n");
}

Test(spans, a_loop_that_forgets_an_end_is_reported_and_loses_no_span)
{
    ct_trace_begin();
    for (int i = 0; i < 1000; i++) {
        CACTUS_TRACE_BEGIN("leaky");
        CACTUS_TRACE_SCOPE("work");
    }
    ct_trace_end();
    ct_assert_text(
        ct_perfetto_query("trace.json", CT_LIST("select name, count(*) from slice group by 1"))[0],
        "leaky|1000\nwork|1000\n");
    ct_assert_contains(ct_trace_messages(), "spans never ended, closed as cut: 1000\n");
}

static void recurse(int depth) /* NOLINT(misc-no-recursion) */
{
    CACTUS_TRACE_SCOPE("deep");
    if (depth > 1)
        recurse(depth - 1);
}

Test(spans, those_beyond_the_depth_limit_are_counted)
{
    ct_trace_begin();
    recurse(5000);

    json_t *trace = ct_trace_end();

    cr_assert_eq(json_array_size(ct_trace_select(trace, "X", "deep")), 4096);
    ct_assert_contains(ct_trace_messages(), "dropped 904 spans and 0 other events");
}

Test(spans, each_window_is_a_complete_trace_in_a_new_file)
{
    ct_trace_begin(.start = "off");
    cr_assert(!cactus_trace_is_on() && !ct_test_exists("trace.json"));
    {
        CACTUS_TRACE_SCOPE("before");
        cr_assert(cactus_trace_start() == 0 && cactus_trace_is_on());
        CACTUS_TRACE_INSTANT("one");
    }
    {
        CACTUS_TRACE_SCOPE("across");
        cr_assert_eq(cactus_trace_stop(), 0);
        ct_assert_text(ct_trace_outline(ct_test_json_file("trace.json"), "main"), "one across!");
        CACTUS_TRACE_INSTANT("unseen");
        cr_assert_eq(cactus_trace_start(), 0);
        CACTUS_TRACE_SCOPE("two");
    }
    cactus_trace_shutdown();
    ct_assert_text(ct_trace_outline(ct_test_json_file("trace.1.json"), "main"), "two");
}

Test(spans, survive_a_move_to_a_larger_ring_and_a_new_name)
{
    ct_trace_begin(.ring = "16K");
    CACTUS_TRACE_BEGIN("across");
    cr_assert_eq(cactus_trace_thread_register("renamed", 1 << 20), 0);
    CACTUS_TRACE_INSTANT("inside");
    CACTUS_TRACE_END();
    ct_assert_text(ct_trace_outline(ct_trace_end(), "renamed"), "across(inside)");
}

Test(values, keep_their_types_and_every_bit)
{
    char text[] = "copied";

    ct_trace_begin();
    CACTUS_TRACE_COUNTER("least", INT64_MIN);
    CACTUS_TRACE_COUNTER("small", (unsigned char)200);
    CACTUS_TRACE_COUNTER("tiny", DBL_MIN);
    CACTUS_TRACE_COUNTER("float", 0.1F);
    CACTUS_TRACE_COUNTER("nan", NAN);
    CACTUS_TRACE_BEGIN("span");
    CACTUS_TRACE_ARG("text", text);
    CACTUS_TRACE_ARG("text", (const char *)NULL);
    CACTUS_TRACE_ARG("line", true);
    CACTUS_TRACE_ARG("most", UINT64_MAX);
    text[0] = 'X';
    CACTUS_TRACE_END();

    json_t *trace = ct_trace_end();
    json_t *span = ct_trace_only(trace, "span");

    cr_assert_eq(json_integer_value(ct_trace_arg(ct_trace_only(trace, "least"), "value")),
                 INT64_MIN);
    cr_assert_eq(json_integer_value(ct_trace_arg(ct_trace_only(trace, "small"), "value")), 200);
    cr_assert_eq(json_real_value(ct_trace_arg(ct_trace_only(trace, "tiny"), "value")), DBL_MIN);
    cr_assert_eq(json_real_value(ct_trace_arg(ct_trace_only(trace, "float"), "value")),
                 (double)0.1F);
    ct_assert_text(json_string_value(ct_trace_arg(ct_trace_only(trace, "nan"), "value")), "NaN");
    ct_assert_text(json_string_value(ct_trace_arg(span, "text")), "copied");
    ct_assert_text(json_string_value(ct_trace_arg(span, "text#2")), "(null)");
    cr_assert_eq(json_integer_value(ct_trace_arg(span, "line#2")), 1);
    ct_assert_text(json_string_value(ct_trace_arg(span, "most")), "18446744073709551615");
}

Test(values, arguments_are_evaluated_once_on_or_off)
{
    int count = 0;

    for (int on = 0; on < 2; on++) {
        if (on)
            ct_trace_begin();
        CACTUS_TRACE_COUNTER("count", count++);
        CACTUS_TRACE_FLOW_BEGIN("flow", (uint64_t)count++);
        CACTUS_TRACE_LOG(CACTUS_TRACE_INFO, "%d", count++);
        CACTUS_TRACE_LOG(CACTUS_TRACE_INFO, "%s %d", "and", count++);
    }
    cactus_trace_shutdown();
    cr_assert_eq(count, 8);
}

Test(names, one_past_the_stated_length_is_cut_between_characters_and_reported)
{
    char name[CACTUS_TRACE_TEXT_MAX + 8] = "";

    memset(name, 'x', CACTUS_TRACE_TEXT_MAX - 1);
    memcpy(name + CACTUS_TRACE_TEXT_MAX - 1, "\xC3\xA9", 3);
    ct_trace_begin();
    {
        CACTUS_TRACE_SCOPE_DYNAMIC(name);
    }
    name[CACTUS_TRACE_TEXT_MAX - 1] = '\0';
    ct_assert_text(ct_trace_outline(ct_trace_end(), "main"), name);
    ct_assert_contains(ct_trace_messages(), "cut short: 1\n");
}

Test(names, a_million_distinct_ones_keep_memory_bounded)
{
    size_t early = 0;
    char name[32];

    ct_trace_begin(.output = "chrome:/dev/null,perfetto:/dev/null,ctrace:/dev/null");
    for (int i = 1; i <= 1000000; i++) {
        snprintf(name, sizeof name, "request %d", i);
        CACTUS_TRACE_SCOPE_DYNAMIC(name);
        if (i % 20000 == 0)
            cr_assert_eq(cactus_trace_flush(), 0);
        early = i == 200000 ? ct_heap_in_use() : early;
    }
    cr_assert_lt(ct_heap_in_use(), early + (1 << 20));
    cactus_trace_shutdown();
    cr_assert_not(strstr(ct_trace_messages(), "dropped"), "%s", ct_trace_messages());
}

Test(plain, functions_record_what_the_macros_do)
{
    const struct cactus_trace_label *outer = cactus_trace_label_get("outer", "io", "a.py", "f", 3);
    const struct cactus_trace_label *other = cactus_trace_label_get("other", NULL, NULL, NULL, 0);

    cr_assert_eq(outer, cactus_trace_label_get("outer", "io", "a.py", "f", 3));
    ct_trace_begin();
    cactus_trace_begin(outer);
    cactus_trace_arg_string(other, "text");
    cactus_trace_begin_dynamic(other, "dynamic");
    cactus_trace_next(NULL);
    cactus_trace_log(other, CACTUS_TRACE_WARN, "100%s");
    cactus_trace_end();
    cactus_trace_end();
    cactus_trace_set_categories("-io");
    cactus_trace_instant(outer);
    cactus_trace_frame(other);

    json_t *trace = ct_trace_end();

    ct_assert_text(ct_trace_outline(trace, "main"), "outer(dynamic (unnamed)(100%s)) other");
    ct_assert_text(ct_test_json_text(ct_trace_only(trace, "outer"), "cat"), "io");
    ct_assert_text(json_string_value(ct_trace_arg(ct_trace_only(trace, "outer"), "other")), "text");
}
