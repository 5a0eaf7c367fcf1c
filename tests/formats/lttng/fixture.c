#include "formats/lttng/fixture.h"

#define UNAVAILABLE 77

struct ct_child *run_in_sandbox(const char *script, const char *lines)
{
    ct_test_require("babeltrace2");

    const char *command = ct_test_format("exec \"$0\"/%s sh -ec \"$1\"", script);
    struct ct_child *child =
        ct_run(.argv = CT_LIST("sh", "-c", command, ct_test_source("tests/support/lttng"), lines),
               .env = CT_LIST(ct_test_format("PROGRAMS=%s", ct_test_built("tests/programs")),
                              "CACTUS_TRACE_OUTPUT=lttng"),
               .timeout_s = 150);

    if (child->status == UNAVAILABLE)
        ct_test_missing(child->err);
    ct_assert_status(child, 0);
    return child;
}

const char *read_events(const char *directory)
{
    /* Whatever Babeltrace says of lost or damaged data is a failure. */
    ct_assert_text(ct_shell("babeltrace2 %s 2>&1 >events.txt", directory), "");
    return ct_shell(
        "LC_ALL=C sed -E 's/^[^{]* cactus_trace:([a-z_]+): [{][^}]*[}], [{](.*) [}]$/\\1\\2/; "
        "s/[(] \"([a-z]+)\" : container = [0-9] [)]/\\1/' events.txt");
}

const char *record(const char *lines)
{
    run_in_sandbox("record.sh trace", lines);
    return read_events("trace");
}
