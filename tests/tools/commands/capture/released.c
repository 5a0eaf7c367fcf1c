/* A process that runs release 1's library, which the test stands in for with a stream of that
 * release. */
#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "ipc/protocol.h"
#include "ipc/socket_dir.h"
#include "support/live/fixture.h"

TestSuite(released_process, .init = live_set_up);

static int accept_subscriber(const struct ct_socket_dir *dir, int listener)
{
    const struct ct_ipc_reply reply = {.head = ct_ipc_header(0),
                                       .process = {.pid = getpid(), .name = "program"}};
    struct ct_ipc_request request;
    pid_t pid;
    int fd;

    ct_wait_until((fd = ct_socket_entry_accept(dir, listener, &pid)) >= 0);
    fcntl(fd, F_SETFL, 0);
    cr_assert(ct_ipc_send(fd, &reply, sizeof reply));
    cr_assert_eq(recv(fd, &request, sizeof request, MSG_WAITALL), (ssize_t)sizeof request);
    cr_assert(request.head.code == CT_IPC_SUBSCRIBE && ct_ipc_send(fd, &reply, sizeof reply));
    return fd;
}

/* The stored times lie before the capture's start, so they are not compared. */
Test(released_process, is_captured_whole)
{
    const char *stored = ct_test_source("tests/compat/release_1/recorded.ctrace");
    const char *query = "select name, count(*) from span group by 1 union all select name, value "
                        "from arg union all select level, message from log order by 1, 2";
    struct ct_socket_dir dir;
    struct ct_socket_entry entry;
    size_t size;
    const char *stream = ct_test_read(stored, &size);

    cr_assert_eq(ct_socket_dir_open(&dir, ct_test_path("control"), true, CT_IGNORE_ERROR), 0);

    const int listener = ct_socket_entry_listen(&dir, CT_PROCESS_SOCKET, &entry, CT_IGNORE_ERROR);
    struct ct_child *capture =
        command_start("capture", "-o", "all.ctrace", ct_test_format("%d", getpid()));
    const int fd = accept_subscriber(&dir, listener);

    cr_assert(ct_ipc_send(fd, stream, size));
    close(fd);
    ct_child_wait_error_line(capture, " dropped");
    interrupt(capture);
    ct_assert_text(query_trace("all.ctrace", query), query_trace(stored, query));
}
