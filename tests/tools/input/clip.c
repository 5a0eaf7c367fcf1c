/* --from and --to. */
#include "support/command/traces.h"

static const struct ct_recorded_window *clipped(const char *name, uint64_t from, uint64_t to,
                                                bool absolute)
{
    return ct_window_of_file(name,
                             &(struct ct_interval){{true, absolute, from}, {true, absolute, to}});
}

Test(clip, cuts_spans_at_the_edges)
{
    struct ct_test_trace *trace = ct_test_trace_new(1000, (struct ct_process){.key = 1, .pid = 1});
    const char *expected = "1100 1/1 begin all cut\n1100 1/1 instant first\n1150 1/1 begin in\n"
                           "1200 1/1 end in\n1200 1/1 end all cut\n";

    ct_test_trace_put(trace, 0, CT_BEGIN, 1010, "all", 0);
    ct_test_trace_put(trace, 0, CT_BEGIN, 1020, "before", 0);
    ct_test_trace_put(trace, 0, CT_END, 1100, "", 0);
    ct_test_trace_put(trace, 0, CT_INSTANT, 1100, "first", 0);
    ct_test_trace_put(trace, 0, CT_BEGIN, 1150, "in", 0);
    ct_test_trace_put(trace, 0, CT_END, 1200, "", 0);
    ct_test_trace_put(trace, 0, CT_BEGIN, 1200, "after", 0);
    ct_test_trace_put(trace, 0, CT_END, 1200, "", 0);
    ct_test_trace_finish(trace, 2000, "a.ctrace");
    ct_assert_text(ct_list_events(clipped("a.ctrace", 100, 200, false)), expected);
    ct_assert_text(ct_list_events(clipped("a.ctrace", 1100, 1200, true)), expected);
    ct_assert_text(ct_list_events(clipped("a.ctrace", 300, 400, false)),
                   "1300 1/1 begin all cut\n1400 1/1 end all cut\n");
    ct_assert_command(0, "has nothing between --from and --to; it starts at @0.000001000s",
                      "convert", "a.ctrace", "--from", "1s", "-o", "none.json");
    ct_assert_command(2, "--to must be later", "convert", "a.ctrace", "--from=2s", "--to=1s", "-o",
                      "x.json");
}

static uint64_t time_in_spans(const struct ct_recorded_window *window)
{
    uint64_t sum = 0;

    for (const struct ct_event *event = window->events; event < window->events + window->count;
         event++)
        sum += event->kind == CT_END ? event->time : event->kind == CT_BEGIN ? -event->time : 0;
    return sum;
}

Test(clip, parts_add_up_to_the_whole)
{
    for (uint64_t seed = 1; seed <= 10; seed++) {
        const struct ct_recorded_window *whole = ct_generate_stream(seed, 3000);
        const char *name = ct_test_format("%d.ctrace", (int)seed);
        uint64_t edges[] = {0, whole->events[1000].time, whole->events[2000].time, UINT64_MAX};
        size_t counts[CT_KIND_LIMIT] = {0};
        uint64_t time = 0;

        ct_window_save(whole, name, 300, NULL);
        for (size_t i = 0; i < 3; i++) {
            const struct ct_recorded_window *part = clipped(name, edges[i], edges[i + 1], true);

            time += time_in_spans(part);
            for (int kind = 0; kind < CT_KIND_LIMIT; kind++)
                counts[kind] += ct_window_count(part, kind, NULL);
        }
        cr_assert_eq(time, time_in_spans(whole));
        cr_assert_gt(time, 0);
        /* A span that crosses an edge, like a track, is in both parts. */
        for (int kind = 0; kind < CT_KIND_LIMIT; kind++)
            if (kind != CT_BEGIN && kind != CT_END && !(ct_kinds[kind].traits & CT_STRUCTURAL))
                cr_assert_eq(counts[kind], ct_window_count(whole, kind, NULL), "seed %d, kind %d",
                             (int)seed, kind);
    }
}
