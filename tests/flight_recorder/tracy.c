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

/* NULL if the death took as long as the library may delay it, as on a loaded machine. */
static struct ct_server *view_a_crash(void)
{
    const uint64_t delay_limit_ns = 100000000;
    int port = fixture_reserve_port();
    struct ct_child *child =
        ct_flight_program(ct_test_format("OUTPUT=tracy:%d", port), "init await fault");
    struct ct_server *server = ct_server_start(port, 76);

    ct_wait_until(server->ends > 0);

    const uint64_t before_fault = ct_test_now_ns();

    ct_assert_status(ct_child_wait(child), 128 + SIGSEGV);
    ct_server_finish(server);
    return ct_test_now_ns() - before_fault < delay_limit_ns ? server : NULL;
}

Test(flight_fatal, a_tracy_viewer_gets_the_last_events_and_the_cause_with_no_setting)
{
    struct ct_server *server;

    ct_wait_until((server = view_a_crash()));
    cr_assert(server->terminated, "the program must wait until the viewer has every name");
    cr_assert_eq(ct_server_count(server, CT_SEEN_ZONE, "doomed"), 1);
    ct_assert_contains(ct_server_find(server, CT_SEEN_MESSAGE, "cactus_trace.crash")->name,
                       "SIGSEGV");
}
