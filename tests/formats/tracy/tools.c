#include "formats/tracy/tools.h"

struct ct_child *ct_tracy_tools_capture(int port)
{
    if (ct_run(.argv =
                   CT_LIST("sh", "-c", "command -v tracy-capture && command -v tracy-csvexport"))
            ->status != 0)
        cr_skip_test("tracy-capture and tracy-csvexport are not on PATH");
    return ct_spawn(.argv = CT_LIST("tracy-capture", "-f", "-o", "live.tracy", "-a", "127.0.0.1",
                                    "-p", ct_test_format("%d", port)));
}

void ct_tracy_tools_finish(struct ct_child *capture)
{
    ct_assert_status(ct_child_wait(capture), 0);

    /* It exits with 0 after a failure too. */
    cr_assert(!strstr(capture->out, "failure"), "%s", capture->out);
    ct_assert_contains(capture->out, "Trace size");
}

const char *ct_tracy_tools_export(const char *flag)
{
    const struct ct_child *export =
        ct_run(.argv = CT_LIST("tracy-csvexport", "-s", "|", flag, "live.tracy"));

    ct_assert_status(export, 0);
    return export->out;
}
