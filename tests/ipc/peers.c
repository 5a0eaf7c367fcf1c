/* The control socket with peers that are slow, silent, too many, or send bad bytes. */
#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "formats/ctrace/reader.h"
#include "ipc/protocol.h"
#include "ipc/socket_dir.h"
#include "runtime/subscribers.h"
#include "support/live/fixture.h"

TestSuite(peers, .init = live_set_up);

struct received {
    uint64_t kept, dropped;
    unsigned windows, damaged;
};

static void connect_to_entry(const struct ct_socket_dir *dir, const struct ct_socket_entry *entry,
                             void *fd)
{
    pid_t pid;

    *(int *)fd = ct_socket_entry_connect(dir, entry, &pid);
}

static struct ct_ipc_reply receive_reply(int fd)
{
    struct ct_ipc_reply reply;

    cr_assert_eq(recv(fd, &reply, sizeof reply, MSG_WAITALL), (ssize_t)sizeof reply);
    return reply;
}

/* A blocking connection to the one process, after its first reply. */
static int connect_to_process(void)
{
    struct ct_socket_dir dir;
    struct ct_error error;
    int fd = -1;

    cr_assert_eq(ct_socket_dir_open(&dir, ct_test_path("control"), false, &error), 0);
    ct_socket_dir_for_each(&dir, connect_to_entry, &fd);
    ct_socket_dir_close(&dir);
    cr_assert_geq(fd, 0);
    fcntl(fd, F_SETFL, 0);
    cr_assert_eq(receive_reply(fd).head.version, CT_IPC_VERSION);
    return fd;
}

static struct ct_ipc_reply send_request(int fd, int command)
{
    struct ct_ipc_request request = {.head = ct_ipc_header(command)};

    memset(request.text, 'x', sizeof request.text);
    cr_assert(ct_ipc_send(fd, &request, sizeof request));
    return receive_reply(fd);
}

static int subscribe(const struct ct_child *process)
{
    int fd = connect_to_process();
    struct ct_ipc_reply reply = send_request(fd, CT_IPC_SUBSCRIBE);

    cr_assert_eq(reply.head.code, 0, "%s", reply.text);
    await_subscribers(process, reply.subscribers + 1);
    return fd;
}

/* Up to the end of a window, or of the stream. */
static struct received read_window(int fd)
{
    struct ct_ctrace_reader *reader = ct_ctrace_reader_new();
    struct ct_ctrace_item item;
    struct ct_error error;
    struct received received = {0};

    do {
        cr_assert_eq(ct_ctrace_read(reader, fd, &item, &error), 0, "%s", error.text);
        for (const struct ct_event *at = item.events; at && at < item.events + item.count; at++) {
            received.kept += at->kind == CT_BEGIN || at->kind == CT_COUNTER;
            if (at->kind == CT_DROPPED)
                received.dropped += ((const struct ct_loss *)at->value.payload)->events;
        }
        received.damaged += item.kind == CT_CTRACE_DAMAGE;
        received.windows += item.kind == CT_CTRACE_STOP;
    } while (!received.windows && item.kind != CT_CTRACE_END);
    ct_ctrace_reader_free(reader);
    return received;
}

static void assert_whole(struct received received, uint64_t kept)
{
    cr_assert(received.windows == 1 && !received.damaged && !received.dropped);
    cr_assert_eq(received.kept, kept);
}

static void assert_hung_up(int fd)
{
    char bytes[4096];
    ssize_t size;

    while ((size = read(fd, bytes, sizeof bytes)) > 0)
        continue;
    cr_assert(size == 0 || errno == ECONNRESET, "%s", strerror(errno));
    ct_fd_close(&fd);
}

Test(peers, a_subscriber_gets_a_whole_stream_at_exit_and_the_program_writes_no_file)
{
    struct ct_child *process = traced_start("arm", NULL);

    traced_do(process, "spans 5");

    int fd = subscribe(process);

    traced_do(process, "spans 100");
    traced_do(process, "open");
    ct_assert_status(ct_child_wait(process), 0);
    assert_whole(read_window(fd), 101);
    ct_assert_text(ct_shell("ls"), "arm\ncontrol\n");
}

Test(peers, recording_ends_with_the_last_subscriber)
{
    struct ct_child *process = traced_start("arm", NULL);
    int fd = subscribe(process);

    traced_do(process, "spans 10");
    ct_fd_close(&fd);
    await_subscribers(process, 0);
    traced_do(process, "spans 10");
    traced_do(process, "flush");
    cr_assert_eq(listed(process, "events"), 10);
}

Test(peers, a_slow_subscriber_loses_only_its_own_and_is_told_how_much)
{
    enum {
        COUNT = 300000
    };
    struct ct_child *process =
        traced_start("arm", CT_LIST("CACTUS_TRACE_OUTPUT=own.ctrace", "CACTUS_TRACE_BUFFER=1M"));
    int fd = subscribe(process);

    traced_do(process, ct_test_format("noise %d", COUNT));
    shutdown(fd, SHUT_WR);

    struct received received = read_window(fd);

    cr_assert(received.dropped > 0 && received.kept > 0 && !received.damaged);
    cr_assert_eq(received.kept + received.dropped, COUNT);
    ct_assert_status(ct_child_wait(process), 0);
    ct_assert_text(query_trace("own.ctrace", "select count(*) from counter"), "300000\n");
}

Test(peers, a_subscriber_that_never_reads_does_not_keep_the_program_from_exiting)
{
    struct ct_child *process = traced_start("arm", NULL);

    subscribe(process);
    traced_do(process, "noise 200000");
    ct_assert_status(ct_child_wait(process), 0);
    ct_assert_text(process->err, "");
}

Test(peers, bad_bytes_cost_only_that_connection)
{
    struct ct_child *process = traced_start("arm", NULL);
    int good = subscribe(process), talkative = subscribe(process), foreign = connect_to_process(),
        truncated = connect_to_process();
    struct ct_ipc_header head = ct_ipc_header(CT_IPC_STOP);

    cr_assert(ct_ipc_send(foreign, "GET /", 5));
    cr_assert(ct_ipc_send(talkative, "?", 1));
    cr_assert(ct_ipc_send(truncated, &head, sizeof head));
    shutdown(truncated, SHUT_WR);
    assert_hung_up(foreign);
    assert_hung_up(talkative);
    assert_hung_up(truncated);
    cr_assert_eq(send_request(connect_to_process(), 99).head.code, -ENOTSUP);
    cr_assert_eq(send_request(connect_to_process(), -1).head.code, -ENOTSUP);
    traced_do(process, "spans 10");
    cr_assert_eq(strlen(send_request(connect_to_process(), CT_IPC_SET_CATEGORIES).categories),
                 CT_IPC_TEXT_MAX - 1);
    ct_assert_status(ct_child_wait(process), 0);
    assert_whole(read_window(good), 10);
}

Test(peers, the_oldest_silent_one_is_closed_to_make_room_but_never_a_subscriber)
{
    struct ct_child *process = traced_start("arm", NULL);
    int subscriber = subscribe(process), oldest = connect_to_process();

    for (int i = 0; i < 100; i++)
        connect_to_process();
    assert_hung_up(oldest);
    cr_assert_eq(listed(process, "subscribers"), 1);
    traced_do(process, "spans 10");
    ct_assert_status(ct_child_wait(process), 0);
    assert_whole(read_window(subscriber), 10);
}

Test(peers, one_subscriber_too_many_is_told_so)
{
    struct ct_child *process = traced_start("arm", NULL);
    int last = -1;

    for (int i = 0; i < CT_SUBSCRIBERS_MAX; i++)
        last = subscribe(process);
    ct_assert_text(send_request(connect_to_process(), CT_IPC_SUBSCRIBE).text,
                   "it has 8 subscribers, which is the most");
    ct_fd_close(&last);
    await_subscribers(process, CT_SUBSCRIBERS_MAX - 1);
    subscribe(process);
}

static const char *wake_ups(const struct ct_child *process)
{
    return ct_shell("for task in $(grep -l '^cactus-' /proc/%d/task/*/comm); do "
                    "grep -E '^State|ctxt_switches' ${task%%comm}status; done",
                    process->pid);
}

/* Two equal readings in a row show that no thread woke another between them. */
static bool all_asleep(const struct ct_child *process)
{
    const char *first = wake_ups(process);

    return ct_test_count(first, "State") == ct_test_count(first, "S (sleeping)") &&
           strcmp(first, wake_ups(process)) == 0;
}

Test(peers, nothing_wakes_while_idle_even_with_a_silent_one)
{
    struct ct_child *process = traced_start("arm", NULL);
    int fd = subscribe(process);

    ct_fd_close(&fd);
    await_subscribers(process, 0);
    connect_to_process();
    ct_assert_contains(ct_shell("cat /proc/%d/task/*/comm", process->pid), "cactus-control");
    ct_wait_until(all_asleep(process));

    const char *before = wake_ups(process);

    /* Longer than any period of the library's. */
    nanosleep(&(struct timespec){.tv_sec = 1, .tv_nsec = 200000000}, NULL);
    ct_assert_contains(before, "ctxt_switches");
    ct_assert_text(wake_ups(process), before);
}
