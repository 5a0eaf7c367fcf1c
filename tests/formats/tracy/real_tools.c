/* The sink, read by Tracy's own tools. */
#include <stdio.h>

#include "formats/tracy/capture.h"
#include "formats/tracy/fixture.h"
#include "formats/tracy/tools.h"
#include "support/every_kind.h"

static struct ct_child *begin_capture(bool many_processes)
{
    fixture_open(.many_processes = many_processes);

    struct ct_child *capture = ct_tracy_tools_capture(ct_tracy_port(fixture_sink));

    fixture_serve_until(ct_tracy_viewer_number(fixture_sink));
    return capture;
}

static void assert_rows(const char *table, const char *const *rows)
{
    for (; *rows; rows++)
        ct_assert_contains(table, ct_test_format("\n%s", *rows));
}

Test(real_tools, reads_every_kind_over_two_windows)
{
    const uint64_t zero = CT_EVERY_KIND_START;
    struct ct_child *capture = begin_capture(true);

    fixture_write_every_kind();
    fixture_start(zero + 2000);
    put_track(0, FIXTURE_PID, 71, "main", zero + 2000);
    put_span(0, "short", zero + 2000, zero + 2000 + 65535);
    put_span(0, "long", zero + 100000, zero + 100000 + 4295032832);
    put_text(CT_INSTANT, 0, "", zero + 5 * CT_SECOND, ct_test_format("%0300d", 7));
    put_named(CT_BEGIN, 0, "open", zero + 6 * CT_SECOND);
    fixture_stop(zero + CT_TRACY_TICK_LIMIT - 1);
    fixture_close();
    ct_tracy_tools_finish(capture);
    ct_assert_contains(capture->out, "Frames: 3\n"); /* Tracy puts two of its own first */
    ct_assert_contains(capture->out, "Zones: 13\n");

    const char *zones = ct_tracy_tools_export("-u");

    assert_rows(zones,
                CT_LIST("tick|robot.c|42|100|800|", "joint 3|robot.c|42|120|10|",
                        "submit|robot.c|42|220|100|", "transfer|robot.c|42|230|100|",
                        "search|robot.c|42|250|100|", "preempted|robot.c|42|400|100|",
                        "short|src/loop.c|12|2000|65535|", "long|src/loop.c|12|100000|4295032832|",
                        "open|src/loop.c|12|6000000000|140393999999999|"));
    assert_rows(ct_tracy_tools_export("-m"),
                CT_LIST("contact|180\n", "warn: late by 5 (robot.c:42)|210\n",
                        "cactus_trace.dropped: spans=3 events=4|310\n",
                        "done: end flow=0x8000000000000000|320\n",
                        ct_test_format("%0300d|5000000000\n", 7)));

    /* Tracy 0.11 exports neither the text of zones nor plots. */
    if (strstr(zones, "|value\n")) {
        assert_rows(zones, CT_LIST("mode=fast\nflow=0x8000000000000000"));
        assert_rows(ct_tracy_tools_export("-up"), CT_LIST("robot[100]/error|||150|||-1.5"));
    }
}

Test(real_tools, reads_more_sites_names_and_threads_than_it_could_hold)
{
    struct ct_child *capture = begin_capture(false);
    char name[32];

    fixture_start(1000);
    for (uint64_t i = 0; i < 70000; i++) {
        uint64_t time = 1000 + 10 * i;

        snprintf(name, sizeof name, "name %u", (unsigned)i);
        put_track(0, FIXTURE_PID, 100 + (int32_t)i, "worker", time);
        put_named(CT_BEGIN, 0, name, time + 1);
        put_text(CT_BEGIN, 0, "", time + 2, name);
        put_end(0, time + 3);
        put_end(0, time + 4);
        put(ct_event_at(CT_TRACK_END, 0, time + 5));
    }
    fixture_close();
    ct_tracy_tools_finish(capture);
    ct_assert_contains(capture->out, "Zones: 140,000\n");
    ct_assert_text(ct_shell("tracy-csvexport -u live.tracy | grep -cv '[?]'"), "140001\n");
}
