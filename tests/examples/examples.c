/* The demo and the examples give the traces that their comments describe. */
#include "support/test.h"

Test(examples, the_demo_toggles_a_controller_whose_arrows_cross_threads)
{
    ct_shell("mkdir examples && ln -s '%s' examples/", ct_test_built("examples/controller"));

    struct ct_child *demo = ct_run(.argv = CT_LIST(ct_test_source("examples/demo.sh"), "."));
    const char *trace = ct_test_glob("demo/controller-*.json", NULL)[0];

    ct_assert_status(demo, 0);
    ct_assert_contains(demo->out, "The trace is ");
    cr_assert(trace, "the demo left no trace");
    ct_test_json_file(trace);

    const char *const *rows = ct_perfetto_query(
        trace, CT_LIST("select distinct s.name from slice s join slice p on s.parent_id = p.id "
                       "where p.name = 'tick' and s.dur > 0 order by 1",
                       "select distinct a.name, b.name, a.track_id != b.track_id from flow join "
                       "slice a on a.id = slice_out "
                       "join slice b on b.id = slice_in order by 1"));

    ct_assert_text(rows[0], "act\nplan\nsense\n");
    ct_assert_text(rows[1], "planned|use plan|1\nplanning|planned|0\nrequest plan|planning|1\n");
}

Test(examples, each_download_is_one_span_on_a_fibers_track)
{
    if (CT_THREAD_SANITIZER)
        cr_skip_test("the thread sanitizer cannot follow swapcontext");
    ct_assert_status(ct_run(.argv = CT_LIST(ct_test_built("examples/fibers")),
                            .env = CT_LIST("CACTUS_TRACE_OUTPUT=trace.json")),
                     0);

    const char *const *rows = ct_perfetto_query(
        "trace.json", CT_LIST("select substr(thread.name, 1, 6), s.name, depth, count(*) from "
                              "slice s join thread_track t on track_id = t.id "
                              "join thread using (utid) group by 1, 2, 3"));

    ct_assert_text(rows[0],
                   "downlo|download|0|6\ndownlo|read chunk|1|24\nworker|downloader|0|30\n");
}
