/*
 * A new kind of event needs only a row in the table of kinds to reach every output. The program and
 * the command that these tests run are the product's own objects, linked with the rows of rows.inc.
 */
#include "formats/lttng/fixture.h"
#include "formats/tracy/fixture.h"

#define PROGRAM ct_test_built("tests/new_kind/program")
#define COMMAND ct_test_built("tests/new_kind/cactus-trace")

static void record_into(const char *output)
{
    ct_assert_status(ct_run(.argv = CT_LIST(PROGRAM),
                            .env = CT_LIST(ct_test_format("CACTUS_TRACE_OUTPUT=%s", output))),
                     0);
}

static void assert_perfetto_shows_them(const char *trace)
{
    const char *const *rows = ct_perfetto_query(
        trace, CT_LIST("select name, substr(key, instr(key, '.') + 1) as field, "
                       "coalesce(int_value, real_value, string_value) "
                       "from slice join args using (arg_set_id) "
                       "where field in ('bytes', 'offset', 'load', 'about', 'text', 'holder') "
                       "order by name, field",
                       "select name, depth from slice where dur > 0 order by ts"));

    ct_assert_text(rows[0], "cactus_trace.reading|bytes|4096\n"
                            "cactus_trace.reading|load|0.5\n"
                            "cactus_trace.reading|offset|-2\n"
                            "cactus_trace.remark|about|mutex\n"
                            "cactus_trace.remark|text|contended\n"
                            "mutex|holder|31\n");
    ct_assert_text(rows[1], "tick|0\nmutex|1\n");
}

Test(new_kind, shows_in_chrome_json_and_perfetto)
{
    record_into("trace.json,trace.pftrace");
    assert_perfetto_shows_them("trace.json");
    assert_perfetto_shows_them("trace.pftrace");
}

Test(new_kind, survives_ctrace_json_and_a_merge)
{
    record_into("trace.ctrace");
    ct_shell("'%s' convert trace.ctrace -o trace.json", COMMAND);
    ct_shell("'%s' merge trace.json -o merged.ctrace", COMMAND);
    ct_shell("'%s' convert merged.ctrace -o trace.pftrace", COMMAND);
    assert_perfetto_shows_them("trace.pftrace");
}

Test(new_kind, shows_in_stats_and_sql)
{
    record_into("trace.ctrace");
    ct_shell("'%s' check trace.ctrace 'instant:cactus_trace.reading count == 1' "
             "'instant:cactus_trace.remark count == 1' 'mutex count == 1'",
             COMMAND);
    ct_assert_text(ct_shell("'%s' sql --csv trace.ctrace 'select a.name, value from instant "
                            "join instant_arg a on instant_id = instant.rowid "
                            "union all select name, value from arg order by 1' | tr -d '\\r'",
                            COMMAND),
                   "name,value\nabout,mutex\nbytes,4096\nholder,31\nload,0.5\noffset,-2\n"
                   "text,contended\n");
}

Test(new_kind, shows_in_tracy)
{
    int port = fixture_reserve_port();
    struct ct_child *program =
        ct_spawn(.argv = CT_LIST(PROGRAM),
                 .env = CT_LIST(ct_test_format("CACTUS_TRACE_OUTPUT=tracy:%d", port),
                                "CACTUS_TRACE_TRACY_WAIT=60s"));
    const struct ct_server *server = ct_server_finish(ct_server_start(port, 76));

    ct_assert_status(ct_child_wait(program), 0);
    ct_assert_text(ct_server_find(server, CT_SEEN_MESSAGE, "cactus_trace.reading")->name,
                   "cactus_trace.reading: bytes=4096 offset=-2 load=0.5");
    ct_assert_text(ct_server_find(server, CT_SEEN_MESSAGE, "cactus_trace.remark")->name,
                   "cactus_trace.remark: about=mutex text=contended");
    ct_assert_text(ct_server_find(server, CT_SEEN_ZONE, "mutex")->text, "holder=31");
}

Test(new_kind, shows_in_lttng)
{
    const char *events =
        record(ct_test_format("LD_LIBRARY_PATH='%s' '%s'", ct_test_built("lib"), PROGRAM));

    ct_assert_contains(events,
                       "\"cactus_trace.reading\", arguments = \"bytes=4096 offset=-2 load=0.5\"");
    ct_assert_contains(events,
                       "\"cactus_trace.remark\", arguments = \"about=mutex text=contended\"");
    ct_assert_contains(events, "name = \"holder\", type = integer, integer = 31");
}

Test(new_kind, shows_in_ctf)
{
    record_into("ctf:trace");

    const char *events = ct_shell("'%s' trace", ct_test_require("babeltrace2"));

    ct_assert_contains(events, " cactus_trace:reading: ");
    ct_assert_contains(events, "bytes = 4096, offset = -2, load = 0.5 }");
    ct_assert_contains(events, "about = \"mutex\", text = \"contended\" }");
}

Test(new_kind, a_command_that_does_not_know_it_says_so_and_reads_the_rest)
{
    record_into("trace.ctrace");

    const struct ct_child *check =
        ct_run(.argv = CT_LIST(ct_test_built("bin/cactus-trace"), "check", "trace.ctrace",
                               "tick count == 1", "mutex count == 1"));

    ct_assert_status(check, 0);
    ct_assert_contains(check->err, "2 events of a newer release's kinds are left out");
}
