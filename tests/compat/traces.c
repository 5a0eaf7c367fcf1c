/* Each release's .ctrace files must open whole. Neither they nor their listings may change. */
#include "compat/listing.h"
#include "support/streams/recording.h"
#include "support/test.h"

static void assert_contents(const char *name)
{
    const char *stem = ct_test_source(ct_test_format("tests/compat/%s", name));
    const struct ct_recording *read = ct_recording_of_file(ct_test_format("%s.ctrace", stem));
    FILE *listing = fopen(ct_test_path("listing.txt"), "we");

    cr_assert(listing && read->failure == 0 && read->count == 1);
    ct_assert_text(read->damage, "");
    ct_list_exactly(listing, read->windows->events, read->windows->count);
    cr_assert_eq(fclose(listing), 0);
    ct_shell("diff '%s.txt' listing.txt", stem);
}

/* Release 1 wrote it while program.c ran with "overflow" and CACTUS_TRACE_SCHED=on. */
Test(released_traces, a_recording_with_every_kind_of_event_opens_whole)
{
    assert_contents("release_1/recorded");
}

Test(released_traces, a_generated_stream_of_two_processes_opens_whole)
{
    assert_contents("release_1/generated");
}
