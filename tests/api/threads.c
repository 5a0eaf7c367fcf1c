/* Flows, async ranges and fibers: what ties threads together. */
#include <pthread.h>
#include <stdlib.h>

#include "trace.h"

#define HIGH_BIT (UINT64_C(1) << 63)

static void receive(void)
{
    CACTUS_TRACE_SCOPE("worker loop");
    CACTUS_TRACE_FLOW_END("got high", HIGH_BIT | 1);
    CACTUS_TRACE_FLOW_STEP("got low", 1);
    CACTUS_TRACE_FLOW_END("done low", 1);
    CACTUS_TRACE_FLOW_BEGIN("send again", 1);
    CACTUS_TRACE_FLOW_END("never sent", 99);
}

Test(flows, each_has_arrows_of_its_own)
{
    ct_trace_begin();
    CACTUS_TRACE_FLOW_BEGIN("send low", 1);
    CACTUS_TRACE_FLOW_BEGIN("send high", HIGH_BIT | 1);
    CACTUS_TRACE_FLOW_BEGIN("never received", 0);
    ct_on_thread("worker", receive);
    CACTUS_TRACE_FLOW_END("got again", 1);
    ct_trace_end();

    const char *const *rows = ct_perfetto_query(
        "trace.json", CT_LIST("select a.name, b.name from flow join slice a on a.id = slice_out "
                              "join slice b on b.id = slice_in order by b.ts",
                              "select count(*) from slice where name like 'never%'"));

    ct_assert_text(
        rows[0], "send high|got high\nsend low|got low\ngot low|done low\nsend again|got again\n");
    ct_assert_text(rows[1], "2\n");
}

#define IDS 10000

static void *draw_ids(void *ids)
{
    for (size_t i = 0; i < IDS; i++)
        ((uint64_t *)ids)[i] = i % 2 ? cactus_trace_flow_id() : (cactus_trace_flow_id)();
    return NULL;
}

static int by_value(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

Test(flows, fresh_ids_are_distinct_and_never_zero)
{
    static uint64_t ids[4 * IDS];
    pthread_t threads[4];

    for (size_t i = 0; i < 4; i++)
        cr_assert_eq(pthread_create(&threads[i], NULL, draw_ids, ids + i * IDS), 0);
    for (size_t i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    qsort(ids, sizeof ids / sizeof *ids, sizeof *ids, by_value);
    for (size_t i = 0; i < sizeof ids / sizeof *ids; i++)
        cr_assert_gt(ids[i], i ? ids[i - 1] : 0);
}

Test(ranges, ten_thousand_with_eight_open_take_eight_lanes)
{
    struct ct_prng random = {.state = 5};
    uint64_t open[8];

    ct_trace_begin();
    for (uint64_t id = 0; id < 10008; id++) {
        uint64_t slot = id < 8 ? id : id >= 10000 ? id - 10000 : ct_prng_below(&random, 8);

        if (id >= 8)
            CACTUS_TRACE_ASYNC_END("transfer", open[slot]);
        if (id < 10000)
            CACTUS_TRACE_ASYNC_BEGIN("transfer", open[slot] = id);
    }
    ct_trace_end();
    ct_assert_text(
        ct_perfetto_query("trace.json",
                          CT_LIST("select count(*), count(distinct track_id) from slice"))[0],
        "10000|8\n");
    cr_assert_eq(ct_test_count(ct_trace_messages(), "\n"), 1, "%s", ct_trace_messages());
}

static void finish_first(void)
{
    CACTUS_TRACE_INSTANT("before the end");
    CACTUS_TRACE_ASYNC_END("by another name", 1);
    CACTUS_TRACE_INSTANT("after the end");
}

Test(ranges, end_out_of_order_and_on_another_thread)
{
    ct_trace_begin();
    CACTUS_TRACE_ASYNC_BEGIN("first", 1);
    CACTUS_TRACE_ASYNC_BEGIN("same id", 2);
    CACTUS_TRACE_ASYNC_BEGIN("left open", 2);
    ct_on_thread("worker", finish_first);
    CACTUS_TRACE_ASYNC_END("same id", 2);
    CACTUS_TRACE_ASYNC_END("never begun", 3);

    json_t *trace = ct_trace_end();
    json_t *begins = ct_trace_select(trace, "b", NULL);
    int64_t end = ct_trace_ns(ct_trace_only(ct_trace_select(trace, "e", NULL), "first"), "ts");

    cr_assert_geq(end, ct_trace_ns(ct_trace_only(trace, "before the end"), "ts"));
    cr_assert_leq(end, ct_trace_ns(ct_trace_only(trace, "after the end"), "ts"));
    cr_assert_not(ct_trace_arg(ct_trace_only(begins, "same id"), "cut"));
    cr_assert(ct_trace_arg(ct_trace_only(begins, "left open"), "cut"));
    ct_assert_contains(ct_trace_messages(), "async ranges never ended, closed as cut: 1\n");
    ct_assert_contains(ct_trace_messages(), "async ends with no begin, left out: 1\n");
}

Test(ranges, the_table_of_open_ones_is_bounded)
{
    ct_trace_begin();
    for (uint64_t id = 0; id < 10000; id++)
        CACTUS_TRACE_ASYNC_BEGIN("leak", id);
    cr_assert_eq(cactus_trace_flush(), 0);
    cr_assert_eq(ct_test_count(ct_test_read("trace.json", NULL), "\"ph\":\"e\""), 10000 - 4096);
    cr_assert_eq(json_array_size(ct_trace_select(ct_trace_end(), "e", "leak")), 10000);
    ct_assert_contains(ct_trace_messages(), "closed as cut: 10000\n");
}

static void resume_job(void)
{
    CACTUS_TRACE_FIBER_ENTER("fiber", 7);
    CACTUS_TRACE_INSTANT("moved");
    CACTUS_TRACE_FIBER_ENTER("other", 8);
    CACTUS_TRACE_INSTANT("switched");
    CACTUS_TRACE_FIBER_LEAVE();
}

Test(fibers, a_span_is_one_across_yields_and_threads)
{
    ct_trace_begin();
    CACTUS_TRACE_BEGIN("scheduler");
    CACTUS_TRACE_FIBER_ENTER("fiber", 7);
    CACTUS_TRACE_BEGIN("job");
    CACTUS_TRACE_FIBER_LEAVE();
    CACTUS_TRACE_FIBER_LEAVE();
    ct_on_thread("worker", resume_job);
    CACTUS_TRACE_FIBER_ENTER("fiber", 7);
    CACTUS_TRACE_END();
    CACTUS_TRACE_FIBER_LEAVE();
    CACTUS_TRACE_END();

    json_t *trace = ct_trace_end();

    ct_assert_text(ct_trace_outline(trace, "main"), "scheduler(fiber fiber)");
    ct_assert_text(ct_trace_outline(trace, "worker"), "fiber other");
    ct_assert_text(ct_trace_outline(trace, "fiber 1"), "job(moved)");
    ct_assert_text(ct_trace_outline(trace, "other 1"), "switched");
    ct_assert_contains(ct_trace_messages(), "fibers left twice or never entered: 1\n");
}

Test(fibers, short_lived_ones_share_lanes)
{
    ct_trace_begin();
    for (uint64_t id = 0; id <= 5000; id++) {
        CACTUS_TRACE_FIBER_ENTER("task", id);
        CACTUS_TRACE_BEGIN("work");
        if (id) {
            CACTUS_TRACE_FIBER_ENTER("task", id - 1);
            CACTUS_TRACE_END();
        }
        CACTUS_TRACE_FIBER_LEAVE();
    }

    json_t *trace = ct_trace_end();

    cr_assert_eq(json_array_size(ct_trace_select(trace, "X", "work")), 5001);
    cr_assert_eq(json_array_size(ct_trace_select(trace, "M", "thread_name")), 3);
}
