/* Flows between the processes of a merge. */
#include "stream/flow_matcher.h"
#include "stream/site.h"
#include "support/command/traces.h"

/* Saves the processes a, b and c. In "a< b= a>", a begins the flow 1, b steps it, and a ends it. */
static void save_flows(const char *script)
{
    static const enum ct_kind kinds[] = {CT_FLOW_BEGIN, CT_FLOW_STEP, CT_FLOW_END}; /* < = > */
    struct ct_test_trace *traces[3];

    ct_shell("rm -f a b c");
    for (int i = 0; i < 3; i++)
        traces[i] = ct_test_trace_new(0, (struct ct_process){.key = 1 + (uint64_t)i, .pid = 1 + i});
    for (size_t at = 0; at < strlen(script); at += 3)
        ct_test_trace_put(traces[script[at] - 'a'], 0, kinds[script[at + 1] - '<'], 1000 * (at + 1),
                          ct_test_format("%c%zu", script[at], at / 3), 1);
    for (int i = 0; i < 3; i++)
        ct_test_trace_finish(traces[i], 100000, ct_test_format("%c", 'a' + i));
}

/* The arrows that a sink would draw. */
static const char *arrows(const char *name)
{
    const struct ct_recorded_window *window = ct_window_of_file(name, NULL);
    uint64_t processes[16] = {0};
    struct ct_flow_matcher flows = {.ended_limit = 10};
    const char *text = "";

    for (const struct ct_event *event = window->events; event < window->events + window->count;
         event++) {
        if (event->kind == CT_TRACK)
            processes[event->track] = ((const struct ct_track *)event->value.payload)->process.key;
        if (!ct_event_is(event, CT_FLOW_MARKER))
            continue;

        const struct ct_flow_hop hop =
            ct_flow_matcher_match(&flows, event, processes[event->track], event->site);

        if (hop.flow && event->kind != CT_FLOW_BEGIN)
            text = ct_test_format("%s%s-%s ", text, ct_site((uint32_t)hop.from.place)->name,
                                  ct_site(event->site)->name);
    }
    ct_flow_matcher_free(&flows);
    return text;
}

Test(flows, match_in_their_own_process_first)
{
    static const char *const cases[][2] = {
        {"a< b= c>", "a0-b1 b1-c2 "},
        {"b< a> b< a>", "b0-a1 b2-a3 "},
        {"a< b< b> a>", "b1-b2 a0-a3 "},
        {"a< b> b< a>", "a0-b1 b2-a3 "},
        /* With branches. */
        {"a< b> a>", "a0-b1 a0-a2 "},
        {"a< c= b> b> a>", "a0-c1 c1-b2 c1-b3 c1-a4 "},
        {"a< b= b> c= c>", "a0-b1 b1-b2 a0-c3 c3-c4 "},
        {"a< b> a< a> a>", "a0-b1 a2-a3 a2-a4 "},
        {"a< b< a> a> b> b>", "a0-a2 a0-a3 b1-b4 b1-b5 "},
        {"a< b> c< a> c>", "a0-b1 c2-a3 c2-c4 "},
    };

    for (size_t i = 0; i < CT_COUNT(cases); i++) {
        save_flows(cases[i][0]);
        ct_assert_status(ct_run_command("merge", "c", "b", "a", "-fo", "all.ctrace"), 0);
        ct_assert_text(arrows("all.ctrace"), cases[i][1]);
        ct_assert_status(ct_run_command("merge", "a", "b", "c", "--to=1s", "-fo", "all.ctrace"), 0);
        ct_assert_text(arrows("all.ctrace"), cases[i][1]);
    }
}

Test(flows, perfetto_draws_them)
{
    save_flows("a< b> c= c> b< c= a>");
    for (const char *const *name = CT_LIST("all.json", "all.pftrace"); *name; name++) {
        ct_assert_status(ct_run_command("merge", "a", "b", "c", "-o", *name), 0);
        ct_assert_text(ct_perfetto_query(*name, CT_LIST("select a.name, b.name from flow "
                                                        "join slice a on a.id = slice_out "
                                                        "join slice b on b.id = slice_in "
                                                        "order by b.ts"))[0],
                       "a0|b1\na0|c2\nc2|c3\nb4|c5\nc5|a6\n");
    }
}

/* In each process, the marker that the other waits for comes after a later one. */
Test(flows, cross_although_a_process_has_its_markers_slightly_out_of_order)
{
    for (uint64_t i = 0; i < 2; i++) {
        struct ct_process process = {.key = 1 + i, .pid = 1 + (int32_t)i};
        struct ct_test_trace *trace = ct_test_trace_new(0, process);
        uint32_t second = ct_stream_builder_add_track(
            &trace->stream, &(struct ct_track){process, 0, 10, "second"}, 0);

        ct_test_trace_put(trace, 0, CT_FLOW_END, 105 + i, "got", 2 - i);
        ct_test_trace_put(trace, second, CT_BEGIN, 99, "work", 0);
        ct_test_trace_put(trace, second, CT_FLOW_BEGIN, 100, i ? "b" : "a", 1 + i);
        ct_test_trace_finish(trace, 200, i ? "b" : "a");
    }
    ct_assert_status(ct_run_command("merge", "a", "b", "-o", "all.ctrace"), 0);
    ct_assert_text(arrows("all.ctrace"), "b-got a-got ");
}
