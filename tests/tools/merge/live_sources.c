/* The merger with live sources, as capture and serve use it. */
#include "base/time.h"
#include "merge/merger.h"
#include "stream/site.h"
#include "support/command/traces.h"

static struct ct_recording *out;
static struct ct_merger *merger;
static struct ct_error error;

static void set_up(void)
{
    struct ct_window window = {0, {.key = 99, .pid = 99}};

    out = ct_recording_new();
    ct_sink_start(&out->sink, &window, NULL);
    merger = ct_merger_new(&out->sink, &window, NULL);
}

static const struct ct_recorded_window *finish(void)
{
    cr_assert_eq(ct_merger_finish(merger, &error), 0);
    ct_sink_stop(&out->sink, ct_merger_totals(merger).end, NULL);
    ct_merger_free(merger);
    return out->windows;
}

static void start(struct ct_sink *peer, uint64_t key, int32_t pid, uint64_t ms)
{
    struct ct_window window = {ms * CT_MS, {.key = key, .pid = pid}};
    struct ct_track track = {window.process, CT_THREAD_TRACK, pid, ""};
    struct ct_event event = ct_event_with(CT_TRACK, 0, window.time, &track, sizeof track);

    cr_assert_eq(ct_sink_start(peer, &window, &error), 0);
    cr_assert_eq(ct_sink_write(peer, &event, 1, &error), 0);
}

static struct ct_sink *add_peer(int32_t pid)
{
    struct ct_sink *peer = ct_merger_add_live(merger, 0);

    start(peer, (uint64_t)pid, pid, 0);
    return peer;
}

static void send(struct ct_sink *peer, enum ct_kind kind, uint64_t ms)
{
    struct ct_event event = ct_event_at(kind, 0, ms * CT_MS);

    event.site = kind == CT_PROGRESS ? 0 : ct_site_named("x");
    cr_assert_eq(ct_sink_write(peer, &event, 1, &error), 0);
}

/* Advances the merger, and returns how many events of that kind it has written so far. */
static size_t advance(uint64_t overdue_ms, enum ct_kind kind)
{
    cr_assert_eq(ct_merger_advance(merger, overdue_ms * CT_MS, &error), 0);
    return ct_window_count(out->windows, kind, NULL);
}

Test(live_merge, an_end_waits_for_the_process_that_may_have_begun_it, .init = set_up)
{
    struct ct_sink *a = add_peer(1);
    struct ct_sink *b = add_peer(2);

    send(b, CT_FLOW_END, 20);
    send(b, CT_PROGRESS, 30);
    cr_assert_eq(advance(0, CT_FLOW_END), 0);
    send(a, CT_FLOW_BEGIN, 10);
    send(a, CT_PROGRESS, 25);
    cr_assert_eq(advance(0, CT_FLOW_END), 1);

    const struct ct_event *last = &out->windows->events[out->windows->count - 1];

    cr_assert(last->kind == CT_PROGRESS && last->time == 25 * CT_MS);
    ct_assert_text(ct_list_events(finish()),
                   "10000000 1/1 flow_begin x\n20000000 2/2 flow_end x\n");
}

Test(live_merge, a_stalled_process_holds_up_the_others_only_so_long, .init = set_up)
{
    struct ct_sink *stalled = add_peer(1);
    struct ct_sink *b = add_peer(2);

    send(b, CT_FLOW_END, 20);
    send(b, CT_PROGRESS, 100);
    cr_assert_eq(advance(19, CT_FLOW_END), 0);
    cr_assert_eq(advance(21, CT_FLOW_END), 1);
    send(stalled, CT_BEGIN, 9);
    send(stalled, CT_FLOW_BEGIN, 10);
    send(stalled, CT_END, 11);
    cr_assert_eq(advance(22, CT_END), 1);
    cr_assert_eq(ct_merger_totals(merger).late_markers, 1);
    ct_assert_text(ct_list_events(finish()),
                   "9000000 1/1 begin x\n10000000 1/1 instant x\n11000000 1/1 end x\n"
                   "20000000 2/2 flow_end x\n");
}

Test(live_merge, processes_crash_pause_and_return, .init = set_up)
{
    struct ct_sink *crashing = add_peer(1);
    struct ct_sink *pausing = add_peer(2);

    send(crashing, CT_BEGIN, 1);
    send(crashing, CT_INSTANT, 2);
    ct_sink_close(crashing);
    cr_assert_eq(ct_sink_stop(pausing, 3 * CT_MS, &error), 0);
    cr_assert_eq(advance(0, CT_TRACK_END), 2);

    struct ct_sink *restarted = ct_merger_add_live(merger, 0);

    start(restarted, 77, 1, 4);
    send(restarted, CT_FLOW_BEGIN, 5);
    send(restarted, CT_PROGRESS, 6);
    cr_assert_eq(advance(0, CT_FLOW_BEGIN), 1);
    start(pausing, 2, 2, 7);
    send(pausing, CT_INSTANT, 8);
    ct_assert_text(ct_list_events(finish()),
                   "1000000 1/1 begin x\n2000000 1/1 instant x\n2000001 1/1 end x cut\n"
                   "8000000 2/2 instant x\n5000000 10000001/1 flow_begin x\n");
}

Test(live_merge, any_interleaving_gives_the_same_events, .init = set_up)
{
    const struct ct_recorded_window *window = ct_generate_stream(1, 5000);
    struct ct_sink *peer = ct_merger_add_live(merger, 0);
    struct ct_sink *other = add_peer(1);
    struct ct_prng random = {1};

    ct_sink_start(peer, &window->window, &error);
    for (size_t at = 0, count; at < window->count; at += count) {
        count = ct_prng_below(&random, 100);
        count = CT_MIN(count, window->count - at);
        cr_assert_eq(ct_sink_write(peer, window->events + at, count, &error), 0);
        if (ct_prng_below(&random, 4) == 0)
            send(other, CT_PROGRESS, window->events[at].time / CT_MS);
        advance(0, CT_BEGIN);
    }
    ct_assert_same_lines(ct_list_events(finish()), ct_list_events(window));
}

Test(live_merge, the_backlog_is_bounded, .init = set_up)
{
    static const char text[CT_TEXT_MAX];
    struct ct_sink *busy = add_peer(2);
    struct ct_event log = ct_event_with(CT_LOG, 0, 40 * CT_MS, text, sizeof text);
    size_t sent = 0;

    add_peer(1);
    send(busy, CT_PROGRESS, 30);
    while (advance(0, CT_PROGRESS) == 0 && ct_window_count(out->windows, CT_LOG, NULL) == 0) {
        cr_assert_leq(sent++ * sizeof text, CT_MERGER_BACKLOG_MAX);
        cr_assert_eq(ct_sink_write(busy, &log, 1, &error), 0);
    }
    cr_assert_gt(sent, 1000);
    cr_assert_eq(ct_window_count(finish(), CT_LOG, NULL), sent);
}
