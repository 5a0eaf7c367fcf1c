/* Viewers that connect late, stop reading, disconnect and reconnect. */
#include <inttypes.h>

#include "formats/tracy/fixture.h"

#define DAY (24 * 3600 * CT_SECOND)

Test(viewers, one_that_joins_after_days_sees_the_open_spans)
{
    const uint64_t now = 5 * DAY;

    fixture_open();
    fixture_start(0);
    put_track(0, FIXTURE_PID, 71, "main", 0);
    put_track(1, FIXTURE_PID, 72, "slow", 0);
    put_text(CT_BEGIN, 0, "", 1, "mission 1");
    put_span(0, "unseen", 2, 3);
    put_value(CT_FLOW_BEGIN, 0, "unseen", 4, 0, 5);
    put_named(CT_BEGIN, 0, "tick", now - 50);

    struct ct_server *server = fixture_connect(82);

    put_value(CT_ARG, 0, "n", now - 50, 0, 1);
    put_end(0, now + 10);
    put_span(1, "lagging", now - 900, now - 800);
    put_value(CT_FLOW_END, 1, "done", now + 15, 0, 5);
    put_end(0, now + 20);
    ct_assert_text(ct_server_listing(fixture_end(server)),
                   "zone main|mission 1|431999999999950-432000000000020|cut=begin\n"
                   "zone main|tick|431999999999950-432000000000010|cut=begin;n=1\n"
                   "zone slow|lagging|431999999999100-431999999999200\n"
                   "message slow|done: end flow=0x5|432000000000015\n");
}

Test(viewers, a_hung_program_still_shows_where_it_hangs)
{
    fixture_open();
    fixture_start(0);
    put_track(0, FIXTURE_PID, 71, "main", 0);
    put_named(CT_BEGIN, 0, "stuck", 5);

    struct ct_server *server = fixture_connect(74);

    fixture_serve_until(server->named == 1);
    put(ct_event_at(CT_PROGRESS, 0, 1000 * CT_SECOND));
    fixture_flush();
    fixture_serve_until(server->ends == 1);
    ct_assert_text(ct_server_find(fixture_leave(server), CT_SEEN_ZONE, "stuck")->row, "main");

    /* The viewer draws an open zone only up to its last child. */
    const struct ct_seen *child = ct_server_find(server, CT_SEEN_ZONE, "cactus_trace: still open");

    cr_assert(child->parent == 1 && child->time == 1000 * CT_SECOND);
    fixture_close();
}

Test(viewers, one_that_connects_while_tracing_is_off_is_shown_that)
{
    fixture_open();

    struct ct_server *server = fixture_connect(76);

    fixture_serve_until(server->pauses == 1);
    fixture_start(DAY);
    put_track(0, FIXTURE_PID, 71, "main", DAY);
    put_span(0, "tick", DAY + 1, DAY + 2);
    cr_assert_eq(ct_server_count(fixture_end(server), CT_SEEN_ZONE, "tick"), 1);

    const struct ct_seen *off =
        ct_server_find(server, CT_SEEN_ZONE, "cactus_trace: tracing is off");

    cr_assert_gt(off->end, off->time);
    cr_assert_eq(server->empty_frames, 3, "without those, the viewer shows only start-up");
}

Test(viewers, each_that_returns_gets_all_names_again)
{
    const uint32_t versions[] = {82, 69, 76, 74, 82};

    fixture_open();
    fixture_start(0);
    put_track(0, FIXTURE_PID, 71, "main", 0);
    for (uint64_t i = 0; i < CT_COUNT(versions); i++) {
        struct ct_server *server = fixture_connect(versions[i]);

        cr_assert_eq(ct_tracy_viewer_number(fixture_sink), i + 1);
        put_span(0, "tick", 10 * i, 10 * i + 1);
        put_value(CT_COUNTER, 0, "depth", 10 * i + 2, 0, 3);
        fixture_flush();
        fixture_serve_until(server->shown == 2);
        ct_assert_text(ct_server_listing(fixture_leave(server)),
                       ct_test_format("zone main|tick|%" PRIu64 "-%" PRIu64
                                      "\npoint depth|3|%" PRIu64 "\n",
                                      10 * i, 10 * i + 1, 10 * i + 2));
    }
    fixture_close();
}

Test(viewers, a_pause_keeps_the_connection_and_each_threads_row)
{
    struct ct_server *server = fixture_begin(82);

    put_named(CT_BEGIN, 0, "first", 1);
    put_value(CT_FLOW_BEGIN, 0, "job", 2, 0, 1);
    fixture_stop(10);
    fixture_serve_until(server->pauses == 1);
    fixture_start(20);
    put_track(0, FIXTURE_PID, 72, "other", 20);
    put_track(1, FIXTURE_PID, 71, "main", 20);
    put_span(0, "second", 21, 22);
    put_span(1, "third", 23, 24);
    fixture_stop(30);
    ct_assert_text(ct_server_listing(fixture_end(server)),
                   "zone main|first|1-10|flow=0x1;cut=end\n"
                   "message main|job: begin flow=0x1|2\n"
                   "zone flows 1|job|2-10|flow=0x1;cut=end\n"
                   "zone other|second|21-22\n"
                   "zone main|third|23-24\n");
    cr_assert_eq(ct_server_find(server, CT_SEEN_ZONE, "third")->thread, 71);
}

Test(viewers, a_stage_can_give_a_new_one_the_past)
{
    fixture_open();
    fixture_start(0);
    put_track(0, FIXTURE_PID, 71, "main", 0);
    put_named(CT_BEGIN, 0, "present", 3 * DAY);

    struct ct_server *server = fixture_connect(76);

    fixture_stop(3 * DAY);
    fixture_start(2 * DAY);
    put_track(0, FIXTURE_PID, 71, "main", 2 * DAY);
    put_span(0, "past", 2 * DAY + 1, 2 * DAY + 2);
    ct_assert_text(ct_server_listing(fixture_end(server)),
                   "zone main|past|172800000000001-172800000000002\n");
    cr_assert_eq(server->pauses, 0);
}

Test(viewers, one_that_was_shown_nothing_gets_a_complete_capture)
{
    fixture_open();
    ct_assert_text(ct_server_listing(fixture_end(fixture_connect(69))), "");
}

Test(viewers, waiting_for_the_first_has_a_time_out)
{
    struct ct_error error;

    fixture_open();
    cr_assert_eq(ct_tracy_await_viewer(fixture_sink, ct_now() + CT_MS, &error), -ETIMEDOUT);
    ct_assert_contains(error.text, "no Tracy viewer connected");
    cr_assert_not(ct_tracy_viewer_number(fixture_sink));

    struct ct_server *server = ct_server_start(ct_tracy_port(fixture_sink), 82);

    cr_assert_eq(ct_tracy_await_viewer(fixture_sink, ct_test_deadline(CT_TEST_TIMEOUT_S), &error),
                 0);
    cr_assert(ct_tracy_viewer_number(fixture_sink));
    fixture_end(server);
}

Test(viewers, an_idle_sink_asks_for_no_wake_up)
{
    fixture_open();
    cr_assert_eq(fixture_serve().deadline, CT_NEVER);

    struct ct_server *server = fixture_connect(82);

    fixture_write_every_kind();
    fixture_serve_until(server->pauses == 1);

    struct ct_poll_set interest = fixture_serve();

    cr_assert_eq(interest.deadline, CT_NEVER);
    cr_assert_eq(interest.count, 2); /* the viewer and the listener */
    for (size_t i = 0; i < interest.count; i++)
        cr_assert_eq(interest.fds[i].events, POLLIN);
    fixture_end(server);
}

/* Spans of random length, which hardly compress, until the viewer is gone or `stop` is set. */
static size_t put_noise(const atomic_bool *stop)
{
    static struct ct_prng random = {.state = 1};
    static uint64_t time;
    struct ct_event begin = ct_event_at(CT_BEGIN, 0, 0);
    size_t count = 0;

    begin.site = ct_site_named("noise");
    for (; ct_tracy_viewer_number(fixture_sink) && !(stop && *stop); count++) {
        begin.time = time += ct_prng_below(&random, 1 << 20);
        put(begin);
        put_end(0, time += ct_prng_below(&random, 1 << 20));
    }
    return count;
}

Test(viewers, one_that_stalls_for_long_is_dropped_and_costs_no_memory)
{
    fixture_open(.timeout = 200 * CT_MS);

    struct ct_server *server = fixture_connect(69);

    server->stalled = true;
    fixture_start(0);
    put_track(0, FIXTURE_PID, 71, "main", 0);
    put_span(0, "noise", 0, 0);
    fixture_flush();

    size_t before = ct_heap_in_use();

    put_noise(NULL);
    cr_assert_leq(ct_heap_in_use(), before + 64 * CT_KIB);
    ct_assert_contains(fixture_messages(), "dropped a Tracy viewer that had stopped reading");
    ct_server_leave(server);
    fixture_end(fixture_connect(82));
}

struct writer {
    struct ct_thread thread;
    atomic_bool stop;
    size_t spans;
};

static void write_and_close(void *argument)
{
    struct writer *writer = argument;

    writer->spans = put_noise(&writer->stop);
    fixture_close();
}

/* Returns once the sink, now on a library thread, is waiting for the server. */
static void stall(struct ct_server *server, struct writer *writer)
{
    struct ct_error error;

    server->stalled = true;
    cr_assert_eq(ct_thread_start(&writer->thread, "writer", write_and_close, writer, &error), 0);
    ct_wait_until(ct_thread_wait_time(&writer->thread) > 100 * CT_MS);
}

Test(viewers, one_that_stalls_and_recovers_misses_nothing_and_others_are_refused_meanwhile)
{
    struct ct_server *server = fixture_begin(76);
    int port = ct_tracy_port(fixture_sink);
    struct writer writer = {0};

    stall(server, &writer);
    cr_assert_eq(ct_server_finish(ct_server_start(port, 82))->status, 3);
    writer.stop = true;
    server->stalled = false;
    cr_assert(ct_thread_join(&writer.thread, CT_NEVER));
    cr_assert_eq(ct_server_count(ct_server_finish(server), CT_SEEN_ZONE, ""), writer.spans);
}

Test(viewers, one_that_stalls_does_not_hold_up_shutdown)
{
    struct ct_server *server = fixture_begin(82);
    struct writer writer = {0};

    stall(server, &writer);
    ct_thread_cancel_waits(&writer.thread, 0, 0);
    cr_assert(ct_thread_join(&writer.thread, ct_test_deadline(CT_TEST_TIMEOUT_S / 2)));
    ct_assert_contains(fixture_messages(), "gave up waiting for the Tracy viewer");
    ct_server_leave(server);
}

Test(viewers, one_that_never_disconnects_does_not_hold_up_close)
{
    fixture_open(.timeout = 50 * CT_MS);

    struct ct_server *server = fixture_connect(82);

    server->ignores_frames = true;
    fixture_close();
    cr_assert_not(ct_server_finish(server)->terminated);
    ct_assert_contains(fixture_messages(), "dropped a Tracy viewer that had stopped reading");
}
