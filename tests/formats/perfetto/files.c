/*
 * The file as a whole: its size, its windows, and what is left of it after a crash or a full disk.
 */
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>

#include "base/alloc.h"
#include "formats/chrome/chrome.h"
#include "formats/perfetto/fixture.h"
#include "formats/perfetto/protobuf.h"

static size_t size_of(const char *name)
{
    size_t size;

    ct_test_read(name, &size);
    return size;
}

static void put_ticks(int32_t pid, uint64_t count)
{
    declare(0, 0, pid, pid + 1, "control");
    for (uint64_t i = 0; i < count; i++)
        put_span(0, 1000 * i, 1000 * i + 300, "tick");
}

Test(perfetto, gives_the_same_bytes_for_the_same_events)
{
    struct ct_error error;
    size_t size;

    open_sink(TRACE);
    cr_assert_eq(ct_every_kind_write(sink, &error), 0);
    close_sink();

    /* Sites get other numbers in another process, such as one that converts a file. */
    ct_sites_reset();
    ct_site_named("tick");
    open_sink(TRACE);
    cr_assert_eq(ct_every_kind_write(sink, &error), 0);
    close_sink();

    const char *first = ct_test_read(TRACE, &size);

    cr_assert_eq(size_of("trace.1.pftrace"), size);
    cr_assert_arr_eq(ct_test_read("trace.1.pftrace", NULL), first, size);
}

Test(perfetto, writes_an_empty_window_that_loads)
{
    open_sink(TRACE);
    start(1);
    stop();
    close_sink();
    ct_assert_text(ct_perfetto_query(TRACE, CT_LIST("select count(*) from slice"))[0], "0\n");
}

Test(perfetto, files_can_be_joined_with_cat)
{
    open_sink(TRACE);
    for (int32_t pid = 10; pid <= 20; pid += 10) {
        start(pid);
        put_ticks(pid, 3);
        put(CT_FLOW_BEGIN, 0, 5000 + pid, ct_test_format("from %d", pid), 1);
        put(CT_FLOW_END, 0, 6000 + pid, ct_test_format("to %d", pid), 1);
        stop();
    }
    close_sink();
    ct_shell("cat trace.1.pftrace " TRACE " >both.pftrace");

    const char *const *rows = ct_perfetto_query(
        "both.pftrace", CT_LIST("select tid, group_concat(" TS ") from slice join thread_track t "
                                "on t.id = track_id join thread using (utid) group by 1",
                                ARROWS));

    ct_assert_text(rows[0], "11|0,1000,2000,5010,6010\n21|0,1000,2000,5020,6020\n");
    ct_assert_text(rows[1], "from 10|to 10\nfrom 20|to 20\n");
}

Test(perfetto, cat_keeps_each_span_on_its_own_lane)
{
    open_sink(TRACE);
    for (uint64_t window = 0; window < 2; window++) {
        struct ct_track lane = {{.key = 1, .pid = 1}, CT_FIBER_LANE, CT_LANE_TID, "fiber 1"};

        lane.name[6] += (char)window;
        start(1);
        put_event(ct_track_event(0, CT_EVERY_KIND_START, &lane));
        put_span(0, 1000 * window, 1000 * window + 300, window ? "second" : "first");
        stop();
    }
    close_sink();
    ct_shell("cat " TRACE " trace.1.pftrace >both.pftrace");
    ct_assert_text(
        ct_perfetto_query("both.pftrace", CT_LIST("select s.name, coalesce(thread.name, t.name) "
                                                  "from slice s join track t on t.id = track_id "
                                                  "left join thread_track tt on tt.id = t.id left "
                                                  "join thread using (utid) order by ts"))[0],
        "first|fiber 1\nsecond|fiber 2\n");
}

Test(perfetto, loads_when_cut_short)
{
    size_t size;

    open_sink(TRACE);
    start(1);
    put_ticks(1, 100);
    stop();
    close_sink();

    const char *whole = ct_test_read(TRACE, &size);

    ct_test_write("cut.pftrace", whole, size - 3);
    ct_assert_text(ct_perfetto_query_unchecked(
                       "cut.pftrace", CT_LIST("select dur, count(*) from slice group by 1"))[0],
                   "-1|1\n300|99\n");
}

Test(perfetto, finds_the_last_whole_packet_at_any_length)
{
    static const size_t sizes[] = {0, 5, 127, 128, 20000};
    static char packets[21000];
    char *out = packets;

    for (size_t i = 0; i < CT_COUNT(sizes); i++) {
        size_t start = (size_t)(out - packets);
        char *body = ct_pb_open(out, CT_PF_TRACE_PACKET);

        memset(body, 0x80, sizes[i]);
        out = ct_pb_close(body, body + sizes[i]);
        for (size_t length = start; packets + length < out; length++)
            if (ct_pb_whole_packets(packets, length) != start)
                cr_assert_fail("wrong at %zu", length);
    }
    cr_assert_eq(ct_pb_whole_packets(packets, (size_t)(out - packets)), 2 + 7 + 129 + 131 + 20004);
}

Test(perfetto, keeps_whole_packets_on_a_full_disk_and_then_starts_afresh)
{
    struct rlimit before;
    struct ct_error error;
    int code = 0;

    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    open_sink(TRACE);
    start(1);
    declare(0, 0, 1, 2, "control");
    put(CT_BEGIN, 0, 0, "open at the failure", 0);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100001, before.rlim_max});
    for (uint64_t i = 0; code == 0 && i < 100000; i++) {
        struct ct_event mark = event_of(CT_INSTANT, 0, i, "mark");

        code = ct_sink_write(sink, &mark, 1, &error);
    }
    setrlimit(RLIMIT_FSIZE, &before);
    cr_assert_eq(code, -EFBIG);
    ct_assert_contains(error.text, TRACE);
    stop();
    start(1);
    put_ticks(1, 5);
    stop();
    close_sink();

    cr_assert(size_of(TRACE) > 99000 && size_of(TRACE) < 100001, "%zu", size_of(TRACE));
    ct_assert_text(ct_perfetto_query_unchecked(
                       TRACE, CT_LIST("select count(*) > 4000, count(*) = max(" TS ") + 1 "
                                      "from slice where name = 'mark'"))[0],
                   "1|1\n");
    ct_assert_text(ct_perfetto_query_unchecked(
                       TRACE, CT_LIST("select " ARG(
                                  "cause") " from slice where name = 'cactus_trace.gap'"))[0],
                   "output_failed\n");
    ct_assert_text(
        ct_perfetto_query("trace.1.pftrace", CT_LIST("select name, depth, count(*) from slice"))[0],
        "tick|0|5\n");
    assert_well_framed(TRACE);
}

/* Spans with no source location and short ids, for which JSON is at its smallest. */
Test(perfetto, is_at_most_half_the_size_of_json)
{
    struct ct_file *json;
    struct ct_error error;

    open_sink(TRACE);
    start(1);
    put_ticks(1, 1000);
    stop();
    close_sink();

    cr_assert_eq(ct_file_new(&json, ct_test_path("trace.json"), &error), 0);
    sink = ct_chrome_sink(json);
    start(1);
    put_ticks(1, 1000);
    stop();
    ct_sink_close(sink);
    ct_file_free(json);
    cr_assert_leq(2 * size_of(TRACE), size_of("trace.json"));
}

Test(perfetto, needs_no_more_memory_for_more_names_and_threads)
{
    size_t early = 0;
    char name[16];

    open_sink("/dev/null");
    start(1);
    for (unsigned i = 0; i < 1000000; i++) {
        if (i % 100 == 0) {
            if (i)
                put(CT_TRACK_END, 0, i, "", 0);
            declare(0, i, 1, (int32_t)i + 2, "worker");
        }
        snprintf(name, sizeof name, "job %u", i);
        put_text(CT_BEGIN, 0, i, "", name);
        put(CT_ARG, 0, i, "number", i);
        put(CT_END, 0, i, "", 0);
        if (i == 1000)
            early = ct_heap_in_use();
    }
    cr_assert_eq(ct_heap_in_use(), early);
    stop();
    close_sink();
}
