/* Deep nesting, and telling it from a loop that forgets its CACTUS_TRACE_END. */
#include "manual_drain.h"
#include "record/ring.h"

#define LARGE_RING (4 * CT_MIB)

/* NOLINTBEGIN(misc-no-recursion) */

static void (*at_bottom)(void);

static void by_hand(int depth)
{
    CACTUS_TRACE_BEGIN("by hand");
    if (depth > 1)
        by_hand(depth - 1);
    else if (at_bottom)
        at_bottom();
    CACTUS_TRACE_END();
}

static void with_phases(int depth)
{
    CACTUS_TRACE_BEGIN("first");
    CACTUS_TRACE_NEXT("second");
    if (depth > 1)
        with_phases(depth - 1);
    CACTUS_TRACE_END();
}

static void with_functions(int depth)
{
    cactus_trace_begin_dynamic(NULL, "function");
    if (depth > 1)
        with_functions(depth - 1);
    cactus_trace_end();
}

/* Every 500th is a scope. */
static void mixed(int depth)
{
    if (depth == 0) {
        if (at_bottom)
            at_bottom();
    } else if (depth % 500 == 0) {
        CACTUS_TRACE_SCOPE("scope");
        mixed(depth - 1);
    } else {
        CACTUS_TRACE_BEGIN("by hand");
        mixed(depth - 1);
        CACTUS_TRACE_END();
    }
}

/* NOLINTEND(misc-no-recursion) */

static void close_expecting_whole(size_t spans, uint64_t lost_spans)
{
    struct ct_drained drained = ct_manual_drain_close();

    cr_assert_eq(drained.cut_spans, 0);
    cr_assert_eq(drained.whole_spans, spans);
    cr_assert_eq(drained.lost.spans, lost_spans);
    cr_assert_eq(ct_test_count(drained.messages, "\n"), lost_spans ? 1 : 0, "%s", drained.messages);
}

Test(depth, every_way_to_nest_is_whole_up_to_the_limit)
{
    ct_manual_drain_open(LARGE_RING);
    by_hand(300);
    by_hand(CT_DEPTH_MAX);
    with_phases(CT_DEPTH_MAX);
    with_functions(CT_DEPTH_MAX);
    mixed(CT_DEPTH_MAX);
    close_expecting_whole(300 + 5 * CT_DEPTH_MAX, 0);
}

static void yield_and_resume(void)
{
    CACTUS_TRACE_FIBER_LEAVE();
    CACTUS_TRACE_FIBER_ENTER("fiber", 1);
}

Test(depth, a_fiber_nests_as_deep_as_a_thread)
{
    ct_manual_drain_open(LARGE_RING);
    at_bottom = yield_and_resume;
    CACTUS_TRACE_FIBER_ENTER("fiber", 1);
    by_hand(CT_DEPTH_MAX);
    CACTUS_TRACE_FIBER_LEAVE();
    close_expecting_whole(CT_DEPTH_MAX + 2 /* runs of the fiber */, 0);
}

Test(depth, spans_beyond_the_limit_are_counted_each_time)
{
    ct_manual_drain_open(LARGE_RING);
    for (int i = 0; i < 6; i++)
        by_hand(CT_DEPTH_MAX + 904);
    close_expecting_whole((size_t)6 * CT_DEPTH_MAX, UINT64_C(6) * 904);
}

static void unmute_and_nest(void)
{
    at_bottom = NULL;
    cr_assert_eq(cactus_trace_set_categories("all"), 0);
    by_hand(CT_DEPTH_MAX - 1);
}

Test(depth, muted_spans_in_a_gap_take_up_none_of_it)
{
    ct_manual_drain_open(LARGE_RING);
    CACTUS_TRACE_BEGIN("outer");
    for (int i = 0; i < 2; i++) {
        cr_assert_eq(cactus_trace_set_categories("-all"), 0);
        at_bottom = unmute_and_nest;
        (i ? mixed : by_hand)(3000);
    }
    CACTUS_TRACE_END();
    close_expecting_whole(1 + 2 * (CT_DEPTH_MAX - 1), 0);
}

static void make_room_and_nest(void)
{
    at_bottom = NULL;
    ct_manual_drain_read();
    by_hand(300);
}

Test(depth, lost_spans_in_a_gap_leave_the_others_whole)
{
    ct_manual_drain_open(2 * CT_RING_MIN);
    CACTUS_TRACE_BEGIN("outer");
    ct_fill_ring();
    at_bottom = make_room_and_nest;
    mixed(600);
    CACTUS_TRACE_END();
    close_expecting_whole(1 + 300, 600);
}

static void leak(int count)
{
    for (int i = 0; i < count; i++) {
        CACTUS_TRACE_BEGIN("leaky");
        CACTUS_TRACE_SCOPE("work");
    }
}

Test(leaks, below_the_limit_are_reported_when_the_trace_ends)
{
    ct_manual_drain_open(LARGE_RING);
    leak(1000);
    CACTUS_TRACE_SCOPE("open at the end");

    struct ct_drained drained = ct_manual_drain_close();

    cr_assert_eq(drained.whole_spans, 1000);
    cr_assert_eq(drained.cut_spans, 1001);
    ct_assert_text(drained.messages, "spans never ended, closed as cut: 1000\n");
}

Test(leaks, that_go_on_cost_a_bounded_number_of_spans)
{
    ct_manual_drain_open(LARGE_RING);
    leak(30000);

    struct ct_drained drained = ct_manual_drain_close();

    cr_assert_eq(drained.whole_spans + drained.cut_spans + drained.lost.spans, 60000);
    cr_assert_eq(drained.lost.spans, CT_DEPTH_MAX);
    ct_assert_contains(drained.messages, "spans never ended, closed as cut: 30000\n");
}

static void record_later_spans(void)
{
    for (int i = 0; i < CT_DEPTH_MAX + 100; i++) {
        CACTUS_TRACE_SCOPE("later");
        if (i % 100 == 0)
            ct_manual_drain_read();
    }
}

Test(leaks, that_stop_at_the_limit_do_not_hide_all_later_spans)
{
    ct_manual_drain_open(LARGE_RING);
    for (int i = 0; i < CT_DEPTH_MAX; i++)
        CACTUS_TRACE_BEGIN("leaky");
    record_later_spans();

    struct ct_drained drained = ct_manual_drain_close();

    cr_assert_eq(ct_window_count(drained.window, CT_BEGIN, "later"), 100);
    ct_assert_contains(drained.messages, "spans never ended, closed as cut: 4096\n");
}

Test(leaks, that_run_through_a_gap_do_not_either)
{
    ct_manual_drain_open(256 * CT_KIB);
    leak(CT_DEPTH_MAX);
    ct_fill_ring();
    leak(500);
    {
        CACTUS_TRACE_SCOPE("open in the gap");
        ct_manual_drain_read();
    }
    record_later_spans();

    struct ct_drained drained = ct_manual_drain_close();

    cr_assert_geq(ct_window_count(drained.window, CT_BEGIN, "later"), 100);
    ct_assert_contains(drained.messages, "spans never ended, closed as cut: 4596\n");
}

Test(leaks, in_a_muted_scope_do_not_swallow_the_end_of_the_scope_around_it)
{
    ct_manual_drain_open(LARGE_RING);
    {
        CACTUS_TRACE_SCOPE("outer");
        cr_assert_eq(cactus_trace_set_categories("-all"), 0);
        CACTUS_TRACE_SCOPE("muted");
        leak(100);
    }
    close_expecting_whole(1, 0);
}
