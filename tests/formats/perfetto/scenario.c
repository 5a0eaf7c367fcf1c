/* A real program's trace, written as Perfetto and as Chrome JSON at once. */
#include <stdlib.h>

#include "formats/perfetto/fixture.h"

/* On a busy machine the drain may also see the late span before its end. */
#define SLICES "(select * from slice where " ARG("still_open") " is null order by ts, depth) slice "
#define TIMES "select dur, ts, depth, name from slice order by ts, depth, name"
#define COUNTERS "select ts, value from counter order by ts"

static void run_scenario(void)
{
    ct_assert_status(ct_run(.argv = CT_LIST(ct_test_built("tests/programs/scenario")),
                            .env = CT_LIST("CACTUS_TRACE_OUTPUT=perfetto:" TRACE ",trace.json")),
                     0);
}

/* Perfetto reads a duration in JSON through a double, and may come out a nanosecond short. */
static void assert_same_slices(const char *exact, const char *json)
{
    cr_assert_eq(ct_test_count(exact, "\n"), ct_test_count(json, "\n"));
    while (*exact) {
        char *rest, *json_rest;
        long long short_by = strtoll(exact, &rest, 10) - strtoll(json, &json_rest, 10);
        size_t length = strcspn(rest, "\n") + 1;

        cr_assert((short_by == 0 || short_by == 1) && strncmp(rest, json_rest, length) == 0,
                  "%.80s\nis not\n%.80s", exact, json);
        exact = rest + length;
        json = json_rest + length;
    }
}

Test(perfetto, shows_the_scenario)
{
    run_scenario();

    const char *const *rows = ct_perfetto_query(
        TRACE,
        CT_LIST("select coalesce(thread.name, track.name), group_concat(depth || slice.name, ', ') "
                "from " SLICES
                "join track on track.id = track_id left join thread_track t on t.id = track_id "
                "left join thread using (utid) group by 1",
                "select name, substr(key, 7), display_value from " SLICES "join args "
                "using (arg_set_id) where key like 'debug.%' and key != 'debug.elapsed_ns' "
                "order by ts, key",
                "select name, group_concat(printf('%.16g', value)) from counter "
                "join counter_track t on t.id = track_id group by 1",
                ARROWS,
                "select category, extract_arg(arg_set_id, 'source.file_name'), "
                "extract_arg(arg_set_id, 'source.function_name') from slice where name = 'work'",
                TIMES, COUNTERS));
    const char *const *json = ct_perfetto_query("trace.json", CT_LIST(TIMES, COUNTERS));

    ct_assert_text(rows[0],
                   "fiber 1|0job, 1resumed\n"
                   "main|0loop, 0tick, 1sense, 1act, 0loop, 0tick, 1sense, 1act, 0loop, 0tick, "
                   "1sense, 1act, 0details, 1moment, 1-3 of 4 at 0.50, 1motor left stalled, "
                   "1joint 7, 0late, 1cactus_trace.overrun, 0fiber, 0send, 0done, "
                   "0cactus_trace.snapshot, 0unfinished\n"
                   "ranges 1|0upload\n"
                   "ranges 2|0download\n"
                   "worker|0work, 1receive, 0fiber\n");
    ct_assert_text(rows[1], "loop|frame|true\ntick|number|0\n"
                            "loop|frame|true\ntick|number|1\n"
                            "loop|frame|true\ntick|number|2\n"
                            "details|huge|18446744073709551615\n"
                            "details|ratio|0.25\n"
                            "details|who|café\n"
                            "-3 of 4 at 0.50|level|info\n"
                            "motor left stalled|level|error\n"
                            "late|budget_ns|1000\n"
                            "cactus_trace.overrun|budget_ns|1000\n"
                            "cactus_trace.overrun|span|late\n"
                            "upload|id|0x1\n"
                            "download|id|0x2\n"
                            "fiber|id|0x2a\n"
                            "send|flow|begin\nsend|id|0x8000000000000007\n"
                            "receive|flow|step\nreceive|id|0x8000000000000007\n"
                            "fiber|id|0x2a\n"
                            "done|flow|end\ndone|id|0x8000000000000007\n"
                            "cactus_trace.snapshot|reason|the end\n"
                            "unfinished|cut|true\n");
    ct_assert_text(rows[2], "big|9007199254740992\ncount|-1,0,1\nlevel|0.1,1.1,2.1\n");
    ct_assert_text(rows[3], "send|receive\nreceive|done\n");
    ct_assert_text(rows[4], "scenario|tests/programs/scenario.c|worker\n");
    assert_same_slices(rows[5], json[0]);
    ct_assert_text(rows[6], json[1]);
    assert_well_framed(TRACE);
}
