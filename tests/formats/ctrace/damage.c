/* What the reader makes of files that are cut, corrupted or of another format. */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/alloc.h"
#include "formats/ctrace/block.h"
#include "formats/ctrace/ctrace.h"
#include "formats/ctrace/reader.h"
#include "support/streams/generate.h"
#include "support/test.h"

#define STEP 100
#define BLOCKS_MAX 64

/* Block 0 is empty, and block n holds the events from (n - 1) * STEP on. */
struct trace {
    const struct ct_recorded_window *recorded;
    uint8_t *bytes;
    size_t size, blocks;
    size_t starts[BLOCKS_MAX + 1];
};

static struct trace make_trace(uint64_t seed, size_t events)
{
    struct trace trace = {.recorded = ct_generate_stream(seed, events)};
    struct ct_block_header header;

    trace.bytes = (uint8_t *)ct_window_save(trace.recorded, "t.ctrace", STEP, &trace.size);
    for (size_t at = 0; at < trace.size; trace.starts[++trace.blocks] = at) {
        cr_assert(ct_block_header_read(trace.bytes + at, &header) && trace.blocks < BLOCKS_MAX);
        at += CT_BLOCK_HEADER_SIZE + header.size;
    }
    cr_assert_gt(trace.blocks, events / STEP);
    return trace;
}

/*
 * Checks that `read` has exactly the trace's events outside [from, to), each unchanged. For those
 * inside it must have a gap, or a crash if its end is missing.
 */
static void assert_all_but(const struct ct_recording *read, const struct trace *trace, size_t from,
                           size_t to)
{
    cr_assert(read->failure == 0 && read->count == 1, "%s", read->error.text);

    const struct ct_event *got = read->windows[0].events, *end = got + read->windows[0].count;

    for (size_t i = 0; i < trace->recorded->count; i++) {
        if ((i >= from && i < to) || ct_is_structural_or_cut(&trace->recorded->events[i]))
            continue;
        while (got < end && (ct_is_structural_or_cut(got) || got->kind == CT_GAP))
            got++;
        if (got == end ||
            strcmp(ct_event_line(got), ct_event_line(&trace->recorded->events[i])) != 0)
            cr_assert_fail("no %s", ct_event_line(&trace->recorded->events[i]));
        got++;
    }
    for (; got < end; got++)
        cr_assert(ct_is_structural_or_cut(got) || got->kind == CT_CRASH);
    cr_assert_eq(ct_window_count(read->windows, CT_CRASH, NULL), to == SIZE_MAX);
    cr_assert_eq(ct_window_count(read->windows, CT_GAP, NULL), to != SIZE_MAX);
}

Test(ctrace_damage, a_cut_file_gives_every_whole_block)
{
    struct trace trace = make_trace(1, 1000);

    for (size_t block = 1; block < trace.blocks; block++) {
        const size_t extras[] = {0, 3, 20, CT_BLOCK_HEADER_SIZE, 60};

        for (size_t i = 0; i < CT_COUNT(extras); i++) {
            const struct ct_recording *read =
                ct_recording_of_bytes(trace.bytes, trace.starts[block] + extras[i], SIZE_MAX);

            assert_all_but(read, &trace, (block - 1) * STEP, SIZE_MAX);
            ct_assert_contains(read->damage, "the trace of process 40 has no end");
            cr_assert_eq(ct_test_count(read->damage, "a block is cut short"), i > 0);
        }
    }
}

Test(ctrace_damage, a_flipped_bit_costs_one_block_and_the_reader_counts_its_events)
{
    struct ct_prng random = {1};

    for (uint64_t seed = 0; seed < 5; seed++) {
        struct trace trace = make_trace(seed, 2000);

        for (size_t block = 1; block < trace.blocks - 2; block++) {
            size_t start = trace.starts[block], size = trace.starts[block + 1] - start;
            size_t at = start + ct_prng_below(&random, seed ? size : CT_BLOCK_HEADER_SIZE);
            struct ct_recorded_window lost = {.events = trace.recorded->events + (block - 1) * STEP,
                                              .count = STEP};

            trace.bytes[at] ^= 4;

            const struct ct_recording *read = ct_recording_of_bytes(trace.bytes, trace.size, 999);

            trace.bytes[at] ^= 4;
            assert_all_but(read, &trace, (block - 1) * STEP, block * STEP);
            ct_assert_contains(read->damage,
                               ct_test_format("%zu bytes from offset %zu are", size, start));
            ct_assert_contains(read->damage,
                               ct_test_format("\n%zu events are missing",
                                              STEP - ct_window_count(&lost, CT_PROGRESS, NULL)));
        }
    }
}

Test(ctrace_damage, a_file_that_lost_its_start_gives_the_rest)
{
    struct trace trace = make_trace(3, 1000);
    size_t from = trace.starts[4] + 5;
    const struct ct_recording *read =
        ct_recording_of_bytes(trace.bytes + from, trace.size - from, SIZE_MAX);

    assert_all_but(read, &trace, 0, (size_t)4 * STEP);
    ct_assert_contains(read->damage, "events are missing, from about 0.000 s");
    cr_assert_eq(read->windows[0].window.process.pid, 40);
}

Test(ctrace_damage, a_torn_block_hides_none_of_those_behind_it)
{
    struct trace trace = make_trace(3, 1000);

    ct_window_save(ct_generate_stream(4, 0), "small.ctrace", 1, NULL);
    ct_shell("(head -c %zu t.ctrace; cat small.ctrace) >joined", trace.starts[3] + 30);

    const struct ct_recording *read = ct_recording_of_file("joined");

    cr_assert_eq(read->count, 2);
    ct_assert_same_window(&read->windows[1], ct_generate_stream(4, 0));
}

Test(ctrace_damage, a_repeated_block_is_left_out)
{
    struct trace trace = make_trace(3, 1000);

    ct_shell("(head -c %zu t.ctrace; tail -c +%zu t.ctrace) >twice", trace.starts[4],
             trace.starts[3] + 1);

    const struct ct_recording *read = ct_recording_of_file("twice");

    ct_assert_same_window(read->windows, trace.recorded);
    ct_assert_contains(read->damage, "is out of order");
}

static void assert_refused(const void *bytes, size_t size, int code, const char *cause)
{
    const struct ct_recording *read = ct_recording_of_bytes(bytes, size, SIZE_MAX);

    cr_assert(read->failure == -code && read->count == 0);
    ct_assert_contains(read->error.text, cause);
}

Test(ctrace_damage, other_input_is_refused_with_its_cause)
{
    uint8_t *block = ct_test_keep(calloc(2, CT_PAYLOAD_MAX));

    assert_refused("", 0, ENODATA, "it is empty");
    assert_refused("[{\"ph\":\"X\"}]", 12, EINVAL, "it is not in the .ctrace format");
    ct_block_header_write(block, CT_CTRACE_VERSION + 1, CT_BLOCK_OF_EVENTS, 0);
    assert_refused(block, CT_BLOCK_HEADER_SIZE, ENOTSUP,
                   "it is in version 3 of the .ctrace format");
    ct_block_header_write(block, CT_CTRACE_VERSION, CT_BLOCK_OF_EVENTS, CT_PAYLOAD_MAX + 1);
    assert_refused(block, CT_BLOCK_HEADER_SIZE, EBADMSG, "a length above the format's limit");
}

static void assert_file_refused(int fd, int code, const char *cause)
{
    struct ct_ctrace_reader *reader = ct_ctrace_reader_new();
    struct ct_ctrace_item item;
    struct ct_error error;

    cr_assert_eq(ct_ctrace_read(reader, fd, &item, &error), -code);
    ct_assert_contains(error.text, cause);
    cr_assert_lt(ct_heap_in_use(), 3 * CT_MIB);
    ct_ctrace_reader_free(reader);
}

Test(ctrace_damage, endless_or_unreadable_input_is_refused)
{
    int zeros = memfd_create("zeros", MFD_CLOEXEC);
    int directory = open("/", O_RDONLY | O_CLOEXEC);

    cr_assert_eq(ftruncate(zeros, 1024 * CT_MIB), 0);
    assert_file_refused(zeros, EINVAL, "not in the .ctrace");
    cr_assert_lt((size_t)lseek(zeros, 0, SEEK_CUR), 4 * CT_MIB);
    assert_file_refused(directory, EISDIR, "Is a directory");
    close(zeros);
    close(directory);
}

Test(ctrace_damage, a_full_disk_leaves_whole_blocks)
{
    struct trace trace = make_trace(1, 1000);
    struct rlimit usual, limit;
    struct ct_error error;
    struct ct_file *file;

    cr_assert_eq(ct_file_new(&file, ct_test_path("full.ctrace"), &error), 0);
    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &usual);
    limit = (struct rlimit){trace.starts[3] + 10, usual.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);

    struct ct_sink *sink = ct_ctrace_sink(file);
    int code = ct_sink_start(sink, &trace.recorded->window, &error);

    for (size_t at = 0; code == 0; at += STEP) {
        ct_sink_write(sink, trace.recorded->events + at, STEP, &error);
        code = ct_sink_flush(sink, &error);
    }
    ct_sink_stop(sink, trace.recorded->stop_time, &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    cr_assert(code == -EFBIG && file->size == trace.starts[3]);
    assert_all_but(ct_recording_of_file("full.ctrace"), &trace, (size_t)2 * STEP, SIZE_MAX);
    ct_sink_close(sink);
    ct_file_free(file);
}
