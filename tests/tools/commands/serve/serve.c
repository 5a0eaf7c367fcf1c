/* `serve`, with the tests' strict Tracy viewer and with Tracy's own tools. */
#include <netinet/in.h>
#include <sys/socket.h>

#include "formats/tracy/server.h"
#include "formats/tracy/tools.h"
#include "support/live/fixture.h"

#define NEWEST_PROTOCOL 82

TestSuite(serve, .init = live_set_up);

static int port;

/* The socket stays bound, so that nobody else is given the port; it does not listen. */
static const char *reserve_port(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

    cr_assert_eq(setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)), 0);
    cr_assert_eq(bind(fd, (struct sockaddr *)&address, size), 0);
    cr_assert_eq(getsockname(fd, (struct sockaddr *)&address, &size), 0);
    port = ntohs(address.sin_port);
    return ct_test_format("--port=%d", port);
}

static struct ct_child *once_listening(struct ct_child *serve)
{
    ct_child_wait_error_line(serve, "listening for Tracy on 127.0.0.1");
    return serve;
}

#define serve_start(...) once_listening(command_start("serve", reserve_port(), __VA_ARGS__))

static void assert_zones(const struct ct_server *viewer, const char *name,
                         const struct ct_child *traced, size_t count)
{
    const char *line = ct_test_format("zone %s[%d]/main|work|", name, traced->pid);

    cr_assert_eq(ct_test_count(ct_server_listing(viewer), line), count, "%s in:\n%.2000s", line,
                 ct_server_listing(viewer));
}

Test(serve, shows_all_processes_and_one_that_starts_later)
{
    struct ct_child *early = traced_start("early", NULL), *serve = serve_start("-v");

    cr_assert_eq(listed(early, "subscribers"), 0);

    struct ct_server *viewer = ct_server_start(port, NEWEST_PROTOCOL);

    await_subscribers(early, 1);
    traced_do(early, "spans 10");
    traced_do(early, "send 7");
    ct_wait_until(viewer->ends >= 10);

    struct ct_child *late = traced_start("late", NULL);

    await_subscribers(late, 1);
    traced_do(late, "receive 7");
    traced_do(late, "spans 20");
    traced_do(late, "noise 3");
    ct_assert_status(ct_child_wait(late), 0);
    traced_do(early, "open");
    interrupt(serve);
    ct_server_finish(viewer);
    assert_zones(viewer, "early", early, 10);
    assert_zones(viewer, "late", late, 20);
    cr_assert_eq(
        ct_server_count(viewer, CT_SEEN_POINT, ct_test_format("late[%d]/noise", late->pid)), 3);
    ct_assert_contains(ct_server_find(viewer, CT_SEEN_ZONE, "send")->row, "flows");
}

Test(serve, takes_one_viewer_after_another_and_records_only_for_them)
{
    struct ct_child *traced = traced_start("arm", NULL), *other = traced_start("other", NULL);
    struct ct_child *serve = serve_start("--name", "arm");

    for (size_t round = 1; round <= 2; round++) {
        struct ct_server *viewer = ct_server_start(port, NEWEST_PROTOCOL);

        await_subscribers(traced, 1);
        cr_assert_eq(listed(other, "subscribers"), 0);
        traced_do(traced, ct_test_format("spans %zu", round));
        ct_wait_until(viewer->ends >= round);
        assert_zones(ct_server_leave(viewer), "arm", traced, round);
        await_subscribers(traced, 0);
    }
    interrupt(serve);
    cr_assert_eq(count_sockets(), 2);
}

static struct ct_child *record_file(const char *name, const char *file, const char *action)
{
    struct ct_child *traced =
        ct_run(.argv = CT_LIST(traced_path(name), action),
               .env = CT_LIST(ct_test_format("CACTUS_TRACE_OUTPUT=%s", file)));

    ct_assert_status(traced, 0);
    return traced;
}

Test(serve, replays_stored_traces)
{
    struct ct_child *arm = record_file("arm", "arm.ctrace", "spans 3");
    struct ct_child *leg = record_file("leg", "leg.json", "spans 4");
    struct ct_child *serve = serve_start("arm.ctrace", "leg.json");
    struct ct_server *viewer = ct_server_finish(ct_server_start(port, NEWEST_PROTOCOL));

    ct_assert_status(ct_child_wait(serve), 0);
    assert_zones(viewer, "arm", arm, 3);
    assert_zones(viewer, "leg", leg, 4);
}

Test(serve, tracys_own_tools_read_the_live_robot)
{
    struct ct_child *serve = serve_start("-v"), *capture = ct_tracy_tools_capture(port);

    ct_child_wait_error_line(serve, "a viewer has connected");
    ct_assert_status(ct_run(.argv = CT_LIST(ct_test_built("examples/robot"), "0.2")), 0);
    interrupt(serve);
    ct_tracy_tools_finish(capture);

    const char *zones = ct_tracy_tools_export("-u");

    for (const char *const *name = CT_LIST("sense", "control", "store", "reading"); *name; name++)
        cr_assert_eq(ct_test_count(zones, ct_test_format("\n%s|", *name)), 100, "%s", *name);
}

Test(serve, tracys_own_tools_read_a_replay)
{
    record_file("arm", "arm.ctrace", "spans 50000");

    struct ct_child *serve = serve_start("arm.ctrace");

    ct_tracy_tools_finish(ct_tracy_tools_capture(port));
    ct_assert_status(ct_child_wait(serve), 0);
    cr_assert_eq(ct_test_count(ct_tracy_tools_export("-u"), "\nwork|"), 50000);
}

Test(serve, refuses_bad_arguments_and_a_taken_port)
{
    assert_fails(command_run("serve", "--port", "99999"), 2, "--port: \"99999\" is not");
    assert_fails(command_run("serve", reserve_port(), "--from", "1s"), 2, "need a FILE");
    assert_fails(command_run("serve", reserve_port(), "-n", "arm", "a.ctrace"), 2, "no FILE");
    assert_fails(command_run("serve", reserve_port(), "none.ctrace"), 1,
                 "cannot read none.ctrace: No such file");
    serve_start("-v");
    assert_fails(command_run("serve", ct_test_format("--port=%d", port)), 1,
                 ct_test_format("127.0.0.1:%d: Address already in use", port));
}
