/* A CTF trace beside that of a live LTTng session. */
#include <stdlib.h>

#include "formats/lttng/fixture.h"

#define TURNS 20 /* as in beside_lttng.c */

/* Babeltrace's own order, with no option. Each line has the event, its thread and any message. */
static void assert_interleaved(const char *traces)
{
    ct_assert_text(ct_shell("babeltrace2 %s 2>&1 >both.txt", traces), "");

    const char *at = ct_shell("sed -nE 's/.* (cactus_trace:span_[a-z]+|lttng_ust_tracef):.* vtid = "
                              "([0-9]+).*(msg|name) = (\".*\") }$/\\2 \\1 \\4/p' both.txt");

    for (int turn = 0; turn < TURNS; turn++) {
        const long tid = strtol(at, NULL, 10);
        const char *expected = ct_test_format("%ld cactus_trace:span_begin \"turn\"\n"
                                              "%ld lttng_ust_tracef \"%d\"\n"
                                              "%ld cactus_trace:span_end \"turn\"\n",
                                              tid, tid, turn, tid);

        ct_assert_text(ct_test_format("%.*s", (int)strlen(expected), at), expected);
        at += strlen(expected);
    }
    ct_assert_text(at, "");
}

Test(lttng, babeltrace_interleaves_a_session_with_the_output_and_with_a_conversion)
{
    if (CT_IS_CROSS_BUILD)
        cr_skip_test("LTTng's daemon cannot trace a program of another architecture");
    run_in_sandbox("sandbox.sh",
                   ct_test_format("lttng --no-sessiond create test --output session\n"
                                  "lttng --no-sessiond enable-event -u 'lttng_ust_tracef:*'\n"
                                  "lttng --no-sessiond add-context -u --type vtid\n"
                                  "lttng --no-sessiond start\n"
                                  "CACTUS_TRACE_OUTPUT=ctf:ours,ours.ctrace '%s'\n"
                                  "lttng --no-sessiond destroy\n",
                                  ct_test_built("tests/formats/ctf/beside_lttng")));
    ct_shell("'%s' convert ours.ctrace -o ctf:converted", ct_test_built("bin/cactus-trace"));
    assert_interleaved("ours session");
    assert_interleaved("session converted");

    const char *boot_id = ct_shell("tr -d '\\n' </proc/sys/kernel/random/boot_id");

    ct_assert_contains(ct_test_read("ours/metadata", NULL), boot_id);
    ct_assert_contains(ct_shell("babeltrace2 -o ctf-metadata session/ust/uid/*/*"), boot_id);
}
