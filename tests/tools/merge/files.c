/* cactus-trace merge on files: pids, clocks, and the pieces of one run. */
#include "base/time.h"
#include "support/command/traces.h"

#define MERGE(...) ct_assert_status(ct_run_command("merge", "-f", __VA_ARGS__), 0)

static struct ct_process process(int32_t pid, uint8_t boot, int64_t wall_offset)
{
    static uint64_t keys;

    return (struct ct_process){++keys, wall_offset, {boot}, pid, "node", {(char)('a' + boot)}};
}

static void save_instant(const char *name, struct ct_process info, uint64_t time)
{
    struct ct_test_trace *trace = ct_test_trace_new(time, info);

    ct_test_trace_put(trace, 0, CT_INSTANT, time, name, 0);
    ct_test_trace_finish(trace, time + 1, name);
}

/* The same events as from other processes, whose ids are higher by `step`. */
static const struct ct_recorded_window *move_processes(const struct ct_recorded_window *window,
                                                       int32_t step)
{
    struct ct_window *header = (struct ct_window *)&window->window;

    header->process.pid += step;
    header->process.key += (uint64_t)step;
    for (struct ct_event *event = window->events; event < window->events + window->count; event++) {
        if (event->kind == CT_TRACK) {
            ((struct ct_track *)event->value.payload)->process.pid += step;
            ((struct ct_track *)event->value.payload)->process.key += (uint64_t)step;
        } else if (ct_event_is(event, CT_FLOW_MARKER)) {
            event->value.id += (uint64_t)step + event->time;
        }
    }
    return window;
}

Test(merge, loses_nothing)
{
    const char *expected = "";

    for (int i = 1; i <= 3; i++) {
        const struct ct_recorded_window *window =
            move_processes(ct_generate_stream((uint64_t)i, 5000), 100 * i);

        ct_window_save(window, ct_test_format("%d", i), 300, NULL);
        expected = ct_test_format("%s%s", expected, ct_list_events(window));
    }
    MERGE("3", "1", "2", "-o", "all.ctrace");
    ct_assert_same_lines(ct_list_file_events("all.ctrace"), expected);
    ct_shell("gzip <2 | '%s' merge 3 - 1 -o - --format ctrace | cat >piped",
             ct_test_built("bin/cactus-trace"));
    ct_assert_same_lines(ct_list_file_events("piped"), expected);
}

Test(merge, takes_hundreds_of_inputs_with_one_pid)
{
    for (int i = 0; i < 300; i++)
        save_instant(ct_test_format("%d.in", i), process(1, 1, 0), 1000 + (uint64_t)i);
    ct_shell("ulimit -Sn 64; '%s' merge *.in -o all.json", ct_test_built("bin/cactus-trace"));
    ct_assert_text(
        ct_shell("grep '\"ph\":\"i\"' all.json | grep -o '\"pid\":[0-9]*' | sort -u | wc -l"),
        "300\n");
}

Test(merge, equal_pids_stay_apart_in_perfetto)
{
    save_instant("a", process(7, 1, 0), 1000);
    save_instant("b", process(7, 1, 0), 2000);
    ct_write_json("c", "[{'ph':'i','name':'c','ts':3,'pid':7,'tid':7}]");
    ct_write_json("d", "[{'ph':'i','name':'d','ts':3,'pid':7,'tid':7}]");
    for (const char *const *name = CT_LIST("all.json", "all.pftrace"); *name; name++) {
        ct_assert_command(0, "node on b is shown as 10000007", "merge", "a", "b", "c", "d", "-o",
                          *name);
        ct_assert_text(ct_perfetto_query(*name, CT_LIST("select s.name, pid from slice s "
                                                        "join thread_track t on t.id = track_id "
                                                        "join thread using (utid) "
                                                        "join process using (upid) order by 1"))[0],
                       "a|7\nb|10000007\nc|20000007\nd|30000007\n");
    }
}

Test(merge, other_boots_line_up_by_the_wall_clock)
{
    save_instant("a", process(1, 1, 5000), 1000);
    save_instant("a2", process(2, 1, 5900), 1100); /* the wall clock was set meanwhile */
    save_instant("b", process(3, 2, -2100), 9200);
    MERGE("a", "a2", "b", "-o", "all.ctrace");
    ct_assert_text(ct_list_file_events("all.ctrace"),
                   "1000 1/1 instant a\n1100 2/2 instant a2\n1200 3/3 instant b\n");
    for (const char *const *offset = CT_LIST("./b=-50ns", "c=-50ns", "-50ns"); *offset; offset++) {
        MERGE("a", "a2", "b", "--offset", *offset, "-o", "all.ctrace");
        ct_assert_contains(ct_list_file_events("all.ctrace"), "1100 2/2 instant a2\n1150 3/3");
    }
    ct_assert_status(ct_run_command("convert", "b", "-o", "b.json"), 0);
    MERGE("a", "b.json", "--offset=b.json=-2us", "-o", "all.ctrace");
    ct_assert_text(ct_list_file_events("all.ctrace"), "1000 1/1 instant a\n100 3/3 instant b\n");
    MERGE("a", "b.json", "--offset=b.json=-3us", "-o", "all.ctrace");
    ct_assert_text(ct_list_file_events("all.ctrace"), "1900 1/1 instant a\n0 3/3 instant b\n");
    MERGE("a", "a2", "b", "--from", "50ns", "--to", "150ns", "-o", "all.ctrace");
    ct_assert_text(ct_list_file_events("all.ctrace"), "1100 2/2 instant a2\n");
}

Test(merge, mistakes_are_named_and_leave_no_output)
{
    save_instant("a", process(1, 1, 0), 1000);
    ct_assert_command(1, "cannot read gone: No such file", "merge", "a", "gone", "-o", "o.json");
    ct_assert_command(2, "'x', which is neither", "merge", "a", "--offset", "x=1s", "-o", "o.json");
    ct_assert_command(2, "cannot be 'a=1'", "merge", "a", "--offset", "a=1", "-o", "o.json");
    ct_assert_command(2, "needs a name", "merge", "a", "--offset", "1s", "-o", "o.json");
    ct_assert_command(2, "only once", "merge", "-", "-", "-o", "o.json");
    cr_assert_not(ct_test_exists("o.json"));
}

Test(merge, reports_a_failure_of_close)
{
    save_instant("a", process(1, 1, 0), 1000);
    ct_assert_close_failure_is_reported("merge", "a");
}

Test(merge, pieces_join_up_in_any_order)
{
    for (uint64_t seed = 1; seed <= 5; seed++) {
        const struct ct_recorded_window *whole = ct_generate_stream(seed, 4000);
        const char *name = ct_test_format("%d.ctrace", (int)seed);
        const char *first = ct_test_format("@%ju", (uintmax_t)whole->events[1000].time + 1);
        const char *second = ct_test_format("@%ju", (uintmax_t)whole->events[2500].time + 1);

        ct_window_save(whole, name, 300, NULL);
        ct_assert_status(ct_run_command("convert", name, "--to", first, "-fo", "a.ctrace"), 0);
        ct_assert_status(
            ct_run_command("convert", name, "--from", first, "--to", second, "-fo", "b.ctrace"), 0);
        ct_assert_status(ct_run_command("convert", name, "--from", second, "-fo", "c.ctrace"), 0);
        MERGE("c.ctrace", "a.ctrace", "b.ctrace", "-o", "all.ctrace");
        ct_assert_same_lines(ct_list_file_events("all.ctrace"), ct_list_events(whole));
    }
}

Test(merge, a_gap_is_not_bridged_and_an_overlap_is_kept_apart)
{
    struct ct_test_trace *trace = ct_test_trace_new(0, process(1, 1, 0));

    ct_test_trace_put(trace, 0, CT_BEGIN, 0, "long", 0);
    ct_test_trace_put(trace, 0, CT_INSTANT, 5, "mark", 0);
    ct_test_trace_finish(trace, 3 * CT_MS, "whole");
    ct_assert_status(ct_run_command("convert", "whole", "--to=1ms", "-o", "a.ctrace"), 0);
    ct_assert_status(ct_run_command("convert", "whole", "--from=2ms", "-o", "b.ctrace"), 0);
    MERGE("b.ctrace", "a.ctrace", "-o", "all.ctrace");
    ct_assert_text(ct_list_file_events("all.ctrace"),
                   "0 1/1 begin long\n5 1/1 instant mark\n1000000 1/1 end long cut\n"
                   "2000000 1/1 begin long cut\n3000000 1/1 end long cut\n"
                   "1000000 1/2147483647 cactus_trace.gap 1 4 1000000 0\n");
    ct_assert_command(0, "overlap", "merge", "whole", "a.ctrace", "-fo", "all.ctrace");
    ct_assert_contains(ct_list_file_events("all.ctrace"), "5 1/1 instant mark\n");
    ct_assert_contains(ct_list_file_events("all.ctrace"), "5 10000001/1 instant mark\n");
}

Test(merge, a_rotated_run_joins_up_to_what_one_file_holds)
{
    for (const char *const *type = CT_LIST("ctrace", "json"); *type; type++) {
        ct_assert_status(ct_run(.argv = CT_LIST(ct_test_built("tests/programs/long_spans")),
                                .env = CT_LIST(ct_test_format("CACTUS_TRACE_OUTPUT=run.%s", *type),
                                               "CACTUS_TRACE_ROTATE=64k")),
                         0);

        size_t pieces;

        ct_test_glob(ct_test_format("run*.%s", *type), &pieces);
        cr_assert_gt(pieces, 2);
        ct_shell("'%s' merge run*.%s -fo all.ctrace", ct_test_built("bin/cactus-trace"), *type);

        const struct ct_recorded_window *window = ct_window_of_file("all.ctrace", NULL);

        const char *listing = ct_list_events(window);

        /* JSON does not say whether a resumed range was cut at its end too. */
        cr_assert_eq(ct_test_count(listing, " cut\n"),
                     strcmp(*type, "json") ? 0 : ct_test_count(listing, "end upload cut\n"));
        cr_assert_eq(ct_window_count(window, CT_BEGIN, "run"), 1);
        cr_assert_eq(ct_window_count(window, CT_BEGIN, "upload"), 1);
        cr_assert_eq(ct_window_count(window, CT_BEGIN, "step"), 30000);
    }
}
