/* A trace that could not be completed still loads, and says that it is incomplete. */
#include <signal.h>
#include <sys/resource.h>

#include "formats/ctf/fixture.h"
#include "runtime/fixture.h"

#define GAP(cause) "\"gaps\" lane = 2147483647, cause = \"" cause "\"\n"

Test(failures, a_killed_process_leaves_what_was_flushed_and_a_gap)
{
    ct_assert_status(run_program("OUTPUT=ctf:a", "traced", "'spans 200' open flush crash"),
                     128 + SIGKILL);

    const char *events = events_of("a"), *gap = strstr(events, GAP("no_end"));

    cr_assert_eq(count_of(events, "span_end"), 200);
    cr_assert(gap && !strstr(gap, "\"work\""), "%s", events);
    ct_assert_contains(events, "name = \"open\"");
}

/* SIGKILL can end a write() there. The flushes end packets in the middle of pages. */
Test(failures, a_stream_that_ends_at_any_page_boundary_loads)
{
    size_t size, later = SIZE_MAX;

    run_program("OUTPUT=ctf:a", "traced", "'spans 30' flush 'spans 100' flush 'spans 250'");
    ct_test_read("a/stream_0", &size);
    cr_assert_gt(size, 4 * 4096);
    for (size_t pages = size / 4096; pages > 0; pages--) {
        ct_shell("truncate -s %zu a/stream_0", pages * 4096);

        const size_t count = count_of(events_of("a"), "span_end");

        cr_assert(count > 0 && count < later);
        later = count;
    }
}

static struct ct_child *run_on_small_disk(const char *size, const char *output)
{
    const char *mount = ct_test_format("mkdir -p disk; mount -t tmpfs -o size=%s none disk", size);

    return ct_run(.argv =
                      unshared("", mount,
                               CT_LIST("sh", "-ec", "\"$0\" 'spans 5000' flush; cp -r disk copy",
                                       ct_test_built("tests/programs/traced"))),
                  .env = CT_LIST(ct_test_format("CACTUS_TRACE_OUTPUT=%s", output)));
}

Test(failures, a_full_disk_ends_the_trace_with_a_gap)
{
    const struct ct_child *child = run_on_small_disk("256k", "ctf:disk/a,ctf:whole");
    const char *events = events_of("copy/a");

    ct_assert_status(child, 0);
    cr_assert_eq(ct_test_count(child->err, "/disk/a: No space left on device"), 1, "%s",
                 child->err);
    cr_assert(count_of(events, "span_end") > 500 && count_of(events, "span_end") < 5000);
    ct_assert_contains(events, GAP("output_failed"));
    cr_assert_eq(count_of(events_of("whole"), "span_end"), 5000);
}

Test(failures, no_room_for_the_metadata_leaves_no_broken_trace)
{
    const struct ct_child *child = run_on_small_disk("4k", "ctf:disk/a");

    ct_assert_contains(child->err, "/disk/a: No space left on device");
    cr_assert_null(strstr(child->err, "wrote"), "%s", child->err);
    ct_assert_text(ct_shell("find copy -type f"), "");
}

Test(failures, a_size_limit_inside_an_event_of_several_pages_loses_only_that)
{
    static const char text[CT_TEXT_MAX];
    static const struct ct_track thread = {.tid = 7};
    const struct ct_event events[] = {
        ct_track_event(0, 1, &thread),
        ct_event_with(CT_SNAPSHOT, 0, 2, text, sizeof text),
        ct_event_with(CT_CRASH, 0, 3, text, sizeof text),
    };
    struct ct_sink *sink = sink_for("a");
    struct ct_error error;
    struct rlimit usual;

    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){30000, usual.rlim_max});
    cr_assert_eq(ct_sink_start(sink, &(struct ct_window){0}, &error), 0);
    cr_assert_eq(ct_sink_write(sink, events, CT_COUNT(events), &error), 0);
    cr_assert_eq(ct_sink_stop(sink, 4, &error), -EFBIG);
    setrlimit(RLIMIT_FSIZE, &usual);
    ct_sink_close(sink);

    const char *read = events_of("a");

    cr_assert(count_of(read, "snapshot") == 1 && count_of(read, "crash") == 0);
    ct_assert_contains(read, GAP("output_failed"));
}

Test(failures, a_directory_that_is_deleted_is_reported)
{
    struct ct_child *child =
        ct_spawn(.argv = CT_LIST(ct_test_built("tests/programs/traced"), "flush"),
                 .env = CT_LIST("CACTUS_TRACE_OUTPUT=ctf:a"));

    ct_child_wait_line(child, "done flush");
    ct_shell("rm -r a");
    ct_child_send(child, "spans 1\n");
    ct_assert_status(ct_child_wait(child), 0);
    ct_assert_contains(child->err, ct_test_path("a"));
    cr_assert_null(strstr(child->err, "wrote"), "%s", child->err);
}
