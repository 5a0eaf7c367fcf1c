/* Programs built with a released header, run against today's library. */
#include "compat/listing.h"
#include "support/streams/recording.h"
#include "support/test.h"

/* program.txt is what the program recorded with the library of its own release. */
static const struct ct_child *assert_same_events(const char *program, const char *const *env)
{
    const char *path = ct_test_built(ct_test_format("tests/compat/%s", program));
    const struct ct_child *child = ct_run(.argv = CT_LIST(path), .env = env);

    ct_assert_status(child, 0);

    const struct ct_recording *read = ct_recording_of_file("trace.ctrace");
    FILE *listing = fopen(ct_test_path("listing.txt"), "we");

    cr_assert(listing && read->failure == 0 && read->count == 1);
    ct_list_repeatable(listing, read->windows->events, read->windows->count);
    cr_assert_eq(fclose(listing), 0);
    ct_shell("LC_ALL=C sort --stable -t: -k1,1 listing.txt | diff '%s' -",
             ct_test_source("tests/compat/release_1/program.txt"));
    return child;
}

Test(released_programs, c_records_the_same_events)
{
    assert_same_events("program-c", NULL);
}

Test(released_programs, cxx_records_the_same_events)
{
    assert_same_events("program-cxx", NULL);
}

Test(released_programs, the_static_library_records_the_same_events)
{
    assert_same_events("program-static", NULL);
}

Test(released_programs, the_vdso_clock_records_the_same_events)
{
    assert_same_events("program-c", CT_LIST("CACTUS_TRACE_CLOCK=monotonic"));
}

Test(released_programs, modules_of_an_unknown_abi_go_untraced_with_one_message)
{
    const struct ct_child *child = assert_same_events("program-beside-unknown", NULL);

    cr_assert_eq(ct_test_count(child->err, "is not traced"), 1, "%s", child->err);
    ct_assert_contains(child->err, "has ABI 1000");
}

Test(released_programs, one_process_holds_the_released_header_and_todays)
{
    ct_assert_status(ct_run(.argv = CT_LIST(ct_test_built("tests/compat/program-beside-current"))),
                     0);

    const struct ct_recording *read = ct_recording_of_file("trace.ctrace");

    cr_assert_eq(ct_window_count(read->windows, CT_BEGIN, "work"), 1);
    cr_assert_eq(ct_window_count(read->windows, CT_BEGIN, "from today's header"), 1);
}
