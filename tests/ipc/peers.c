/* Peers that are slow, silent, many or wrong. */
#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "formats/ctrace/reader.h"
#include "ipc/protocol.h"
#include "ipc/socket_dir.h"
#include "runtime/control/subscribers.h"
#include "support/live/fixture.h"

TestSuite(peers, .init = fleet_set_up);

struct haul {
    uint64_t kept, dropped;
    unsigned windows, complaints;
};

static void knock(const struct ct_socket_dir *venue, const struct ct_socket_entry *door, void *fd)
{
    pid_t pid;

    *(int *)fd = ct_socket_entry_connect(venue, door, &pid);
}

static struct ct_ipc_reply hear(int fd)
{
    struct ct_ipc_reply answer;

    cr_assert_eq(recv(fd, &answer, sizeof answer, MSG_WAITALL), (ssize_t)sizeof answer);
    return answer;
}

/* A blocking connection to the one process, after its greeting. */
static int dial(void)
{
    struct ct_socket_dir venue;
    struct ct_error error;
    int fd = -1;

    cr_assert_eq(ct_socket_dir_open(&venue, ct_test_path("control"), false, &error), 0);
    ct_socket_dir_for_each(&venue, knock, &fd);
    ct_socket_dir_close(&venue);
    cr_assert_geq(fd, 0);
    fcntl(fd, F_SETFL, 0);
    cr_assert_eq(hear(fd).head.version, CT_IPC_VERSION);
    return fd;
}

static struct ct_ipc_reply ask(int fd, int verb)
{
    struct ct_ipc_request request = {.head = ct_ipc_header(verb)};

    memset(request.text, 'x', sizeof request.text);
    cr_assert(ct_ipc_send(fd, &request, sizeof request));
    return hear(fd);
}

static int subscribe(const struct ct_child *member)
{
    int fd = dial();
    struct ct_ipc_reply answer = ask(fd, CT_SUBSCRIBE);

    cr_assert_eq(answer.head.code, 0, "%s", answer.text);
    await_subscribers(member, answer.subscribers + 1);
    return fd;
}

/* Up to the end of a window, or of the stream. */
static struct haul read_window(int fd)
{
    struct ct_ctrace_reader *reader = ct_ctrace_reader_new();
    struct ct_ctrace_item item;
    struct ct_error error;
    struct haul haul = {0};

    do {
        cr_assert_eq(ct_ctrace_read(reader, fd, &item, &error), 0, "%s", error.text);
        for (const struct ct_event *at = item.events; at && at < item.events + item.count; at++) {
            haul.kept += at->kind == CT_BEGIN || at->kind == CT_COUNTER;
            if (at->kind == CT_DROPPED)
                haul.dropped += ((const struct ct_loss *)at->value.payload)->events;
        }
        haul.complaints += item.kind == CT_CTRACE_DAMAGE;
        haul.windows += item.kind == CT_CTRACE_STOP;
    } while (!haul.windows && item.kind != CT_CTRACE_END);
    ct_ctrace_reader_free(reader);
    return haul;
}

static void assert_whole(struct haul haul, uint64_t kept)
{
    cr_assert(haul.windows == 1 && !haul.complaints && !haul.dropped);
    cr_assert_eq(haul.kept, kept);
}

static void assert_hung_up(int fd)
{
    char bytes[4096];

    while (read(fd, bytes, sizeof bytes) > 0)
        continue;
    ct_fd_close(&fd);
}

Test(peers, a_subscriber_gets_a_whole_stream_at_exit_and_the_program_writes_no_file)
{
    struct ct_child *member = member_start("arm", NULL);

    member_do(member, "spans 5");

    int fd = subscribe(member);

    member_do(member, "spans 100");
    member_do(member, "open");
    ct_assert_status(ct_child_wait(member), 0);
    assert_whole(read_window(fd), 101);
    ct_assert_text(ct_shell("ls"), "arm\ncontrol\n");
}

Test(peers, recording_ends_with_the_last_subscriber)
{
    struct ct_child *member = member_start("arm", NULL);
    int fd = subscribe(member);

    member_do(member, "spans 10");
    ct_fd_close(&fd);
    await_subscribers(member, 0);
    member_do(member, "spans 10");
    member_do(member, "flush");
    cr_assert_eq(listed(member, "events"), 10);
}

Test(peers, a_slow_subscriber_loses_only_its_own_and_is_told_how_much)
{
    enum {
        COUNT = 300000
    };
    struct ct_child *member =
        member_start("arm", CT_LIST("CACTUS_TRACE_OUTPUT=own.ctrace", "CACTUS_TRACE_BUFFER=4M"));
    int fd = subscribe(member);

    member_do(member, ct_test_format("noise %d", COUNT));
    shutdown(fd, SHUT_WR);

    struct haul haul = read_window(fd);

    cr_assert(haul.dropped > 0 && haul.kept > 0 && !haul.complaints);
    cr_assert_eq(haul.kept + haul.dropped, COUNT);
    ct_assert_status(ct_child_wait(member), 0);
    ct_assert_text(ask_trace("own.ctrace", "select count(*) from counter"), "300000\n");
}

Test(peers, a_subscriber_that_never_reads_does_not_keep_the_program_from_exiting)
{
    struct ct_child *member = member_start("arm", NULL);

    subscribe(member);
    member_do(member, "noise 200000");
    ct_assert_status(ct_child_wait(member), 0);
    ct_assert_text(member->err, "");
}

Test(peers, bad_bytes_cost_only_that_connection)
{
    struct ct_child *member = member_start("arm", NULL);
    int good = subscribe(member), babbler = subscribe(member), stranger = dial(), quitter = dial();
    struct ct_ipc_header head = ct_ipc_header(CT_STOP);

    cr_assert(ct_ipc_send(stranger, "GET /", 5));
    cr_assert(ct_ipc_send(babbler, "?", 1));
    cr_assert(ct_ipc_send(quitter, &head, sizeof head));
    shutdown(quitter, SHUT_WR);
    assert_hung_up(stranger);
    assert_hung_up(babbler);
    assert_hung_up(quitter);
    cr_assert_eq(ask(dial(), 99).head.code, -ENOTSUP);
    cr_assert_eq(ask(dial(), -1).head.code, -ENOTSUP);
    member_do(member, "spans 10");
    cr_assert_eq(strlen(ask(dial(), CT_SET_CATEGORIES).categories), CT_IPC_TEXT_MAX - 1);
    ct_assert_status(ct_child_wait(member), 0);
    assert_whole(read_window(good), 10);
}

Test(peers, silent_ones_make_way_and_subscribers_do_not)
{
    struct ct_child *member = member_start("arm", NULL);
    int subscriber = subscribe(member), oldest = dial();

    for (int i = 0; i < 100; i++)
        dial();
    assert_hung_up(oldest);
    cr_assert_eq(listed(member, "subscribers"), 1);
    member_do(member, "spans 10");
    ct_child_wait(member);
    assert_whole(read_window(subscriber), 10);
}

Test(peers, one_subscriber_too_many_is_told_so)
{
    struct ct_child *member = member_start("arm", NULL);
    int last = -1;

    for (int i = 0; i < CT_SUBSCRIBERS_MAX; i++)
        last = subscribe(member);
    ct_assert_text(ask(dial(), CT_SUBSCRIBE).text, "it has 8 subscribers, which is the most");
    ct_fd_close(&last);
    await_subscribers(member, CT_SUBSCRIBERS_MAX - 1);
    subscribe(member);
}

static const char *wake_ups(const struct ct_child *member)
{
    return ct_shell("for task in $(grep -l '^cactus-' /proc/%d/task/*/comm); do "
                    "grep -E '^State|ctxt_switches' ${task%%comm}status; done",
                    member->pid);
}

static bool stays_asleep(const struct ct_child *member)
{
    const char *before = wake_ups(member);

    nanosleep(&(struct timespec){.tv_sec = 1, .tv_nsec = 200000000}, NULL);
    return !strstr(before, "running") && strcmp(before, wake_ups(member)) == 0;
}

Test(peers, nothing_wakes_while_idle_even_with_a_silent_one)
{
    struct ct_child *member = member_start("arm", NULL);
    int fd = subscribe(member);

    ct_fd_close(&fd);
    await_subscribers(member, 0);
    dial();
    ct_assert_contains(ct_shell("cat /proc/%d/task/*/comm", member->pid), "cactus-control");
    ct_wait_until(stays_asleep(member));
}
