/* What is written as .ctrace is read back exactly, from a file or a socket. */
#include <fcntl.h>
#include <lz4frame.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/alloc.h"
#include "chunk/varint.h"
#include "formats/chrome/chrome.h"
#include "formats/ctrace/block.h"
#include "formats/ctrace/ctrace.h"
#include "formats/ctrace/reader.h"
#include "formats/perfetto/perfetto.h"
#include "stream/site.h"
#include "support/streams/generate.h"
#include "support/test.h"

static void assert_holds(const struct ct_recording *read, const struct ct_recorded_window *recorded)
{
    cr_assert_eq(read->failure, 0, "%s", read->error.text);
    ct_assert_text(read->damage, "");
    cr_assert_eq(read->count, 1);
    ct_assert_same_window(&read->windows[0], recorded);
}

Test(ctrace, keeps_every_kind_of_event_wherever_blocks_and_reads_end)
{
    static const struct {
        size_t events, write_step, read_step;
    } cases[] = {{0, 1, 1}, {500, 1, 1}, {5000, 37, 100}, {60000, SIZE_MAX, SIZE_MAX}};

    for (uint64_t seed = 0; seed < 2 * CT_COUNT(cases); seed++) {
        const struct ct_recorded_window *recorded =
            ct_generate_stream(seed, cases[seed / 2].events);
        size_t size;
        const char *bytes = ct_window_save(recorded, "t.ctrace", cases[seed / 2].write_step, &size);

        assert_holds(ct_recording_of_bytes(bytes, size, cases[seed / 2].read_step), recorded);
    }
}

Test(ctrace, converts_to_the_bytes_that_the_live_sinks_write)
{
    struct ct_sink *(*const makers[])(struct ct_file *) = {ct_chrome_sink, ct_perfetto_sink};
    const struct ct_recorded_window *recorded = ct_generate_stream(7, 5000);

    ct_window_save(recorded, "t.ctrace", 100, NULL);
    for (size_t i = 0; i < CT_COUNT(makers); i++) {
        size_t live_size, size;
        const char *live = ct_window_save_as(makers[i], recorded, "live", SIZE_MAX, &live_size);
        const char *converted = ct_window_save_as(
            makers[i], ct_recording_of_file("t.ctrace")->windows, "converted", SIZE_MAX, &size);

        cr_assert(size > 10000 && size == live_size && memcmp(live, converted, size) == 0);
    }
}

Test(ctrace, keeps_the_deepest_nesting_with_the_longest_names)
{
    static char text[CT_TEXT_MAX];
    struct ct_recording *made = ct_recording_new();
    struct ct_track info = {.tid = 1};
    struct ct_event event = ct_event_with(CT_TRACK, CT_TRACK_MAX - 1, 1, &info, sizeof info);
    struct ct_prng random = {1};
    uint32_t sites[CT_DEPTH_MAX];

    ct_sink_start(&made->sink, &(struct ct_window){0}, NULL);
    ct_sink_write(&made->sink, &event, 1, NULL);
    for (uint32_t i = 0; i < CT_DEPTH_MAX; i++) {
        for (size_t at = 0; at < sizeof text - 1; at++)
            text[at] = (char)(1 + ct_prng_below(&random, 127));
        event = ct_event_with(CT_BEGIN, event.track, 2, text, sizeof text);
        event.flags = CT_TEXT;
        event.site = sites[i] = ct_site_intern(&(struct ct_site){text, text, text, text, i, 0});
        ct_sink_write(&made->sink, &event, 1, NULL);
    }
    for (size_t i = CT_DEPTH_MAX; i-- > 0;) {
        event = ct_event_at(CT_END, event.track, 3);
        event.site = sites[i];
        ct_sink_write(&made->sink, &event, 1, NULL);
    }
    ct_sink_stop(&made->sink, 4, NULL);
    ct_window_save(made->windows, "t.ctrace", SIZE_MAX, NULL);
    assert_holds(ct_recording_of_file("t.ctrace"), made->windows);
}

Test(ctrace, reads_files_that_were_joined_with_cat)
{
    const struct ct_recorded_window *first = ct_generate_stream(1, 300),
                                    *second = ct_generate_stream(2, 300);

    ct_window_save(first, "a.ctrace", 50, NULL);
    ct_window_save(second, "b.ctrace", 50, NULL);
    ct_shell("cat a.ctrace b.ctrace b.ctrace >all.ctrace");

    const struct ct_recording *read = ct_recording_of_file("all.ctrace");

    ct_assert_text(read->damage, "");
    cr_assert_eq(read->count, 3);
    ct_assert_same_window(&read->windows[0], first);
    ct_assert_same_window(&read->windows[2], second);
}

static enum ct_ctrace_item_kind read_item(struct ct_ctrace_reader *reader, int fd)
{
    struct ct_ctrace_item item;
    struct ct_error error;

    cr_assert_eq(ct_ctrace_read(reader, fd, &item, &error), 0, "%s", error.text);
    return item.kind;
}

Test(ctrace, streams_over_a_socket_without_blocking_the_reader)
{
    struct ct_ctrace_reader *reader = ct_ctrace_reader_new();
    struct ct_event progress = ct_event_at(CT_PROGRESS, 0, 9);
    struct ct_error error;
    struct ct_file *file;
    int ends[2];

    cr_assert_eq(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends), 0);
    cr_assert_eq(ct_file_borrow(&file, ends[0], "the socket", &error), 0);

    struct ct_sink *sink = ct_ctrace_sink(file);

    for (int window = 0; window < 2; window++) {
        cr_assert_eq(read_item(reader, ends[1]), CT_CTRACE_NEED_INPUT);
        ct_sink_start(sink, &(struct ct_window){.time = 1}, &error);
        cr_assert_eq(read_item(reader, ends[1]), CT_CTRACE_START);
        ct_sink_write(sink, &progress, 1, &error);
        ct_sink_flush(sink, &error);
        cr_assert_eq(read_item(reader, ends[1]), CT_CTRACE_EVENTS);
        ct_sink_stop(sink, 10, &error);
        cr_assert_eq(read_item(reader, ends[1]), CT_CTRACE_STOP);
    }
    close(ends[0]);
    cr_assert_eq(read_item(reader, ends[1]), CT_CTRACE_END);
    ct_sink_close(sink);
    ct_file_free(file);
    ct_ctrace_reader_free(reader);
    cr_assert_eq(ct_heap_in_use(), 0);
}

Test(ctrace, an_idle_file_does_not_grow)
{
    struct ct_error error;
    struct ct_file *file;

    cr_assert_eq(ct_file_new(&file, ct_test_path("t.ctrace"), &error), 0);

    struct ct_sink *sink = ct_ctrace_sink(file);

    cr_assert_eq(ct_sink_start(sink, &(struct ct_window){0}, &error), 0);

    uint64_t size = file->size;

    for (uint64_t time = 0; time < 100; time++) {
        struct ct_event progress = ct_event_at(CT_PROGRESS, 0, time);

        cr_assert_eq(ct_sink_write(sink, &progress, 1, &error), 0);
        cr_assert_eq(ct_sink_flush(sink, &error), 0);
    }
    cr_assert_eq(file->size, size);
    cr_assert_eq(ct_sink_stop(sink, 100, &error), 0);
    cr_assert_gt(file->size, size);
    ct_sink_close(sink);
    ct_file_free(file);
}

Test(ctrace, the_checksum_is_the_one_that_ends_an_lz4_frame)
{
    LZ4F_preferences_t preferences = {.frameInfo.contentChecksumFlag = LZ4F_contentChecksumEnabled};
    struct ct_prng random = {1};
    uint8_t data[100], frame[256];

    for (size_t size = 0; size < sizeof data; data[size++] = (uint8_t)ct_prng_next(&random)) {
        size_t length = LZ4F_compressFrame(frame, sizeof frame, data, size, &preferences);

        cr_assert(!LZ4F_isError(length));
        cr_assert_eq(ct_checksum(data, size), ct_load_fixed(frame + length - 4, 4));
    }
}
