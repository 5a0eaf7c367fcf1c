/* How each kind of event is shown in Tracy. */
#include <inttypes.h>
#include <math.h>
#include <unistd.h>

#include "formats/tracy/capture.h"
#include "formats/tracy/fixture.h"

static const uint32_t versions[] = {CT_SERVER_VERSIONS};

static struct ct_server *capture_every_kind(uint32_t version)
{
    fixture_open();

    struct ct_server *server = fixture_connect(version);

    fixture_write_every_kind();
    return fixture_end(server);
}

Test(events, every_kind_shows_alike_in_every_version)
{
    for (size_t i = 0; i < CT_COUNT(versions); i++)
        ct_assert_text(
            ct_server_listing(capture_every_kind(versions[i])),
            "zone control|tick|5000000100-5000000900|budget_ns=500;count=-9223372036854775808;"
            "mask=18446744073709551615;mode=fast;flow=0x8000000000000000\n"
            "zone control|sense|5000000110-5000000120|gain=0.25\n"
            "zone control|joint 3|5000000120-5000000130\n"
            "point queue|-7|5000000140\n"
            "point error|-1.5|5000000150\n"
            "point bytes|1.8446744073709552e+19|5000000160\n"
            "point ticks|9007199254740992|5000000170\n"
            "message control|contact|5000000180\n"
            "message control|limit 2|5000000190\n"
            "frame loop|5000000200\n"
            "frame (main)|5000000200\n"
            "message control|warn: late by 5 (robot.c:42)|5000000210\n"
            "message control|submit: begin flow=0x8000000000000000|5000000220\n"
            "zone flows 1|submit|5000000220-5000000320|flow=0x8000000000000000\n"
            "zone ranges 1|transfer|5000000230-5000000330|id=0x9\n"
            "zone control|planner|5000000240-5000000260|id=0xb\n"
            "zone fibers 1|search|5000000250-5000000350\n"
            "message control|cactus_trace.overrun: span=tick budget_ns=500 elapsed_ns=700 "
            "preempted_ns=100 blocked_ns=50 page_faults=2 still_open=true|5000000800\n"
            "message control|cactus_trace.snapshot: too slow|5000000810\n"
            "zone worker|work|5000000050-5000001000|cut=begin;flow=0x8000000000000000;"
            "flow=0x8000000000000000;cut=end\n"
            "point queue|0|5000000145\n"
            "message worker|take: step flow=0x8000000000000000|5000000300\n"
            "message worker|cactus_trace.dropped: spans=3 events=4|5000000310\n"
            "message worker|done: end flow=0x8000000000000000|5000000320\n"
            "zone worker|planner|5000000340-5000000360|id=0xb\n"
            "message fibers 1|debug: found (robot.c:42)|5000000345\n"
            "zone control off CPU|preempted|5000000400-5000000500\n");
}

Test(events, zones_carry_their_location_and_messages_their_level)
{
    const struct ct_server *server = capture_every_kind(82);

    for (const char *const *name = CT_LIST("tick", "joint 3"); *name; name++) {
        const struct ct_seen *zone = ct_server_find(server, CT_SEEN_ZONE, *name);

        ct_assert_text(ct_test_format("%s:%u %s", zone->file, zone->line, zone->function),
                       "robot.c:42 run");
        cr_assert_eq(zone->thread, 101);
    }
    cr_assert_eq(ct_server_find(server, CT_SEEN_MESSAGE, "debug")->severity, 1);
    cr_assert_eq(ct_server_find(server, CT_SEEN_MESSAGE, "contact")->severity, 2);
    cr_assert_eq(ct_server_find(server, CT_SEEN_MESSAGE, "warn")->severity, 3);
    cr_assert_eq(ct_server_find(server, CT_SEEN_MESSAGE, "warn")->color, 0xffb000);
    cr_assert_eq(ct_server_find(server, CT_SEEN_MESSAGE, "cactus_trace.overrun")->severity, 4);
    cr_assert_eq(server->pid, (uint64_t)getpid());
    ct_assert_text(server->program, program_invocation_short_name);
}

Test(events, a_span_that_ran_over_is_red_and_the_spans_inside_it_are_not)
{
    struct ct_server *server = fixture_begin(69);
    struct ct_overrun overrun = {.flags = CT_STILL_OPEN};

    put_named(CT_BEGIN, 0, "tick", 1);
    put_named(CT_BEGIN, 0, "inner", 2);
    put(ct_event_with(CT_OVERRUN, 0, 3, &overrun, sizeof overrun));
    put_end(0, 4);
    overrun.flags = 0;
    put(ct_event_with(CT_OVERRUN, 0, 5, &overrun, sizeof overrun));
    put_end(0, 6);
    cr_assert_eq(ct_server_find(fixture_end(server), CT_SEEN_ZONE, "tick")->color, 0xff4040);
    cr_assert_eq(ct_server_find(server, CT_SEEN_ZONE, "inner")->color, 0);
}

Test(events, a_value_that_cannot_be_plotted_is_a_message)
{
    struct ct_server *server = fixture_begin(76);

    put_real(CT_COUNTER, 0, "error", 1, NAN);
    put_real(CT_COUNTER, 0, "error", 2, -INFINITY);
    put_real(CT_COUNTER, 0, "error", 3, 0.5);
    ct_assert_text(ct_server_listing(fixture_end(server)),
                   "message main|error=NaN|1\nmessage main|error=-Infinity|2\npoint error|0.5|3\n");
}

Test(events, times_are_exact_at_each_boundary_of_the_short_forms)
{
    const uint64_t gaps[] = {0, 1, 65535, 65536, 4295032831, 4295032832, 4295032833};

    for (size_t v = 0; v < CT_COUNT(versions); v++) {
        struct ct_server *server = fixture_begin(versions[v]);
        const char *expected = "";
        uint64_t time = 0;

        put_track(1, FIXTURE_PID, 72, "other", 0);
        for (size_t i = 0; i < 2 * CT_COUNT(gaps); i++) {
            uint64_t gap = gaps[i / 2];

            /* Another thread's point moves the shared time on: the next delta is negative. */
            if (i % 2) {
                put_value(CT_COUNTER, 1, "ahead", time + 3 * gap + 9, 0, 1);
                expected =
                    ct_test_format("%spoint ahead|1|%" PRIu64 "\n", expected, time + 3 * gap + 9);
            }
            put_span(0, "span", time + gap, time + 2 * gap);
            expected = ct_test_format("%szone main|span|%" PRIu64 "-%" PRIu64 "\n", expected,
                                      time + gap, time + 2 * gap);
            time += 2 * gap;
        }
        ct_assert_text(ct_server_listing(fixture_end(server)), expected);
    }
}

Test(events, text_of_any_length_and_any_bytes_arrives_as_utf8)
{
    const size_t lengths[] = {0, 255, 256, CT_TEXT_MAX};
    char text[CT_TEXT_MAX];

    for (size_t v = 0; v < CT_COUNT(versions); v++) {
        struct ct_server *server = fixture_begin(versions[v]);
        struct ct_event instant = ct_event_with(CT_INSTANT, 0, 1, text, sizeof text);

        instant.flags = CT_TEXT;
        memset(text, 'x', sizeof text);
        for (size_t i = 0; i < CT_COUNT(lengths); i++) {
            instant.length = (uint16_t)lengths[i];
            put(instant);
        }
        memset(text, 0xff, sizeof text);
        text[0] = '\0';
        for (int i = 0; i < 50; i++)
            put(instant);
        fixture_end(server);
        for (size_t i = 0; i < CT_COUNT(lengths); i++)
            cr_assert_eq(strlen(server->seen[i].name), lengths[i]);
        cr_assert_eq(ct_server_count(server, CT_SEEN_MESSAGE, " \xef\xbf\xbd"), 50);
        cr_assert_eq(strlen(server->seen[53].name), 1 + 3 * (CT_TEXT_MAX - 1));
    }
}

Test(events, arguments_beyond_a_zones_limit_become_messages)
{
    struct ct_server *server = fixture_begin(76);

    put_named(CT_BEGIN, 0, "outer", 1);
    for (unsigned i = 0; i < CT_TRACY_ZONE_LINES_MAX + 10; i++) {
        put_value(CT_ARG, 0, "i", 2 * i + 1, 0, i);
        put_span(0, "inner", 2 * i + 2, 2 * i + 3);
    }
    put_end(0, 1000);
    put_named(CT_BEGIN, 0, "next", 1001);
    put_value(CT_ARG, 0, "j", 1001, 0, 1);
    fixture_end(server);
    cr_assert_eq(ct_test_count(server->seen[0].text, "i="), CT_TRACY_ZONE_LINES_MAX);
    cr_assert_eq(ct_server_count(server, CT_SEEN_MESSAGE, "i="), 10);
    ct_assert_text(ct_server_find(server, CT_SEEN_ZONE, "next")->text, "j=1;cut=end");
}

Test(events, flows_are_packed_into_as_many_lanes_as_are_in_flight)
{
    struct ct_server *server = fixture_begin(82);

    for (uint64_t i = 0; i < 10007; i++) {
        if (i < 10000)
            put_value(CT_FLOW_BEGIN, 0, "job", 10 * i + 1, 0, i % 8);
        if (i >= 7)
            put_value(CT_FLOW_END, 0, "done", 10 * i + 2, 0, (i - 7) % 8);
    }
    put_value(CT_FLOW_END, 0, "stray", 200000, 0, 99);
    fixture_end(server);
    cr_assert_eq(ct_server_count(server, CT_SEEN_ZONE, ""), 10000);
    for (size_t i = 0; i < server->count; i++)
        if (server->seen[i].kind == CT_SEEN_ZONE)
            cr_assert_eq(server->seen[i].end - server->seen[i].time, 71);
    cr_assert_eq(server->threads.count, 8 + 2); /* with "main" and the library's own */
    cr_assert_eq(ct_server_count(server, CT_SEEN_MESSAGE, "stray: end flow=0x63"), 1);
}

Test(events, a_flow_that_comes_late_keeps_its_true_begin)
{
    struct ct_server *server = fixture_begin(82);

    put_track(1, FIXTURE_PID, 72, "other", 0);
    put_value(CT_FLOW_BEGIN, 0, "a", 10, 0, 1);
    put_value(CT_FLOW_END, 0, "a", 30, 0, 1);
    put_value(CT_FLOW_BEGIN, 1, "b", 20, 0, 2);
    put_value(CT_FLOW_BEGIN, 1, "c", 40, 0, 3);
    put_value(CT_FLOW_END, 1, "b", 50, 0, 2);
    put_value(CT_FLOW_END, 1, "c", 60, 0, 3);

    const char *listing = ct_server_listing(fixture_end(server));

    ct_assert_contains(listing, "zone flows 2|b|20-50|");
    ct_assert_contains(listing, "zone flows 1|c|40-60|");
}

Test(events, flows_that_never_end_are_cut_and_take_bounded_lanes)
{
    struct ct_server *server = fixture_begin(74);

    for (uint64_t i = 0; i < CT_TRACY_FLOWS_MAX + 100; i++)
        put_value(CT_FLOW_BEGIN, 0, "job", i + 1, 0, i);
    fixture_end(server);
    cr_assert_eq(ct_test_count(ct_server_listing(server), ";cut=end"), CT_TRACY_FLOWS_MAX + 100);
    cr_assert_eq(ct_server_find(server, CT_SEEN_ZONE, "job")->end, CT_TRACY_FLOWS_MAX + 1);
    cr_assert_eq(server->threads.count, CT_TRACY_FLOWS_MAX + 2);
}

Test(events, two_threads_that_mark_one_name_have_a_set_of_frames_each)
{
    struct ct_server *server = fixture_begin(69);

    put_track(1, FIXTURE_PID, 72, "other", 0);
    put_named(CT_FRAME, 0, "loop", 100);
    put_named(CT_FRAME, 1, "loop", 50);
    put(ct_event_at(CT_TRACK_END, 0, 110));
    put_named(CT_FRAME, 1, "loop", 150);
    put_track(0, FIXTURE_PID, 73, "heir", 190);
    put_named(CT_FRAME, 0, "loop", 200);
    ct_assert_text(ct_server_listing(fixture_end(server)),
                   "frame loop|100\nframe (main)|100\n"
                   "frame loop (thread 72)|50\nframe loop (thread 72)|150\n"
                   "frame loop|200\nframe (main)|200\n");
}

Test(events, a_renamed_thread_moves_to_a_new_row_between_spans)
{
    struct ct_server *server = fixture_begin(82);

    put_named(CT_BEGIN, 0, "a", 1);
    put_track(0, FIXTURE_PID, 71, "early", 2);
    fixture_flush();
    fixture_serve_until(server->named == 1);
    put_track(0, FIXTURE_PID, 71, "late", 3);
    put_span(0, "b", 4, 5);
    put_end(0, 6);
    put_span(0, "a", 7, 8);
    ct_assert_text(ct_server_listing(fixture_end(server)),
                   "zone early|a|1-6\n"
                   "message early|cactus_trace: this is now late (thread 71)|3\n"
                   "zone early|b|4-5\n"
                   "zone late|a|7-8\n");
}

Test(events, many_processes_are_told_apart_and_grouped)
{
    fixture_open(.many_processes = true);

    struct ct_server *server = fixture_connect(76);

    fixture_start(0);
    for (uint32_t i = 0; i < 2; i++) {
        put_track(i, 10 + (int32_t)i, 7, i ? "" : "main", 0);
        put_span(i, "tick", 1, 2);
        put_value(CT_COUNTER, i, "depth", 3, 0, i);
        put_named(CT_FRAME, i, "loop", 9 - i);
    }
    put_value(CT_FLOW_BEGIN, 0, "sent", 20, 0, 1);
    put_value(CT_FLOW_END, 1, "got", 30, 0, 1);
    ct_assert_text(ct_server_listing(fixture_end(server)),
                   "zone robot[10]/main|tick|1-2\n"
                   "point robot[10]/depth|0|3\n"
                   "frame robot[10]/loop|9\n"
                   "frame (main)|9\n"
                   "zone robot[11]/thread 7|tick|1-2\n"
                   "point robot[11]/depth|1|3\n"
                   "frame robot[11]/loop|8\n"
                   "message robot[10]/main|sent: begin flow=0x1|20\n"
                   "zone flows 1|sent|20-30|flow=0x1\n"
                   "message robot[11]/thread 7|got: end flow=0x1|30\n");
    for (size_t i = 0; i < 2; i++) {
        const struct ct_server_thread *thread =
            ct_hash_table_find(&server->threads, server->seen[4 * i].thread, 0);

        cr_assert_eq(thread->group, 10 + (int32_t)i);
    }
}

Test(events, random_nesting_on_several_threads_comes_back_exact)
{
    enum {
        TRACKS = 5,
        STEPS = 100000
    };
    static const char *const names[] = {"a", "b", "c", "d"};
    static struct {
        uint64_t begin, end;
        size_t parent;
        const char *name;
    } spans[STEPS + 1];

    for (size_t v = 0; v < CT_COUNT(versions); v++) {
        struct ct_server *server = fixture_begin(versions[v]);
        struct ct_prng random = {.state = versions[v]};
        uint64_t times[TRACKS] = {0};
        size_t open[TRACKS] = {0};
        size_t count = 0;
        uint32_t track = 0;

        for (uint32_t i = 1; i < TRACKS; i++)
            put_track(i, FIXTURE_PID, 71 + (int32_t)i, "pool", 0);
        for (size_t step = 0; step < STEPS; step++) {
            uint64_t choice = ct_prng_below(&random, 20);

            track = choice == 0 ? (uint32_t)ct_prng_below(&random, TRACKS) : track;
            times[track] += ct_prng_below(&random, UINT64_C(1) << ct_prng_below(&random, 20));
            if (choice == 1) {
                put_value(CT_COUNTER, track, "plot", times[track], 0, step);
            } else if (open[track] && choice == 2) {
                put_value(CT_ARG, track, "step", times[track], 0, step);
            } else if (open[track] && choice < 13) {
                put_end(track, spans[open[track]].end = times[track]);
                open[track] = spans[open[track]].parent;
            } else {
                spans[++count] =
                    (__typeof__(*spans)){times[track], 0, open[track], names[step % 4]};
                open[track] = count;
                put_named(CT_BEGIN, track, spans[count].name, times[track]);
            }
        }
        cr_assert_eq(ct_server_count(fixture_end(server), CT_SEEN_ZONE, ""), count);
        for (size_t i = 0, n = 1; i < server->count; i++) {
            const struct ct_seen *zone = &server->seen[i];

            if (zone->kind != CT_SEEN_ZONE)
                continue;
            if (zone->time != spans[n].begin || strcmp(zone->name, spans[n].name) != 0 ||
                (spans[n].end && zone->end != spans[n].end))
                cr_assert_fail("protocol %u: span %zu differs", versions[v], n);
            n++;
        }
    }
}

Test(events, frames_with_the_name_of_the_main_set_are_not_doubled)
{
    struct ct_server *server = fixture_begin(76);

    put_named(CT_FRAME, 0, "Frame", 100);
    put_named(CT_FRAME, 0, "Frame", 200);
    ct_assert_text(ct_server_listing(fixture_end(server)), "frame (main)|100\nframe (main)|200\n");

    server = fixture_begin(76);
    put_named(CT_FRAME, 0, "loop", 100);
    put_named(CT_FRAME, 0, "Frame", 200);
    ct_assert_text(ct_server_listing(fixture_end(server)),
                   "frame loop|100\nframe (main)|100\nframe Frame (2)|200\n");
}

static int32_t group_of_zone(const struct ct_server *server, const char *name)
{
    const struct ct_server_thread *thread =
        ct_hash_table_find(&server->threads, ct_server_find(server, CT_SEEN_ZONE, name)->thread, 0);

    cr_assert_not_null(thread);
    return thread->group;
}

/* The viewer sorts its rows by their groups. */
Test(events, threads_stand_above_the_rows_of_ranges_and_flows)
{
    const struct ct_track ranges = {
        {.key = FIXTURE_PID, .pid = FIXTURE_PID}, CT_RANGE_LANE, CT_LANE_TID, "ranges"};
    struct ct_server *server = fixture_begin(76);

    put(ct_track_event(1, 0, &ranges));
    put_value(CT_FLOW_BEGIN, 0, "job", 1, 0, 1);
    put_value(CT_FLOW_END, 0, "job", 2, 0, 1);
    put_span(1, "upload", 3, 4);
    put_track(2, FIXTURE_PID, 72, "worker", 5);
    put_span(2, "work", 5, 6);
    fixture_end(server);
    cr_assert_lt(group_of_zone(server, "work"), group_of_zone(server, "upload"));
    cr_assert_lt(group_of_zone(server, "upload"), group_of_zone(server, "job"));
}

Test(events, each_branch_of_a_flow_has_a_zone_from_the_begin)
{
    struct ct_server *server = fixture_begin(76);

    put_value(CT_FLOW_BEGIN, 0, "imu", 10, 0, 1);
    put_value(CT_FLOW_END, 0, "filter", 15, 0, 1);
    put_value(CT_FLOW_END, 0, "logger", 75, 0, 1);

    const char *listing = ct_server_listing(fixture_end(server));

    ct_assert_contains(listing, "zone flows 1|imu|10-15|flow=0x1\n");
    ct_assert_contains(listing, "zone flows 2|imu|10-75|flow=0x1\n");
}
