/* A Tracy viewer that connects to a flight recorder, or to a program that crashes. */
#include <signal.h>

#include "flight_recorder/program.h"
#include "formats/tracy/fixture.h"

/* Returns once the program has made 100 misses and 5,000 ticks, and ticks on. */
static struct ct_child *start_program(int port)
{
    struct ct_child *child = ct_flight_program(ct_test_format("FLIGHT=1h OUTPUT=tracy:%d", port),
                                               "init miss=100 ticks=5000 flush await");

    ct_child_wait_line(child, "ready");
    return child;
}

Test(flight_tracy, each_viewer_gets_the_past_and_then_what_comes)
{
    int port = fixture_reserve_port();
    uint64_t started = ct_test_now_ns();
    struct ct_child *child = start_program(port);

    for (int round = 0; round < 2; round++) {
        uint64_t connected = ct_test_now_ns();
        struct ct_server *server = ct_server_start(port, 76);

        /* Wait for more zones than the program can have made before the viewer connected. */
        ct_wait_until(server->ends > 5150 + (connected - started) / 1000000);
        ct_server_leave(server);
        cr_assert_eq(ct_server_count(server, CT_SEEN_ZONE, "late"), 100);
        cr_assert_lt(ct_server_find(server, CT_SEEN_ZONE, "tick")->time, connected);
        cr_assert_gt(server->seen[server->count - 1].time, connected);

        double next = 0;

        for (size_t i = 0; i < server->count; i++)
            if (server->seen[i].kind == CT_SEEN_POINT)
                cr_assert_eq(server->seen[i].value, next++);
        cr_assert_gt(next, 5000);
    }
    ct_assert_status(ct_child_wait(child), 0);
}

Test(flight_fatal, a_tracy_viewer_gets_the_last_events_and_the_cause_with_no_setting)
{
    int port = fixture_reserve_port();
    struct ct_child *child =
        ct_flight_program(ct_test_format("OUTPUT=tracy:%d", port), "init await fault");
    struct ct_server *server = ct_server_start(port, 76);

    ct_wait_until(server->ends > 0);
    ct_assert_status(ct_child_wait(child), 128 + SIGSEGV);
    cr_assert_eq(ct_server_count(ct_server_finish(server), CT_SEEN_ZONE, "doomed"), 1);
    ct_assert_contains(ct_server_find(server, CT_SEEN_MESSAGE, "cactus_trace.crash")->name,
                       "SIGSEGV");
}
