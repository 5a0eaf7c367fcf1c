/* The sink stays within what a viewer can hold, and in bounded memory. */
#include <stdio.h>

#include "formats/tracy/capture.h"
#include "formats/tracy/fixture.h"

static const char *shown_name(const struct ct_seen *zone)
{
    return zone->label ? zone->label : zone->name;
}

/* Zone i must read `start` followed by i. */
static void assert_numbered(const struct ct_server *server, const char *start, size_t count)
{
    char name[32];

    cr_assert_eq(ct_server_count(server, CT_SEEN_ZONE, ""), count);
    for (size_t i = 0; i < count; i++) {
        snprintf(name, sizeof name, "%s%zu", start, i);
        if (strcmp(shown_name(&server->seen[i]), name) != 0)
            ct_assert_text(shown_name(&server->seen[i]), name);
    }
}

Test(limits, more_sites_than_tracy_holds_still_show_their_names)
{
    struct ct_server *server = fixture_begin(82);
    char name[32];

    for (size_t i = 0; i < 70000; i++) {
        snprintf(name, sizeof name, "site %zu", i);
        put_span(0, name, 2 * i, 2 * i + 1);
    }
    assert_numbered(fixture_end(server), "site ", 70000);
    cr_assert_eq(ct_server_count(server, CT_SEEN_ZONE, "site "), 2 * CT_TRACY_LOCATIONS_MAX);
}

static void put_dynamic_spans(size_t from, size_t to)
{
    char name[32];

    for (size_t i = from; i < to; i++) {
        snprintf(name, sizeof name, "job %zu", i);
        put_text(CT_BEGIN, 0, "dynamic", 2 * i, name);
        put_end(0, 2 * i + 1);
    }
}

Test(limits, run_time_names_beyond_tracys_locations_become_labels)
{
    struct ct_server *server = fixture_begin(76);

    put_dynamic_spans(0, 50000);
    fixture_flush();
    assert_numbered(fixture_end(server), "job ", 50000);
    cr_assert_eq(ct_server_count(server, CT_SEEN_ZONE, "job "), CT_TRACY_LOCATIONS_MAX);
    ct_assert_text(server->seen[49999].name, "dynamic");
}

Test(limits, a_million_run_time_names_take_no_more_memory_than_the_first)
{
    struct ct_server *server = fixture_begin(82);

    server->ignores_frames = true;
    put_dynamic_spans(0, 50000);
    fixture_flush();

    size_t before = ct_heap_in_use();

    put_dynamic_spans(50000, 1000000);
    fixture_flush();
    cr_assert_eq(ct_heap_in_use(), before);
    cr_assert(ct_tracy_viewer_number(fixture_sink));
    fixture_leave(server);
    fixture_close();
}

Test(limits, texts_stop_at_the_limit_but_repeats_do_not_count)
{
    fixture_open(.text_limit = 4);

    struct ct_server *server = fixture_connect(82);

    fixture_start(0);
    put_track(0, FIXTURE_PID, 71, "main", 0);
    for (uint64_t i = 0; i < 100; i++) {
        put_named(CT_BEGIN, 0, "same", 2 * i);
        put_value(CT_ARG, 0, "a", 2 * i, 0, 1);
        put_value(CT_ARG, 0, "b", 2 * i, 0, 2);
        put_end(0, 2 * i + 1);
    }
    put_text(CT_LOG, 0, "%d left", 300, "2 left");
    put_named(CT_BEGIN, 0, "late", 301);
    put_value(CT_ARG, 0, "c", 301, 0, 3);
    put_text(CT_LOG, 0, "%d left", 302, "1 left");
    put(ct_event_with(CT_DROPPED, 0, 303, &(struct ct_loss){1, 1}, sizeof(struct ct_loss)));
    put_end(0, 304);

    const char *listing = ct_server_listing(fixture_end(server));

    cr_assert_eq(ct_test_count(listing, "|a=1;b=2\n"), 100);
    ct_assert_contains(listing, "message main|warn: 2 left (loop.c:12)|300\n"
                                "zone main|late|301-304\n"
                                "message main|%d left|302\n"
                                "message main|cactus_trace.dropped|303\n");
    cr_assert_eq(ct_server_count(server, CT_SEEN_MESSAGE, "cactus_trace: Tracy can hold no"), 1);
}

Test(limits, plots_beyond_the_limit_become_messages)
{
    struct ct_server *server = fixture_begin(69);

    for (size_t i = 0; i < CT_TRACY_SERIES_MAX + 5; i++)
        put_value(CT_COUNTER, 0, ct_test_format("plot %zu", i), i, 0, 7);
    cr_assert_eq(ct_server_count(fixture_end(server), CT_SEEN_POINT, "plot "), CT_TRACY_SERIES_MAX);
    cr_assert_eq(ct_server_count(server, CT_SEEN_MESSAGE, "plot "), 5);
}

/* Three at a time, and the later ones come first, as runs from different rings may. */
static struct ct_server *run_short_threads(size_t count, bool numbered)
{
    struct ct_server *server = fixture_begin(82);
    char name[32] = "worker";

    for (size_t i = 0; i < count; i++) {
        uint32_t track = 1 + (uint32_t)(i % 3);
        uint64_t time = 100 * (i / 3) + 10 * (3 - i % 3);

        if (numbered)
            snprintf(name, sizeof name, "worker %zu", i);
        put_track(track, FIXTURE_PID, 100 + (int32_t)(i % 30000), name, time);
        put_span(track, "job", time + 1, time + 26);
        put(ct_event_at(CT_TRACK_END, track, time + 27));
    }
    cr_assert_eq(ct_server_count(fixture_end(server), CT_SEEN_ZONE, "job"), count);
    for (size_t i = 0; i < server->count; i++)
        if (server->seen[i].kind == CT_SEEN_ZONE &&
            server->seen[i].end != server->seen[i].time + 25)
            cr_assert_fail("a zone has lost its true length");
    return server;
}

Test(limits, short_lived_threads_of_one_name_share_rows)
{
    const struct ct_server *server = run_short_threads(50000, false);

    cr_assert_leq(server->threads.count, CT_TRACY_OWN_ROWS + 4);
    for (size_t i = 0; i < server->count; i++)
        if (server->seen[i].kind == CT_SEEN_ZONE)
            ct_assert_text(server->seen[i].row, "worker");
}

Test(limits, short_lived_threads_of_many_names_end_up_on_common_rows)
{
    const struct ct_server *server = run_short_threads(50000, true);
    const char *listing = ct_server_listing(server);

    cr_assert_leq(server->threads.count, CT_TRACY_NAMED_ROWS + 4);
    ct_assert_contains(listing, "zone worker 4095|job|");
    ct_assert_contains(listing, "zone other threads 1|job|");
    ct_assert_contains(listing, "|cactus_trace: this is now worker 49999 (thread 20099)|");
}

Test(limits, what_finds_no_row_is_reported_as_lost)
{
    struct ct_server *server = fixture_begin(74);

    for (uint32_t track = 1; track <= CT_TRACY_ROWS_MAX + 3; track++) {
        put_track(track, FIXTURE_PID, 100 + (int32_t)track, ct_test_format("t%u", track), 0);
        put_span(track, "job", 1, 2);
        put_named(CT_INSTANT, track, "done", 3);
    }
    cr_assert_eq(ct_server_count(fixture_end(server), CT_SEEN_ZONE, "job"), CT_TRACY_ROWS_MAX);
    ct_assert_text(ct_server_find(server, CT_SEEN_MESSAGE, "cactus_trace.dropped")->name,
                   "cactus_trace.dropped: spans=3 events=3");
}

Test(limits, a_capture_ends_whole_at_39_hours_and_the_next_goes_on)
{
    const uint64_t time_limit = CT_TRACY_TICK_LIMIT;
    struct ct_server *first = fixture_begin(82);

    put_named(CT_BEGIN, 0, "outer", 1);
    put_span(0, "tick", time_limit - 20, time_limit - 10);
    put_span(0, "tick", time_limit + 10, time_limit + 20);
    fixture_serve_until(first->left);
    cr_assert(ct_server_finish(first)->terminated);
    ct_assert_text(ct_server_listing(first), "zone main|outer|1-140399999999991|cut=end\n"
                                             "zone main|tick|140399999999980-140399999999990\n");
    ct_server_find(first, CT_SEEN_MESSAGE, "cactus_trace: Tracy's timeline ends after 39 hours");
    ct_assert_contains(fixture_messages(), "39 hours");

    struct ct_server *second = fixture_connect(82);

    put_span(0, "tick", time_limit + 30, time_limit + 40);
    ct_assert_contains(ct_server_listing(fixture_end(second)),
                       "zone main|tick|140400000000030-140400000000040\n");
}
