/* Whole programs, with the output chosen by their environment alone. */
#include <signal.h>
#include <stdlib.h>

#include "base/filesystem.h"
#include "formats/tracy/fixture.h"
#include "formats/tracy/tools.h"

static struct ct_child *spawn(const char *program, const char *argument, int port, const char *wait)
{
    return ct_spawn(.argv = CT_LIST(ct_test_built(ct_test_format("tests/programs/%s", program)),
                                    argument),
                    .env = CT_LIST(ct_test_format("CACTUS_TRACE_OUTPUT=tracy:%d", port),
                                   ct_test_format("CACTUS_TRACE_TRACY_WAIT=%s", wait)));
}

static const struct {
    const char *row, *name;
    size_t count;
    const char *text;
} scenario_zones[] = {
    {"main", "tick", 3, "number=0"},
    {"main", "sense", 3, NULL},
    {"main", "act", 3, NULL},
    {"main", "details", 1, "ratio=0.25;who=caf\xc3\xa9;huge=18446744073709551615"},
    {"main", "joint 7", 1, NULL},
    {"main", "late", 1, "budget_ns=1000"},
    {"ranges 1", "upload", 1, "id=0x1"},
    {"ranges 2", "download", 1, "id=0x2"},
    {"main", "fiber", 2, "id=0x2a"},
    {"fiber 1", "job", 1, NULL},
    {"flows 1", "send", 1, "flow=0x8000000000000007"},
    {"worker", "work", 1, "flow=0x8000000000000007"},
    {"main", "unfinished", 1, "cut=end"},
};

#define SCENARIO_ZONES 20
#define SCENARIO_MESSAGES                                                                          \
    CT_LIST("moment", "info: -3 of 4 at 0.50 (scenario.c:", "error: motor left stalled (",         \
            "cactus_trace.overrun: span=late budget_ns=1000 ",                                     \
            "send: begin flow=0x8000000000000007", "receive: step flow=0x8000000000000007",        \
            "resumed", "done: end flow=0x8000000000000007", "cactus_trace.snapshot: the end")

static void assert_scenario(const struct ct_server *server)
{
    const char *listing = ct_server_listing(server);

    cr_assert(server->terminated);
    cr_assert_eq(ct_server_count(server, CT_SEEN_ZONE, ""), SCENARIO_ZONES, "%s", listing);
    for (size_t i = 0; i < CT_COUNT(scenario_zones); i++) {
        const char *name = scenario_zones[i].name;
        const struct ct_seen *zone = ct_server_find(server, CT_SEEN_ZONE, name);

        cr_assert_eq(ct_server_count(server, CT_SEEN_ZONE, name), scenario_zones[i].count);
        ct_assert_contains(listing, ct_test_format("zone %s|%s|", scenario_zones[i].row, name));
        ct_assert_text(zone->text ? zone->text : "",
                       scenario_zones[i].text ? scenario_zones[i].text : "");
        ct_assert_contains(zone->file, "scenario.c");
    }
    for (const char *const *text = SCENARIO_MESSAGES; *text; text++)
        ct_server_find(server, CT_SEEN_MESSAGE, *text);
    ct_assert_text(ct_server_find(server, CT_SEEN_ZONE, "work")->function, "worker");
    cr_assert_eq(ct_server_count(server, CT_SEEN_FRAME, "loop"), 3);
    ct_assert_contains(listing, "point count|-1|");
    ct_assert_contains(listing, "point level|2.1000000000000001|");
}

Test(programs, the_scenario_shows_in_every_version)
{
    const uint32_t versions[] = {CT_SERVER_VERSIONS};

    for (size_t i = 0; i < CT_COUNT(versions); i++) {
        int port = fixture_reserve_port();
        uint64_t before = ct_now();
        struct ct_child *program = spawn("scenario", NULL, port, "60s");
        struct ct_server *server = ct_server_finish(ct_server_start(port, versions[i]));

        ct_assert_status(ct_child_wait(program), 0);
        assert_scenario(server);
        cr_assert(server->seen[0].time > before && server->seen[0].time < ct_now());
        cr_assert_eq(server->pid, (uint64_t)program->pid);
        ct_assert_text(server->program, "scenario");
    }
}

Test(programs, tracys_own_tools_read_the_scenario)
{
    int port = fixture_reserve_port();
    struct ct_child *capture = ct_tracy_tools_capture(port);

    ct_assert_status(ct_child_wait(spawn("scenario", NULL, port, "60s")), 0);
    ct_tracy_tools_finish(capture);

    const char *zones = ct_tracy_tools_export("-u");
    const char *messages = ct_tracy_tools_export("-m");

    cr_assert_eq(ct_test_count(zones, "scenario.c|"), SCENARIO_ZONES, "%s", zones);
    for (size_t i = 0; i < CT_COUNT(scenario_zones); i++)
        cr_assert_eq(ct_test_count(zones, ct_test_format("\n%s|", scenario_zones[i].name)),
                     scenario_zones[i].count, "%s", zones);
    for (const char *const *text = SCENARIO_MESSAGES; *text; text++)
        ct_assert_contains(messages, ct_test_format("\n%s", *text));
}

Test(programs, it_goes_on_when_no_viewer_comes_in_time)
{
    const struct ct_child *program =
        ct_child_wait(spawn("scenario", NULL, fixture_reserve_port(), "20ms"));

    ct_assert_status(program, 0);
    ct_assert_contains(program->err, "no Tracy viewer came");
}

Test(programs, a_taken_port_fails_init)
{
    fixture_open();

    const struct ct_child *program =
        ct_child_wait(spawn("scenario", NULL, ct_tracy_port(fixture_sink), "off"));

    ct_assert_status(program, 1);
    ct_assert_contains(program->err, "cannot listen for Tracy on 127.0.0.1:");
    fixture_close();
}

static void wait_for_more_zones(const struct ct_server *server)
{
    size_t before = server->ends;

    ct_wait_until(server->ends > before + 10);
}

Test(programs, viewers_come_and_go_and_the_signal_pauses)
{
    int port = fixture_reserve_port();
    struct ct_child *program = spawn("tracy_loop", "1", port, "off");

    ct_child_wait_line(program, "ready");

    struct ct_server *first = ct_server_start(port, 69);

    wait_for_more_zones(first);
    ct_assert_text(ct_server_find(ct_server_leave(first), CT_SEEN_ZONE, "mission")->text,
                   "cut=begin");

    struct ct_server *second = ct_server_start(port, 82);

    wait_for_more_zones(second);
    ct_child_signal(program, SIGUSR1);
    ct_wait_until(second->pauses == 1);
    ct_child_signal(program, SIGUSR1);
    wait_for_more_zones(second);
    ct_assert_status(ct_child_wait(program), 0);
    cr_assert(ct_server_finish(second)->terminated);
    cr_assert_eq(second->pauses, 2);
    cr_assert_eq(second->threads.count, 2); /* the loop's, and the library's own */
    ct_assert_text(ct_server_find(second, CT_SEEN_ZONE, "mission")->text, "cut=begin;cut=end");
}

Test(programs, with_the_flight_recorder_a_viewer_gets_the_past_first)
{
    int port = fixture_reserve_port();
    struct ct_child *program =
        ct_spawn(.argv = CT_LIST(ct_test_built("tests/programs/tracy_loop")),
                 .env = CT_LIST(ct_test_format("CACTUS_TRACE_OUTPUT=tracy:%d", port),
                                "CACTUS_TRACE_FLIGHT=10min"));

    for (int hundreds = 0; hundreds < 10; hundreds++)
        ct_child_wait_line(program, "a hundred bursts");

    struct ct_server *server = ct_server_start(port, 74);

    ct_wait_until(server->ends > 1000);
    ct_assert_status(ct_child_wait(program), 0);
    ct_assert_contains(program->out,
                       ct_test_format("recorded %zu\n", ct_server_count(ct_server_finish(server),
                                                                        CT_SEEN_ZONE, "tick")));
    ct_assert_text(ct_server_find(server, CT_SEEN_ZONE, "mission")->text, "cut=end");
}

static uint64_t number_after(const char *text, const char *key)
{
    ct_assert_contains(text, key);
    return strtoull(strstr(text, key) + strlen(key), NULL, 10);
}

static uint64_t resident_kib(const struct ct_child *program)
{
    char status[4096];

    ct_read_text(ct_test_format("/proc/%d/status", (int)program->pid), status, sizeof status);
    return number_after(status, "VmRSS:");
}

/* For bursts of 1,000. Lines from before the call do not count, nor the first after it. */
static void wait_for_a_million_spans(struct ct_child *program)
{
    uint64_t now = ct_now();

    for (int lines = 0; lines <= 10;)
        lines += number_after(ct_child_wait_line(program, "a hundred bursts"), "until ") > now;
}

/* A packed span takes at least 2 bytes, so a million of them overflow its queue. */
static struct ct_child *spawn_with_small_queue(int port)
{
    setenv("CACTUS_TRACE_BUFFER", "1M", 1);
    return spawn("tracy_loop", "1000", port, "60s");
}

/*
 * Stalls the server until the program's output has been blocked for a million spans, which is more
 * than its queue holds. No fixed count would do: the socket takes megabytes first, and how small a
 * span compresses depends on the CPU's counter.
 */
static void overflow_the_queue(struct ct_child *program, struct ct_server *server)
{
    size_t unsent;

    server->stalled = true;
    do {
        unsent = ct_server_unsent(server);
        wait_for_a_million_spans(program);
    } while (unsent == 0 || unsent != ct_server_unsent(server));
}

/* Call it once the program's buffers are all in use. */
static void assert_flat_memory(struct ct_child *program)
{
    uint64_t before = resident_kib(program);

    wait_for_a_million_spans(program);
    cr_assert_leq(resident_kib(program), before + 8 * CT_KIB);
}

Test(programs, memory_stays_flat_with_no_viewer)
{
    struct ct_child *program = spawn("tracy_loop", "1000", fixture_reserve_port(), "off");

    wait_for_a_million_spans(program);
    wait_for_a_million_spans(program);
    assert_flat_memory(program);
    ct_assert_status(ct_child_wait(program), 0);
}

Test(programs, a_stalled_viewer_costs_no_memory_and_is_told_its_exact_loss)
{
    int port = fixture_reserve_port();
    struct ct_child *program = spawn_with_small_queue(port);
    struct ct_server *server = ct_server_start(port, 76);
    uint64_t lost = 0;

    server->discards_zones = true;
    ct_wait_until(server->named > 0);
    overflow_the_queue(program, server);
    assert_flat_memory(program);
    server->stalled = false;
    ct_wait_until(server->losses > 0);

    /* The wait at exit is short, so the viewer catches up while tracing is off. */
    ct_child_send(program, "\n");

    uint64_t recorded = number_after(ct_child_wait_line(program, "recorded"), "recorded ");

    ct_wait_until(server->pauses == 1);
    ct_assert_status(ct_child_wait(program), 0);
    ct_server_finish(server);
    for (size_t i = 0; i < server->count; i++)
        if (strstr(server->seen[i].name, "cactus_trace.dropped"))
            lost += number_after(server->seen[i].name, "spans=");
    cr_assert_gt(lost, 0);
    cr_assert_eq(server->ends + lost, recorded + 1); /* and "mission" */
}

Test(programs, a_stalled_viewer_does_not_hold_up_exit)
{
    int port = fixture_reserve_port();
    struct ct_child *program = spawn_with_small_queue(port);
    struct ct_server *server = ct_server_start(port, 76);

    overflow_the_queue(program, server);
    ct_assert_status(ct_child_wait(program), 0);
    ct_assert_contains(program->err, "gave up waiting for the Tracy viewer");
    ct_server_leave(server);
}
