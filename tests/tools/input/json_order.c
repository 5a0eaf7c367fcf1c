/* Which events of another tool's JSON belong together, whatever their order in the file. */
#include "support/command/traces.h"

#define EDGE(phase, name, ts) "{'ph':'" phase "','name':'" name "','ts':" #ts ",'pid':1,'tid':1}"

/* Lists the file that has these events in this order. */
static const char *list_in_order(const char *const *events, const size_t *order, size_t count)
{
    const char *json = "[";

    for (size_t i = 0; i < count; i++)
        json = ct_test_format("%s%s,", json, events[order[i]]);
    ct_write_json("in.json", ct_test_format("%s]", json));
    return ct_list_file_events("in.json");
}

/* In the given order, and in many shuffles. */
static void assert_in_any_order(const char *const *events, const char *expected)
{
    struct ct_prng random = {1};
    size_t order[8], count = 0;

    for (; events[count]; count++)
        order[count] = count;
    for (int round = 0; round < 100; round++) {
        ct_assert_text(list_in_order(events, order, count), expected);

        const size_t a = ct_prng_below(&random, count), b = ct_prng_below(&random, count);
        const size_t moved = order[a];

        order[a] = order[b];
        order[b] = moved;
    }
}

Test(json_order, a_named_end_closes_only_a_span_of_that_name)
{
    assert_in_any_order(CT_LIST(EDGE("B", "main", 0), EDGE("B", "work", 10), EDGE("E", "stray", 20),
                                EDGE("E", "work", 500), EDGE("E", "main", 1000)),
                        "0 1/1 begin main\n10000 1/1 begin work\n500000 1/1 end work\n"
                        "1000000 1/1 end main\n");
    ct_assert_command(1, "for want of a begin: 1", "check", "in.json", "work max < 100us");
}

Test(json_order, spans_that_begin_together_nest_by_their_ends)
{
    assert_in_any_order(CT_LIST(EDGE("B", "child", 0), EDGE("E", "child", 5),
                                EDGE("B", "parent", 0), EDGE("E", "parent", 100)),
                        "0 1/1 begin parent\n0 1/1 begin child\n5000 1/1 end child\n"
                        "100000 1/1 end parent\n");
}

Test(json_order, spans_that_touch_stay_side_by_side)
{
    assert_in_any_order(
        CT_LIST(EDGE("B", "a", 0), EDGE("E", "a", 5), EDGE("B", "b", 5), EDGE("E", "b", 9)),
        "0 1/1 begin a\n5000 1/1 end a\n5000 1/1 begin b\n9000 1/1 end b\n");
}

Test(json_order, a_flow_may_end_at_the_time_that_it_begins)
{
    const char *const *events =
        CT_LIST("{'ph':'f','name':'launch','id':1,'ts':10,'pid':2,'tid':7}",
                "{'ph':'t','name':'launch','id':1,'ts':10,'pid':3,'tid':3}",
                "{'ph':'s','name':'launch','id':1,'ts':10,'pid':5,'tid':5}");

    for (size_t first = 0; first < 3; first++) {
        list_in_order(events, (const size_t[]){first, (first + 1) % 3, (first + 2) % 3}, 3);
        ct_assert_status(ct_run_command("check", "in.json", "flow:launch count == 1",
                                        "flow:launch unfinished == 0"),
                         0);
    }
}

Test(json_order, a_range_may_end_at_the_time_that_it_begins)
{
    assert_in_any_order(CT_LIST("{'ph':'e','name':'r','id':1,'ts':3,'pid':1}",
                                "{'ph':'b','name':'r','id':1,'ts':3,'pid':1}"),
                        "3000 1/4194304 begin r #1\n3000 1/4194304 end r\n");
}

/* The first end may close either span: they take 5 us and 4 us, or 9 us and none. */
Test(json_order, a_real_ambiguity_is_reported)
{
    ct_write_json("in.json", "[" EDGE("B", "a", 0) "," EDGE("B", "a", 5) "," EDGE(
                                 "E", "a", 5) "," EDGE("E", "a", 9) "]");
    ct_assert_command(0, "ends that are ambiguous", "stats", "in.json");
}
