/* Tests of `cactus-trace sql`, of the SQLite output, and of the queries in docs/queries.md. */
#include "support/scripted/command_output.h"
#include "support/scripted/sample_traces.h"
#include "support/streams/generate.h"

/* The rows, without their headings. */
static const char *rows(const char *file, const char *query)
{
    return strchr(ct_command_output("sql", file, "--csv", query), '\n') + 1;
}

Test(sql, spans_form_a_tree_in_nanoseconds)
{
    ct_script_robot("t.ctrace", true);
    ct_assert_text(rows("t.ctrace",
                        "select id, parent_id, name, ts, dur, pid, tid, self_dur, depth, "
                        "cut, budget from span order by id limit 3"),
                   "1,,tick,10000000000100001,140000,100,101,10000,0,0,500000\n"
                   "2,1,sense,10000000000105001,30000,100,101,30000,1,0,\n"
                   "3,1,solve,10000000000135001,80000,100,101,80000,1,0,\n");
    ct_assert_text(rows("t.ctrace", "select count(*), sum(cut) from span"), "8400,0\n");
}

Test(sql, every_kind_of_event_has_a_table_whichever_the_format)
{
    static const char *const answers[][2] = {
        {"select pid, name from process", "100,robot\n"},
        {"select name, kind from thread order by tid",
         "control,thread\nplanner,thread\ncontrol (off CPU),off_cpu\n"},
        {"select value from arg, span on id = span_id order by dur desc limit 1", "1230\n"},
        {"select count(*), max(value), typeof(value) from counter where name = 'queue'",
         "2000,6,integer\n"},
        {"select name, span_id from instant", "armed,\n"},
        {"select name, count(*) from frame", "control,2000\n"},
        {"select name, count(*), max(dur), max(task_id) from flow", "plan,200,60000,1990\n"},
        {"select role, m.name, s.name from flow_marker m, span s on s.id = span_id where "
         "flow_id = 1 order by m.ts",
         "begin,plan,tick\nend,planned,replan\n"},
        {"select level, message from log", "warn,fell behind\n"},
        {"select dur, preempted from overrun, span on id = span_id order by dur",
         "560000,0\n1400000,1260000\n"},
        {"select dur, tid from off_cpu where state = 'preempted'", "1260000,101\n"},
    };

    ct_script_robot("t.ctrace", true);
    ct_command_output("convert", "t.ctrace", "-o", "t.json");
    ct_command_output("convert", "t.ctrace", "-o", "own.sqlite");
    ct_command_output("convert", "t.json", "-o", "json.sqlite");
    for (size_t i = 0; i < sizeof answers / sizeof *answers; i++) {
        ct_assert_text(rows("own.sqlite", answers[i][0]), answers[i][1]);
        ct_assert_text(rows("json.sqlite", answers[i][0]), answers[i][1]);
    }
}

Test(sql, no_event_of_a_random_stream_is_lost)
{
    static const struct {
        enum ct_kind kind;
        const char *rows;
    } tables[] = {
        {CT_END, "(select ts from span union all select ts from off_cpu)"},
        {CT_ARG, "arg"},
        {CT_COUNTER, "counter"},
        {CT_INSTANT, "instant"},
        {CT_FRAME, "frame"},
        {CT_FLOW_BEGIN, "flow"},
        {CT_FLOW_BEGIN, "flow_marker where role = 'begin'"},
        {CT_FLOW_STEP, "flow_marker where role = 'step'"},
        {CT_FLOW_END, "flow_marker where role = 'end'"},
        {CT_LOG, "log"},
        {CT_DROPPED, "dropped"},
        {CT_OVERRUN, "overrun"},
        {CT_SNAPSHOT, "snapshot"},
    };
    const struct ct_recorded_window *window = ct_generate_stream(5, 20000);

    ct_window_save(window, "t.ctrace", 500, &(size_t){0});
    ct_command_output("convert", "t.ctrace", "-o", "t.sqlite");
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++) {
        size_t count = ct_window_count(window, tables[i].kind, NULL);

        cr_assert_gt(count, 0, "the stream has nothing for %s", tables[i].rows);
        ct_assert_text(rows("t.sqlite", ct_test_format("select count(*) from %s", tables[i].rows)),
                       ct_test_format("%zu\n", count));
    }

    const struct ct_child *warned = ct_command("sql", "t.ctrace", "select 1");

    ct_assert_status(warned, 0);
    ct_assert_contains(warned->err, "were dropped");
}

Test(sql, the_sqlite3_shell_reads_a_converted_trace)
{
    const char *sqlite3 = ct_test_require("sqlite3");
    size_t files;

    ct_script_awkward("t.ctrace");
    ct_command_output("convert", "t.ctrace", "-o", "t.sqlite");
    ct_test_glob("*sqlite?*", &files);
    cr_assert_eq(files, 0, "no journal is left");
    ct_assert_text(ct_shell("%s t.sqlite 'pragma integrity_check' 'select count(*) from span' "
                            "\"select distinct name from span where name like '%%DROP%%'\"",
                            sqlite3),
                   "ok\n27\n'); DROP TABLE span; --\n");
    ct_assert_failure(ct_command("sql", "t.sqlite", "delete from span"), 1, "readonly database");
    ct_assert_failure(ct_command("sql", "t.sqlite", "select 1", "--from", "1s"), 2, "select by ts");
}

Test(sql, percentiles_are_exact_and_by_nearest_rank)
{
    CT_TICKS("t.ctrace", 40, 10, 30, 20);
    ct_assert_text(rows("t.ctrace",
                        "select percentile(dur, 0), percentile(dur, 25), percentile(dur, "
                        "25.1), median(dur), percentile(dur, 100), percentile(dur / 4.0, "
                        "75), round(stddev(dur), 3), percentile(ts, 100), "
                        "percentile(null, 5) from span"),
                   "10,10,20,20,40,7.5,11.18,10000000003000001,\n");
    for (const char *const *call = CT_LIST("percentile(dur, 101)", "percentile(dur, null)",
                                           "percentile(dur, dur)", "median(name)", "stddev(name)");
         *call; call++) {
        const struct ct_child *run =
            ct_command("sql", "t.ctrace", ct_test_format("select %s from span", *call));

        ct_assert_status(run, 1);
        ct_assert_contains(run->err, **call == 'p' ? "percentile(X, P) takes one P, from 0 to 100"
                                                   : "median() and stddev() take numbers");
        ct_assert_text(run->out, "");
    }
}

Test(sql, prints_text_csv_and_json)
{
    const char *query = "select 'a,b' as t, -2 as n, null as n, 0.5 as r union all "
                        "select '=1' || char(27), 1000, 1e999, null";

    CT_TICKS("t.ctrace", 1);
    ct_assert_text(ct_command_output("sql", "t.ctrace", query), "t          n       n:2    r\n"
                                                                "a,b       -2            0.5\n"
                                                                "=1\\x1b  1000  Infinity\n");
    ct_assert_text(ct_command_output("sql", "t.ctrace", query, "--csv"),
                   "t,n,n:2,r\n\"a,b\",-2,,0.5\n'=1\\x1b,1000,Infinity,\n");
    ct_assert_text(ct_test_keep(json_dumps(ct_json_output("sql", "t.ctrace", query), JSON_COMPACT)),
                   "[{\"t\":\"a,b\",\"n\":-2,\"n:2\":null,\"r\":0.5},"
                   "{\"t\":\"=1\\u001B\",\"n\":1000,\"n:2\":\"Infinity\",\"r\":null}]");
    ct_assert_text(ct_command_output("sql", "t.ctrace", "select ts from log", "--json"), "[]\n");
    ct_assert_text(ct_command_output("sql", "t.ctrace", "select ts from log", "--csv"), "ts\n");
}

Test(sql, from_and_to_cut_the_trace)
{
    CT_TICKS("t.ctrace", 500, 500, 500, 500);
    ct_assert_text(ct_command_output("sql", "t.ctrace", "select dur, cut from span", "--csv",
                                     "--from=1000100ns", "--to=3ms"),
                   "dur,cut\n400,1\n500,0\n");
}

Test(sql, a_bad_query_is_reported_before_the_trace_is_read)
{
    ct_assert_failure(ct_command("sql", "none.ctrace", "select * from slice"), 1,
                      "no such table: slice; the query .schema lists");
    ct_assert_failure(ct_command("sql", "none.ctrace", "select 1"), 1, "none.ctrace: No such file");
}

Test(sql, without_a_query_statements_come_from_stdin)
{
    CT_TICKS("t.ctrace", 7, 9);

    struct ct_child *prompt =
        ct_spawn(.argv = CT_LIST(ct_test_built("bin/cactus-trace"), "sql", "t.ctrace"));

    ct_child_send(prompt,
                  "create view v as\nselect max(dur) * 111 m from span;\nselect m\nfrom v;\n");
    ct_child_wait_line(prompt, "999");
    ct_child_send(prompt, "selec;\n-- note\n.schema\nselect 'no semicolon'");
    ct_assert_status(ct_child_wait(prompt), 1);
    ct_assert_contains(prompt->err, "syntax error");
    ct_assert_contains(prompt->out, "id, parent_id, name, ts, dur, pid, tid");
    ct_assert_contains(prompt->out, "\nno semicolon\n");
}

/* Runs each SQL block of docs/queries.md on a trace in which every query should find something. */
Test(sql, every_query_of_the_manual_gives_rows)
{
    const char *page = ct_test_read(ct_test_source("docs/queries.md"), NULL);
    size_t count = 0;

    ct_script_robot("t.ctrace", true);
    ct_command_output("convert", "t.ctrace", "-o", "t.sqlite");
    for (const char *at = page; (at = strstr(at, "```sql\n")); count++) {
        at += strlen("```sql\n");

        const char *query = ct_test_format("%.*s", (int)(strstr(at, "```") - at), at);
        const json_t *answer = ct_json_output("sql", "t.sqlite", query);
        const char *key;
        json_t *value;

        cr_assert_gt(json_array_size(answer), 0, "no rows from %s", query);
        json_object_foreach(json_array_get(answer, 0), key, value)
            cr_assert(!json_is_null(value), "%s is null in %s", key, query);
    }
    cr_assert_geq(count, 10);
}

Test(sql, the_manual_lists_every_table_and_column)
{
    const char *page = ct_test_read(ct_test_source("docs/queries.md"), NULL);
    const json_t *table;
    size_t index;

    CT_TICKS("t.ctrace", 1);

    const json_t *schema = ct_json_output("sql", "t.ctrace", ".schema");

    cr_assert_gt(json_array_size(schema), 10);
    json_array_foreach(schema, index, table) ct_assert_contains(
        page, ct_test_format("| `%s` | `%s` |", ct_test_json_text(table, "table"),
                             ct_test_json_text(table, "columns")));
}
