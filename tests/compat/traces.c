/* Each release's .ctrace files and black boxes must open whole. Neither they nor their listings may
 * change. */
#include "compat/listing.h"
#include "support/streams/recording.h"
#include "support/test.h"

static const char *stored(const char *name)
{
    return ct_test_source(ct_test_format("tests/compat/%s", name));
}

static const char *list_contents(const char *trace)
{
    const struct ct_recording *read = ct_recording_of_file(trace);
    FILE *listing = fopen(ct_test_path("listing.txt"), "we");

    cr_assert(listing && read->failure == 0 && read->count == 1);
    ct_assert_text(read->damage, "");
    ct_list_exactly(listing, read->windows->events, read->windows->count);
    cr_assert_eq(fclose(listing), 0);
    return "listing.txt";
}

static void assert_contents(const char *trace, const char *listing)
{
    ct_shell("gunzip -cf '%s' | diff - %s", stored(listing), list_contents(trace));
}

/* Release 1 wrote it while program.c ran with "overflow" and CACTUS_TRACE_SCHED=on. */
Test(released_traces, a_recording_with_every_kind_of_event_opens_whole)
{
    assert_contents(stored("release_1/recorded.ctrace"), "release_1/recorded.txt");
}

Test(released_traces, a_generated_stream_of_two_processes_opens_whole)
{
    assert_contents(stored("release_1/generated.ctrace"), "release_1/generated.txt");
    assert_contents(stored("format_2/generated.ctrace"), "release_1/generated.txt");
}

/* tests/programs/host_doomed left the box, in its scenario "count". The trace is from that box. */
Test(released_traces, a_black_box_and_its_trace_open_whole)
{
    ct_shell("gunzip -c '%s' >box && '%s' recover box -o recovered.ctrace",
             stored("black_box_1/killed.blackbox.gz"), ct_test_built("bin/cactus-trace"));
    assert_contents("recovered.ctrace", "black_box_1/killed.txt.gz");
    assert_contents(stored("format_2/killed.ctrace"), "black_box_1/killed.txt.gz");
}
