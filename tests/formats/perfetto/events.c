/* What Perfetto's trace processor makes of each kind of event. */
#include <stdio.h>

#include "formats/perfetto/fixture.h"

#define SLICES_BY_TRACK                                                                            \
    "select coalesce(thread.name, track.name), " TS ", dur, depth, slice.name, category "          \
    "from slice join track on track.id = track_id left join thread_track t on t.id = track_id "    \
    "left join thread using (utid) order by 1, ts, depth"

Test(perfetto, shows_every_kind_of_event)
{
    struct ct_error error;

    open_sink(TRACE);
    cr_assert_eq(ct_every_kind_write(sink, &error), 0, "%s", error.text);
    close_sink();

    const char *const *rows = ct_perfetto_query(
        TRACE,
        CT_LIST(SLICES_BY_TRACK,
                "select name, substr(key, 7), value_type, display_value from slice "
                "join args using (arg_set_id) where key like 'debug.%' order by ts, key",
                "select t.name, pid, " TS ", printf('%.17g', value) from counter "
                "join process_counter_track t on t.id = track_id join process using (upid) "
                "order by ts",
                ARROWS,
                "select process.name, pid, thread.name, tid from thread join process using (upid) "
                "where tid > 100 order by tid",
                "select t.name, pid from process_track t join process using (upid) "
                "where t.name not null order by 1",
                "select key, display_value, count(*) from slice join args using (arg_set_id) "
                "where key like 'source.%' group by 1, 2",
                "select to_realtime(5000000000) - 1700000000000000000, "
                "(select count(distinct track_id) from counter)"));

    ct_assert_text(rows[0], "control|100|800|0|tick|motion\n"
                            "control|110|10|1|sense|motion\n"
                            "control|120|10|1|joint 3|motion\n"
                            "control|180|0|1|contact|motion\n"
                            "control|190|0|1|limit 2|motion\n"
                            "control|200|0|1|loop|motion\n"
                            "control|210|0|1|late by 5|log\n"
                            "control|220|0|1|submit|flow\n"
                            "control|240|20|1|planner|motion\n"
                            "control|800|0|1|cactus_trace.overrun|cactus_trace\n"
                            "control|810|0|1|cactus_trace.snapshot|cactus_trace\n"
                            "control off CPU|400|100|0|preempted|motion\n"
                            "fibers 1|250|100|0|search|motion\n"
                            "fibers 1|345|0|1|found|log\n"
                            "ranges 1|230|100|0|transfer|motion\n"
                            "worker|50|950|0|work|motion\n"
                            "worker|300|0|1|take|flow\n"
                            "worker|310|0|1|cactus_trace.dropped|cactus_trace\n"
                            "worker|320|0|1|done|flow\n"
                            "worker|340|20|1|planner|motion\n");
    ct_assert_text(rows[1], "work|cut|bool|true\n"
                            "tick|budget_ns|int|500\n"
                            "tick|count|int|-9223372036854775808\n"
                            "tick|mask|string|18446744073709551615\n"
                            "tick|mode|string|fast\n"
                            "sense|gain|real|0.25\n"
                            "loop|frame|bool|true\n"
                            "late by 5|level|string|warn\n"
                            "submit|flow|string|begin\n"
                            "submit|id|string|0x8000000000000000\n"
                            "transfer|id|string|0x9\n"
                            "planner|id|string|0xb\n"
                            "take|flow|string|step\n"
                            "take|id|string|0x8000000000000000\n"
                            "cactus_trace.dropped|events|int|4\n"
                            "cactus_trace.dropped|spans|int|3\n"
                            "done|flow|string|end\n"
                            "done|id|string|0x8000000000000000\n"
                            "planner|id|string|0xb\n"
                            "found|level|string|debug\n"
                            "cactus_trace.overrun|blocked_ns|int|50\n"
                            "cactus_trace.overrun|budget_ns|int|500\n"
                            "cactus_trace.overrun|elapsed_ns|int|700\n"
                            "cactus_trace.overrun|page_faults|int|2\n"
                            "cactus_trace.overrun|preempted_ns|int|100\n"
                            "cactus_trace.overrun|span|string|tick\n"
                            "cactus_trace.overrun|still_open|bool|true\n"
                            "cactus_trace.snapshot|reason|string|too slow\n");
    ct_assert_text(rows[2], "queue|100|140|-7\n"
                            "queue|100|145|0\n"
                            "error|100|150|-1.5\n"
                            "bytes|100|160|1.844674407370955e+19\n"
                            "ticks|100|170|9007199254740992\n");
    ct_assert_text(rows[3], "submit|take\ntake|done\n");
    ct_assert_text(rows[4], "robot|100|control|101\nrobot|100|worker|102\n");
    ct_assert_text(rows[5], "control off CPU|100\nfibers 1|100\nranges 1|100\n");
    ct_assert_text(rows[6], "source.file_name|robot.c|17\n"
                            "source.function_name|run|17\n"
                            "source.line_number|42|17\n");
    ct_assert_text(rows[7], "5000000000|4\n");
    assert_well_framed(TRACE);
}

Test(perfetto, keeps_flows_apart)
{
    open_sink(TRACE);
    start(1);
    declare(0, 0, 1, 10, "a");
    declare(1, 0, 2, 20, "b");
    put(CT_FLOW_END, 0, 5, "no begin", 7);
    put(CT_FLOW_BEGIN, 0, 10, "low", 7);
    put(CT_FLOW_BEGIN, 0, 11, "high", 7 | UINT64_C(1) << 63);
    put(CT_FLOW_END, 1, 12, "low end", 7);
    put(CT_FLOW_END, 1, 13, "high end", 7 | UINT64_C(1) << 63);
    put(CT_FLOW_BEGIN, 0, 14, "never ended", 7);
    put(CT_FLOW_BEGIN, 0, 15, "again", 7);
    put(CT_FLOW_END, 0, 16, "again end", 7);
    put(CT_FLOW_BEGIN, 1, 17, "tie", 0);
    put(CT_FLOW_END, 0, 17, "tie end", 0);
    stop();
    close_sink();

    const char *const *rows =
        ct_perfetto_query(TRACE, CT_LIST(ARROWS, "select count(*) from slice"));

    ct_assert_text(rows[0], "low|low end\nhigh|high end\nagain|again end\ntie|tie end\n");
    ct_assert_text(rows[1], "10\n");
}

Test(perfetto, tells_apart_threads_and_processes_whose_ids_return)
{
    open_sink(TRACE);
    start(1);
    declare(0, 0, 1, 10, "unnamed yet");
    put_span(0, 1, 2, "before the rename");
    declare(0, 2, 1, 10, "first");
    put_span(0, 3, 4, "job");
    put(CT_TRACK_END, 0, 5, "", 0);
    declare(0, 6, 1, 11, "same number");
    put_span(0, 7, 8, "job");
    declare(1, 9, 1, 10, "same tid");
    put_span(1, 10, 11, "job");
    put(CT_COUNTER, 1, 12, "load", 1);
    declare(2, 0, 2, 20, "elsewhere");
    put(CT_COUNTER, 2, 13, "load", 2);
    put_span(2, 14, 15, "job");
    stop();
    close_sink();

    const char *const *rows = ct_perfetto_query(
        TRACE, CT_LIST("select process.name, tid, thread.name, slice.name, " TS " from slice "
                       "join thread_track t on t.id = track_id join thread using (utid) "
                       "join process using (upid) order by ts",
                       "select pid, cast(value as int) from counter join process_counter_track t "
                       "on t.id = track_id join process using (upid) order by ts"));

    ct_assert_text(rows[0], "process 1|10|first|before the rename|1\n"
                            "process 1|10|first|job|3\n"
                            "process 1|11|same number|job|7\n"
                            "process 1|10|same tid|job|10\n"
                            "process 2|20|elsewhere|job|14\n");
    ct_assert_text(rows[1], "1|1\n2|2\n");
}

Test(perfetto, keeps_nesting_at_equal_times_and_at_any_depth)
{
    open_sink(TRACE);
    start(1);
    declare(0, 0, 1, 10, "deep");
    put(CT_BEGIN, 0, 1, "outer", 0);
    put_span(0, 1, 1, "first");
    put_span(0, 1, 1, "second");
    put(CT_END, 0, 1, "outer", 0);
    for (uint64_t depth = 0; depth < CT_DEPTH_MAX; depth++) {
        put(CT_BEGIN, 0, 10000 + depth, "level", 0);
        put(CT_INSTANT, 0, 10000 + depth, "mark", 0);
    }
    for (uint64_t depth = CT_DEPTH_MAX; depth--;)
        put(CT_END, 0, 30000 - depth, "level", 0);
    stop();
    close_sink();

    const char *const *rows = ct_perfetto_query(
        TRACE, CT_LIST("select name, depth from slice where " TS " = 1 order by id",
                       "select count(*) from slice where name = 'level' and "
                       "dur = 20000 - 2 * (" TS " - 10000) and depth = (" TS " - 10000) % 250",
                       "select count(*) from slice where name = 'mark'",
                       "select track.name from slice join track on track.id = track_id "
                       "where slice.name = 'level' and " TS " = 10500"));

    ct_assert_text(rows[0], "outer|0\nfirst|1\nsecond|1\n");
    ct_assert_text(rows[1], "4096\n");
    ct_assert_text(rows[2], "4096\n");
    ct_assert_text(rows[3], "deep from depth 500\n");
}

Test(perfetto, loses_no_argument)
{
    struct ct_event range = event_of(CT_BEGIN, 0, 1, "keys");

    open_sink(TRACE);
    start(1);
    declare(0, 0, 1, 10, "a");
    range.flags = CT_ID;
    put_event(range);
    put(CT_ARG, 0, 1, "id", 1);
    put(CT_ARG, 0, 1, "x", 2);
    put(CT_ARG, 0, 1, "x", 3);
    put(CT_ARG, 0, 1, "cut", 4);
    put(CT_ARG, 0, 1, "a.b", 5);
    put(CT_ARG, 0, 1, "a_b", 6);
    put(CT_END, 0, 2, "keys", 0);
    put(CT_BEGIN, 0, 3, "many", 0);
    for (uint64_t i = 1; i <= 300; i++)
        put(CT_ARG, 0, 3, "n", i);
    put(CT_END, 0, 4, "many", 0);
    stop();
    close_sink();

    const char *const *rows = ct_perfetto_query(
        TRACE, CT_LIST("select key, display_value from slice join args using (arg_set_id) "
                       "where name = 'keys' order by 2",
                       "select name, count(*), sum(int_value) from slice join args "
                       "using (arg_set_id) where name != 'keys' group by 1"));

    ct_assert_text(rows[0], "debug.id|0x0\ndebug.id#2|1\ndebug.x|2\ndebug.x#2|3\ndebug.cut#2|4\n"
                            "debug.a_b|5\ndebug.a_b#2|6\n");
    ct_assert_text(rows[1], "many|256|32896\nn|44|12254\n");
}

/* Each bad byte becomes three, so these are the largest packets that there can be. */
Test(perfetto, takes_the_longest_and_worst_text)
{
    static char text[CT_TEXT_MAX + 1];

    memset(text, 0xFF, CT_TEXT_MAX);
    open_sink(TRACE);
    start(1);
    declare(0, 0, 1, 10, "a\xC3");
    for (uint64_t time = 1; time <= 20; time++) {
        put_text(CT_BEGIN, 0, time, "", text);
        for (int i = 0; i < 5; i++)
            put_text(CT_ARG, 0, time, text, text + time * 100);
        put(CT_END, 0, time, "", 0);
    }
    put_text(CT_INSTANT, 0, 30, "", "\"é\"\n");
    stop();
    close_sink();

    const char *const *rows = ct_perfetto_query(
        TRACE, CT_LIST("select length(name), hex(substr(name, 1, 1)), count(*) from slice "
                       "where length(name) = 4096",
                       "select count(*) from slice join args using (arg_set_id) "
                       "where length(string_value) = 4096 - 100 * (" TS ")",
                       "select hex(name) from slice where " TS " = 30",
                       "select hex(name) from thread where tid = 10"));

    ct_assert_text(rows[0], "4096|EFBFBD|20\n");
    ct_assert_text(rows[1], "100\n");
    ct_assert_text(rows[2], "22C3A9220A\n");
    ct_assert_text(rows[3], "61EFBFBD\n");
    assert_well_framed(TRACE);
}

Test(perfetto, names_more_sites_than_a_track_remembers)
{
    struct ct_site last = {"last", "io", "last.c", "f", 7, 0};
    struct ct_event begin = event_of(CT_BEGIN, 0, 70000, "");
    char name[16];

    open_sink(TRACE);
    start(1);
    declare(0, 0, 1, 10, "a");
    for (unsigned i = 0; i < 66000; i++) {
        snprintf(name, sizeof name, "%u", i);
        put_span(0, i, i + 1, name);
    }
    begin.site = ct_site_intern(&last);
    put_event(begin);
    put(CT_ARG, 0, 70000, "key", 5);
    put(CT_COUNTER, 0, 70001, "late counter", 1);
    put(CT_COUNTER, 0, 70002, "late counter", 2);
    put(CT_END, 0, 70003, "last", 0);
    put_span(0, 70004, 70005, "65999");
    stop();
    close_sink();

    const char *const *rows = ct_perfetto_query(
        TRACE, CT_LIST("select count(*) from slice where name = cast(" TS " as text)",
                       "select category, extract_arg(arg_set_id, 'source.file_name'), " ARG(
                           "key") " from slice where name = 'last'",
                       "select name, count(*) from counter join counter_track t "
                       "on t.id = track_id group by track_id",
                       "select name from slice where " TS " = 70004"));

    ct_assert_text(rows[0], "66000\n");
    ct_assert_text(rows[1], "io|last.c|5\n");
    ct_assert_text(rows[2], "late counter|2\n");
    ct_assert_text(rows[3], "65999\n");
}
