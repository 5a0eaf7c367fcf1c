/* File systems that report a failed write only when the file is closed, as NFS and quotas do. */
#include <stdlib.h>

#include "support/live/fixture.h"

#define QUOTA ": Disk quota exceeded\n"

TestSuite(failing_close, .init = live_set_up);

static struct ct_child *run_with_failing_close(const char *const *argv)
{
    const char *asan_options = getenv("ASAN_OPTIONS");

    /* AddressSanitizer would otherwise insist on being the first library that is loaded. */
    return ct_run(.argv = argv,
                  .env = CT_LIST(ct_test_format("LD_PRELOAD=%s",
                                                ct_test_built("tests/plugins/failing_close.so")),
                                 ct_test_format("ASAN_OPTIONS=%s:verify_asan_link_order=0",
                                                asan_options ? asan_options : "")));
}

#define run_command(...) run_with_failing_close(CT_LIST(COMMAND, __VA_ARGS__))

Test(failing_close, capture_fails_but_keeps_what_it_wrote)
{
    for (const char *const *file = CT_LIST("a.json", "a.ctrace", "a.sqlite"); *file; file++) {
        struct ct_child *capture =
            run_command("capture", "-o", *file, "--", "sh", "-c",
                        ct_test_format("%s 'spans 10' >/dev/null", traced_path("arm")));

        assert_fails(capture, 1, ct_test_format("cannot write %s" QUOTA, *file));
        ct_assert_contains(capture->err, "holds only what was written before the failure");
        cr_assert_null(strstr(capture->err, "wrote"), "%s", capture->err);
        ct_assert_text(query_trace(*file, "select count(*) from span"), "10\n");
    }
}

Test(failing_close, capture_replaces_no_file)
{
    ct_test_write("old.json", "old", 3);
    assert_fails(run_command("capture", "-fo", "old.json", "--", "true"), 1,
                 "cannot write old.json" QUOTA);
    ct_assert_text(ct_shell("ls -A; cat old.json"), "old.json\nold");
}

Test(failing_close, a_trace_on_stdout_fails)
{
    assert_fails(run_command("capture", "-o", "-", "--format", "chrome", "--", "true"), 1,
                 "cannot write standard output" QUOTA);
}

Test(failing_close, text_on_stdout_fails)
{
    assert_fails(run_command("list", "--json"), 1, "cannot write standard output" QUOTA);
}
