/* A message with several subscribers, in each command and each format. */
#include "stream/flow_matcher.h"
#include "support/command/traces.h"
#include "support/scripted/command_output.h"
#include "support/scripted/sample_traces.h"

static void set_up(void)
{
    ct_script_subscribers("t.ctrace");
}

TestSuite(branches, .init = set_up);

static const char *check(int status, const char *rule)
{
    const struct ct_child *child = ct_command("check", "t.ctrace", rule);

    ct_assert_status(child, status);
    return ct_test_format("%s%s", child->out, child->err);
}

Test(branches, a_rule_on_a_flow_covers_its_slowest_subscriber)
{
    ct_assert_contains(
        check(1, "flow:imu max < 20ms"),
        "the longest flow, 65.00 ms, began at 0.500000 s: imu->logger took 65.00 ms");
    check(0, "flow:imu count == 200");
    check(0, "flow:imu min == 5ms");
    check(0, "flow:imu unfinished == 0");
}

Test(branches, a_rule_can_name_any_two_markers)
{
    check(0, "flow:imu->filter max == 2ms");
    check(0, "flow:filter->fused max == 3ms");
    check(0, "flow:imu->fused max == 5ms");
    check(0, "flow:imu -> logger max == 65ms");
    check(0, "flow:fused->logger min == 10ms");
    check(0, "flow:imu->logger count == 100");
    check(1, "flow:imu->logger p50 < 10ms");
    ct_assert_contains(check(2, "flow:imu->loger max < 1s"), "did you mean 'flow:imu->logger'?");
    check(2, "flow:logger->imu max < 1s");
    check(2, "flow:logger count == 0");
    ct_assert_contains(check(2, "flow:imu->logger unfinished == 0"), "of a whole flow");
}

Test(branches, ends_with_no_begin_are_a_figure)
{
    for (const char *const *rule =
             CT_LIST("unmatched == ", "flow:imu unmatched == ", "flow:logger unmatched == ",
                     "flow:imu->logger unmatched == ");
         *rule; rule++) {
        check(0, ct_test_format("%s0", *rule));

        /* The flows 50 and 51 began before that time, and reach their loggers after it. */
        ct_assert_status(
            ct_command("check", "t.ctrace", "--from=518ms", ct_test_format("%s2", *rule)), 0);
    }
}

Test(branches, stats_has_each_hop_and_each_path_from_the_begin)
{
    const json_t *stats = ct_json_output("stats", "t.ctrace");
    const char *names = "";

    for (size_t i = 0; i < json_array_size(json_object_get(stats, "paths")); i++) {
        const json_t *path = json_array_get(json_object_get(stats, "paths"), i);

        names = ct_test_format("%s%s%s ", names, ct_test_json_text(path, "name"),
                               json_is_true(json_object_get(path, "hop")) ? "*" : "");
    }
    ct_assert_text(names, "imu->filter* imu->fused filter->fused* imu->logger* ");
    cr_assert_eq(json_array_size(json_object_get(stats, "flows")), 1);
    ct_assert_figure(ct_row(stats, "paths", "imu->logger"), "max_at_ns", CT_ORIGIN + 500 * CT_MS);
    ct_assert_figure(ct_row(stats, "worst_flows", "imu"), "duration_ns", 65 * CT_MS);
    ct_assert_contains(
        ct_command_output("stats", "t.ctrace"),
        "  the flow imu took 65.00 ms at 0.500000 s on sensor, 13.0 times its median\n"
        "    imu->logger took 65.00 ms (usually 15.00 ms): 62.00 ms waiting for slow log, "
        "3.000 ms working in write\n");
}

Test(branches, diff_compares_paths)
{
    ct_command_output("convert", "t.ctrace", "--to=400ms", "-o", "early.ctrace");
    ct_assert_figure(
        ct_row(ct_json_output("diff", "early.ctrace", "t.ctrace"), "paths", "imu->logger"),
        "b_max_ns", 65 * CT_MS);
    ct_assert_status(
        ct_command("diff", "early.ctrace", "t.ctrace", "--limit=flow:imu->filter max +1%"), 0);
    ct_assert_command(1, "fused->logger went from 10.00 ms to 60.00 ms", "diff", "early.ctrace",
                      "t.ctrace", "--limit=flow:fused->logger max +100%");
}

Test(branches, sql_has_them_too)
{
    ct_assert_text(ct_query("t.ctrace", "select count(*), min(dur), max(dur) from flow"),
                   "100,15000000,65000000\n");
    ct_assert_text(
        ct_query("t.ctrace",
                 "select source, target, path.dur, hop, tid from path join flow on id = flow_id "
                 "where task_id = 50 order by path.rowid"),
        "imu,filter,2000000,1,102\nimu,fused,5000000,0,102\nfilter,fused,3000000,1,102\nimu,logger,"
        "65000000,1,104\n");
}

Test(branches, perfetto_draws_each_in_both_formats_and_json_reads_back)
{
    for (const char *const *name = CT_LIST("t.json", "t.pftrace"); *name; name++) {
        ct_command_output("convert", "t.ctrace", "-o", *name);

        const char *const *rows =
            ct_perfetto_query(*name, CT_LIST("select a.name, b.name, count(*), max(b.ts - a.ts) "
                                             "from flow join slice a on a.id = slice_out "
                                             "join slice b on b.id = slice_in group by 1, 2",
                                             "select count(*) from slice"));

        ct_assert_text(
            rows[0], "filter|fused|100|3000000\nimu|filter|100|2000000\nimu|logger|100|65000000\n");
        ct_assert_text(rows[1], "600\n");
    }
    ct_assert_status(ct_command("check", "t.json", "flow:imu count == 200", "flow:imu max == 65ms"),
                     0);
}

Test(branches, another_tools_flows_branch_within_their_own_name)
{
    ct_write_json("in.json",
                  "[{'ph':'s','name':'a','id':5,'ts':0},{'ph':'f','name':'a','id':5,'ts':1},"
                  "{'ph':'s','name':'b','id':5,'ts':2},{'ph':'f','name':'a','id':5,'ts':7},"
                  "{'ph':'f','name':'b','id':5,'ts':4},{'ph':'f','name':'c','id':5,'ts':9}]");
    ct_assert_status(
        ct_command("check", "in.json", "flow:a max == 7us", "flow:b max == 2us", "unmatched == 1"),
        0);
}

Test(branches, an_end_that_comes_after_too_many_other_flows_makes_a_gap)
{
    ct_script_open("many.ctrace");

    const uint32_t thread = ct_script_thread(100, "main");

    for (int64_t id = 0; id <= CT_ENDED_FLOWS_MAX; id++) {
        ct_script_mark(CT_FLOW_BEGIN, thread, 2 * (uint64_t)id, "job", id);
        ct_script_mark(CT_FLOW_END, thread, 2 * (uint64_t)id + 1, "done", id);
    }
    ct_script_mark(CT_FLOW_END, thread, CT_MS, "done", 0);
    ct_script_mark(CT_FLOW_END, thread, CT_MS + 2, "done", 1);
    ct_script_close(CT_SECOND);
    ct_assert_status(ct_command("check", "many.ctrace", "flow:job max == 1ms"), 1);
    ct_assert_status(ct_command("check", "many.ctrace", "flow:job max == 1ms",
                                "flow:job unmatched == 1", "gaps == 1"),
                     0);
    ct_assert_text(ct_query("many.ctrace", "select cause, events from gap"), "branch_limit,1\n");
}
