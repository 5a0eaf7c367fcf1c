/* Rotation, and the retention of its files. */
#include "stream/rotation.h"

#include <stdlib.h>

#include "formats/chrome/chrome.h"
#include "formats/ctrace/ctrace.h"
#include "formats/perfetto/perfetto.h"
#include "stream/site.h"
#include "support/streams/generate.h"
#include "support/test.h"

static struct ct_file *new_file(const char *name)
{
    struct ct_error error;
    struct ct_file *file;

    cr_assert_eq(ct_file_new(&file, ct_test_path(name), &error), 0);
    return file;
}

/* Writes the window through a rotation. Returns the number of files. */
static size_t rotate(const struct ct_recorded_window *recorded,
                     struct ct_sink *(*make)(struct ct_file *), const char *extension,
                     uint64_t size, size_t step)
{
    struct ct_file *file = new_file(ct_test_format("t.%s", extension));
    struct ct_sink *sink = ct_rotation(make(file), file, size);
    size_t count;

    ct_window_write(recorded, sink, step);
    ct_sink_close(sink);
    ct_file_free(file);
    ct_test_glob(ct_test_format("t*.%s", extension), &count);
    return count;
}

static const char *piece(size_t number, const char *extension)
{
    return number ? ct_test_format("t.%zu.%s", number, extension)
                  : ct_test_format("t.%s", extension);
}

static void assert_pieces_join_up(const struct ct_recorded_window *recorded, size_t count,
                                  size_t size_limit)
{
    uint64_t time = recorded->window.time;
    size_t at = 0, size;

    for (size_t i = 0; i < count; i++) {
        const struct ct_recording *read = ct_recording_of_file(piece(i, "ctrace"));

        ct_assert_text(read->damage, "");
        cr_assert(read->count == 1 && read->windows->window.time == time);
        cr_assert_eq(read->windows->window.process.key, recorded->window.process.key);
        at = ct_assert_part_of(read->windows, recorded, at);
        time = read->windows->stop_time;
        ct_test_read(piece(i, "ctrace"), &size);
        cr_assert_leq(size, size_limit);
    }
    cr_assert(at == recorded->count && time == recorded->stop_time);
}

Test(rotation, every_event_is_in_exactly_one_complete_piece)
{
    const struct ct_recorded_window *recorded = ct_generate_stream(1, 30000);
    size_t count = rotate(recorded, ct_ctrace_sink, "ctrace", 32 * CT_KIB, 50);

    cr_assert_gt(count, 10);
    assert_pieces_join_up(recorded, count, 48 * CT_KIB);
}

Test(rotation, a_size_of_one_byte_still_ends)
{
    const struct ct_recorded_window *recorded = ct_generate_stream(2, 3000);
    size_t count = rotate(recorded, ct_ctrace_sink, "ctrace", 1, 100);

    cr_assert_gt(count, 10);
    assert_pieces_join_up(recorded, count, 32 * CT_KIB);
}

/*
 * One span around `ticks` others. Unless `lag` is negative, a CT_PROGRESS follows each of those,
 * and its time is `lag` ns later.
 */
static const struct ct_recorded_window *make_loop(size_t ticks, int64_t lag)
{
    struct ct_recording *made = ct_recording_new();
    struct ct_track info = {.process = {.key = 1, .pid = 5}, .tid = 6};
    struct ct_event outer = ct_event_at(CT_BEGIN, 0, 1001), tick = outer;

    outer.site = ct_site_named("outer");
    tick.site = ct_site_named("tick");
    ct_sink_start(&made->sink, &(struct ct_window){1000, info.process}, NULL);
    ct_sink_write(&made->sink,
                  (struct ct_event[]){ct_event_with(CT_TRACK, 0, 1000, &info, sizeof info), outer},
                  2, NULL);
    for (size_t i = 0; i < 2 * ticks; i++) {
        tick.kind = i % 2 ? CT_END : CT_BEGIN;
        tick.time += 100;
        ct_sink_write(&made->sink, &tick, 1, NULL);
        if (i % 2 && lag >= 0)
            ct_sink_write(&made->sink,
                          (struct ct_event[]){ct_event_at(CT_PROGRESS, 0, tick.time + lag)}, 1,
                          NULL);
    }
    outer.kind = CT_END;
    outer.time = tick.time + 100;
    ct_sink_write(&made->sink, &outer, 1, NULL);
    ct_sink_stop(&made->sink, outer.time + 1000, NULL);
    return made->windows;
}

Test(rotation, a_huge_pass_is_cut_too)
{
    const struct ct_recorded_window *recorded = make_loop(300000, -1);
    size_t count = rotate(recorded, ct_ctrace_sink, "ctrace", 100 * CT_KIB, SIZE_MAX);

    cr_assert_geq(count, 3);
    assert_pieces_join_up(recorded, count, 256 * CT_KIB);
}

Test(rotation, an_event_from_before_its_piece_moves_to_the_start)
{
    struct ct_recording *given = ct_recording_new();
    struct ct_file full = {.size = 1000};
    struct ct_sink *sink = ct_rotation(&given->sink, &full, full.size);

    ct_window_write(make_loop(3, 150), sink, SIZE_MAX);
    ct_sink_close(sink);
    cr_assert_eq(given->count, 4);

    const struct ct_event *events = given->windows[1].events;

    cr_assert(events[1].site == ct_site_named("outer") && events[1].flags == CT_CUT);
    cr_assert(events[2].site == ct_site_named("tick") && events[2].flags == 0);
    cr_assert(given->windows[1].window.time == 1351 && events[2].time == 1351);
    cr_assert_eq(events[3].time, 1401);
}

static void assert_perfetto_reads_each(struct ct_sink *(*make)(struct ct_file *),
                                       const char *extension, uint64_t size)
{
    size_t count = rotate(make_loop(1000, 10), make, extension, size, 30);
    long ticks = 0;

    cr_assert(count >= 2 && count <= 4, "%zu pieces", count);
    for (size_t i = 0; i < count; i++) {
        const char *const *rows = ct_perfetto_query(
            piece(i, extension),
            CT_LIST("select name from slice where depth = 0",
                    "select count(*) from slice where name = 'tick' and depth = 1"));

        ct_assert_text(rows[0], "outer\n");
        ticks += strtol(rows[1], NULL, 10);
    }
    cr_assert_eq(ticks, 1000);
}

Test(rotation, each_chrome_piece_opens_by_itself)
{
    assert_perfetto_reads_each(ct_chrome_sink, "json", 60000);
}

Test(rotation, each_perfetto_piece_opens_by_itself)
{
    assert_perfetto_reads_each(ct_perfetto_sink, "pftrace", 20000);
}

Test(rotation, a_piece_that_cannot_be_created_is_an_error)
{
    const struct ct_recorded_window *recorded = ct_generate_stream(3, 3000);
    struct ct_error error;

    ct_shell("mkdir dir");

    struct ct_file *file = new_file("dir/t.ctrace");
    struct ct_sink *sink = ct_rotation(ct_ctrace_sink(file), file, 1);

    cr_assert_eq(ct_sink_start(sink, &recorded->window, &error), 0);
    ct_shell("mv dir moved");
    cr_assert_eq(ct_sink_write(sink, recorded->events, recorded->count, &error), -ENOENT);
    ct_assert_contains(error.text, "dir/t.1.ctrace");
    cr_assert_eq(ct_sink_stop(sink, recorded->stop_time, &error), 0);
    ct_assert_text(ct_recording_of_file("moved/t.ctrace")->damage, "");
    ct_sink_close(sink);
    ct_file_free(file);
}

static void write_one(struct ct_file *file)
{
    struct ct_error error;

    cr_assert(ct_file_open(file, &error) == 0 && ct_file_write(file, "ours", 4, &error) == 0);
    cr_assert_eq(ct_file_close(file, 0, &error), 0);
}

Test(retention, keeps_the_newest_and_deletes_only_what_this_run_wrote)
{
    struct ct_file *file = new_file("t.json");
    file->retention.limit = 4;
    ct_shell("echo old >t.json; echo old >t.3.json");
    for (int i = 0; i < 4; i++)
        write_one(file);
    ct_shell("rm t.1.json; echo new >t.1.json; touch -d '1 hour' t.1.json");
    ct_shell("mv t.2.json saved; ln -s saved t.2.json; echo note >>t.4.json");
    for (int i = 0; i < 5; i++)
        write_one(file);
    ct_assert_text(ct_shell("LC_ALL=C; echo saved t.*"),
                   "saved t.1.json t.10.json t.2.json t.3.json t.4.json t.7.json t.8.json "
                   "t.9.json t.json\n");
    ct_file_free(file);
}
