/* The analysis says so when one of its own tables is full. */
#include "analysis/series_map.h"
#include "stream/flow_matcher.h"
#include "support/scripted/script.h"
#include "tools/gaps/fixture.h"

#define FLOWS 300000

static void save_flows(bool have_ends)
{
    ct_script_open("t.ctrace");

    const uint32_t thread = ct_script_thread(100, "main");

    for (int64_t id = 0; id < FLOWS; id++)
        ct_script_mark(CT_FLOW_BEGIN, thread, (uint64_t)id, "job", id);
    for (int64_t id = 0; id < FLOWS && have_ends; id++)
        ct_script_mark(CT_FLOW_END, thread, (uint64_t)(FLOWS + id), "job", id);
    ct_script_close(CT_MS);
}

Test(limits, flows_that_found_no_room_are_not_called_unfinished)
{
    save_flows(true);

    const json_t *job = ct_row(ct_json_output("stats", "t.ctrace"), "flows", "job");

    ct_assert_figure(job, "unfinished", 0);
    ct_assert_figure(job, "cut", FLOWS - CT_FLOWS_MAX);
    assert_incomplete("t.ctrace", "flow:job max < 1ms", "flow_limit");
    ct_assert_command(0, "lacks the arrows of 37856 flows", "convert", "t.ctrace", "-o",
                      "t.pftrace");
}

Test(limits, flows_that_never_end_are_unfinished_however_many)
{
    save_flows(false);

    const json_t *stats = ct_json_output("stats", "t.ctrace");

    ct_assert_figure(ct_row(stats, "flows", "job"), "unfinished", FLOWS);
    ct_assert_figure(stats, "gap_count", 0);
}

Test(limits, a_full_table_of_names_is_named)
{
    ct_script_open("t.ctrace");

    const uint32_t thread = ct_script_thread(100, "main");

    for (uint64_t i = 0; i <= CT_NAMES_MAX; i++)
        ct_script_mark(CT_COUNTER, thread, i, ct_test_format("c%d", (int)i), 1);
    ct_script_close(CT_MS);
    ct_assert_command(0, "counters have too many names", "stats", "t.ctrace");
    ct_assert_contains(ct_command_output("stats", "t.ctrace", "--json"),
                       "\"full_tables\": [\"counters\"]");
}
