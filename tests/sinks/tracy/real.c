/* The sink, read by Tracy's own tools. */
#include <stdio.h>

#include "sinks/tracy/rig.h"
#include "sinks/tracy/tools.h"

static struct ct_child *begin_capture(bool many_processes)
{
    rig_open(.many_processes = many_processes);

    struct ct_child *capture = ct_tracy_tools_capture(ct_tracy_port(rig_sink));

    rig_serve_until(ct_tracy_has_viewer(rig_sink));
    rig_start(1000);
    return capture;
}

Test(real, reads_every_kind)
{
    struct ct_child *capture = begin_capture(true);

    put_every_kind(1000);
    put_span(0, "short", 2000, 2000 + 65535);
    put_span(0, "long", 100000, 100000 + 4295032832);
    put_text(CT_INSTANT, 0, "", 5 * CT_SECOND, ct_test_format("%0300d", 7));
    put_named(CT_BEGIN, 0, "open", 6 * CT_SECOND + 1000);
    rig_stop(7 * CT_SECOND + 1000);
    rig_close();
    ct_tracy_tools_finish(capture);
    ct_assert_contains(capture->out, "Frames: 4\n"); /* Tracy puts two of its own first */

    const char *zones = ct_tracy_tools_export("-u");
    const char *messages = ct_tracy_tools_export("-m");

    for (const char *const *row =
             CT_LIST("\ntick|src/loop.c|12|20|90|", "\nmotor 3|src/loop.c|12|30|10|",
                     "\nplan|src/loop.c|12|70|130|", "\nsolve|src/loop.c|12|90|120|",
                     "\ntransfer|src/loop.c|12|300|90|", "\nshort|src/loop.c|12|1000|65535|",
                     "\nlong|src/loop.c|12|99000|4295032832|",
                     "\nopen|src/loop.c|12|6000000000|1000000000|");
         *row; row++)
        ct_assert_contains(zones, *row);
    cr_assert_eq(ct_test_count(zones, "src/loop.c"), 8);
    for (const char *const *row =
             CT_LIST("\nready|130\n", "\nwarn: 2 left (loop.c:12)|150\n",
                     "\ncactus_trace.dropped: spans=3 events=4|160\n",
                     "\nplanned: end flow=0x2a|200\n", ct_test_format("\n%0300d|4999999000\n", 7));
         *row; row++)
        ct_assert_contains(messages, *row);

    /* Tracy 0.11 exports neither the text of zones nor plots. */
    if (strstr(zones, "|value\n")) {
        ct_assert_contains(zones, "budget_ns=50\ncount=-7\ngain=0.5\nflow=0x2a");
        ct_assert_contains(ct_tracy_tools_export("-up"), "\nrobot[70]/error|||60|||0.25");
    }
}

Test(real, reads_more_sites_names_and_threads_than_it_could_hold)
{
    struct ct_child *capture = begin_capture(false);
    char name[32];

    for (uint64_t i = 0; i < 70000; i++) {
        uint64_t time = 1000 + 10 * i;

        snprintf(name, sizeof name, "name %u", (unsigned)i);
        put_track(0, RIG_PID, 100 + (int32_t)i, "worker", time);
        put_named(CT_BEGIN, 0, name, time + 1);
        put_text(CT_BEGIN, 0, "", time + 2, name);
        put_end(0, time + 3);
        put_end(0, time + 4);
        put(ct_event_at(CT_TRACK_END, 0, time + 5));
    }
    rig_close();
    ct_tracy_tools_finish(capture);
    ct_assert_contains(capture->out, "Zones: 140,000\n");

    const char *zones = ct_tracy_tools_export("-u");

    cr_assert_eq(ct_test_count(zones, "\n"), 1 + 140000);
    cr_assert_eq(ct_test_count(zones, "???"), 0);
}
