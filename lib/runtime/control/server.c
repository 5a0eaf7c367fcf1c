#include "runtime/control/server.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/descriptor.h"
#include "ipc/socket_dir.h"
#include "runtime/control/requests.h"

/* When all are taken, the one that has been silent longest makes way. So none needs a timer. */
#define CONNECTIONS_MAX (CT_SUBSCRIBERS_MAX + 24)

/* How long init waits for the capture that started this program, and for any other. */
#define LAUNCHER_PATIENCE (10 * CT_SECOND)
#define CAPTURE_PATIENCE CT_SECOND

#define REST (100 * CT_MS) /* before another try, when the host has no descriptor to spare */

struct connection {
    int fd; /* -1 if the place is free */
    uint64_t since;
    struct ct_subscriber *subscriber;
    size_t got;
    struct ct_ipc_request request;
};

struct ct_control_server {
    struct ct_session *session;
    struct ct_socket_dir dir;
    struct ct_socket_entry entry;
    int listener;
    uint64_t rest_until;
    bool has_thread;
    struct ct_thread thread;
    pthread_mutex_t opening; /* init holds it while it serves in the thread's place */
    struct connection connections[CONNECTIONS_MAX];
};

static void hang_up(struct ct_control_server *socket, struct connection *connection)
{
    /* Ends a write that waits, and also the copy that the child of a fork may hold. */
    shutdown(connection->fd, SHUT_RDWR);
    if (connection->subscriber)
        ct_subscriber_free(socket->session, connection->subscriber);
    connection->subscriber = NULL;
    ct_fd_close(&connection->fd);
}

static bool is_pending(const struct connection *connection)
{
    return connection->fd >= 0 && !connection->subscriber;
}

static struct connection *make_place(struct ct_control_server *socket)
{
    struct connection *oldest = socket->connections;

    for (size_t i = 0; i < CONNECTIONS_MAX; i++) {
        struct connection *each = &socket->connections[i];

        if (each->fd < 0)
            return each;
        if (is_pending(each) && (!is_pending(oldest) || each->since < oldest->since))
            oldest = each;
    }
    hang_up(socket, oldest);
    return oldest;
}

static void greet(struct ct_control_server *socket, int fd)
{
    struct connection *connection = make_place(socket);

    connection->fd = fd;
    connection->since = ct_now();
    connection->got = 0;
    if (!ct_request_reply(socket->session, fd, 0, ""))
        hang_up(socket, connection);
}

static void take_request(struct ct_control_server *socket, struct connection *connection)
{
    struct ct_ipc_request *request = &connection->request;
    int whole = ct_ipc_receive(connection->fd, request, sizeof *request, &connection->got);

    if (whole > 0)
        connection->subscriber = ct_request_serve(socket->session, connection->fd, request);
    if (whole && !connection->subscriber)
        hang_up(socket, connection);
}

/* A subscriber has nothing more to say, but that it is leaving. */
static void hear_subscriber(struct ct_control_server *socket, struct connection *connection,
                            int events)
{
    char byte;

    if (events == POLLIN && recv(connection->fd, &byte, 1, MSG_DONTWAIT) == 0)
        ct_subscriber_detach(socket->session, connection->subscriber);
    else
        hang_up(socket, connection);
}

static void answer_door(struct ct_control_server *socket)
{
    pid_t pid;
    int fd = ct_socket_entry_accept(&socket->dir, socket->listener, &pid);

    if (fd >= 0)
        greet(socket, fd);
    else if (fd != -EAGAIN && fd != -EPERM && fd != -ECONNABORTED)
        socket->rest_until = ct_now() + REST;
}

/* Waits and serves once. False when `bell` rings, or if the host has closed our descriptors. */
static bool step(struct ct_control_server *socket, int bell, int listener, uint64_t deadline)
{
    struct pollfd fds[2 + CONNECTIONS_MAX] = {{.fd = bell, .events = POLLIN},
                                              {.fd = listener, .events = POLLIN}};
    size_t count = 2;

    for (size_t i = 0; i < CONNECTIONS_MAX; i++) {
        const struct connection *each = &socket->connections[i];
        bool leaving = each->subscriber && !each->subscriber->attached;

        fds[2 + i] = (struct pollfd){.fd = each->fd, .events = leaving ? 0 : POLLIN};
        count = each->fd < 0 ? count : 3 + i;
    }

    int ready = ct_idle(fds, count, deadline, NULL);

    if ((ready < 0 && ready != -EINTR) || fds[0].revents || (fds[1].revents & ~POLLIN))
        return false;
    for (size_t i = 2; i < count; i++) {
        struct connection *each = &socket->connections[i - 2];

        if (fds[i].revents && each->subscriber)
            hear_subscriber(socket, each, fds[i].revents);
        else if (fds[i].revents)
            take_request(socket, each);
    }
    if (fds[1].revents)
        answer_door(socket);
    return true;
}

static void serve(void *argument)
{
    struct ct_control_server *socket = argument;
    bool resting;

    pthread_mutex_lock(&socket->opening);
    pthread_mutex_unlock(&socket->opening);
    do
        resting = ct_now() < socket->rest_until;
    while (step(socket, socket->thread.hurry_bell, resting ? -1 : socket->listener,
                resting ? socket->rest_until : CT_NEVER));
}

static size_t count_connections(const struct ct_control_server *socket, bool only_pending)
{
    size_t count = 0;

    for (size_t i = 0; i < CONNECTIONS_MAX; i++)
        count +=
            only_pending ? is_pending(&socket->connections[i]) : socket->connections[i].fd >= 0;
    return count;
}

/* The id only spares the living a wake-up. Whether anybody listens is what counts. */
static bool may_be_dead(const struct ct_control_server *socket, const struct ct_socket_entry *entry)
{
    if (entry->pid == getpid())
        return strcmp(entry->name, socket->entry.name) != 0;
    return kill(entry->pid, 0) != 0;
}

static void call_on(const struct ct_socket_dir *dir, const struct ct_socket_entry *entry,
                    void *context)
{
    bool is_capture = entry->kind == CT_CAPTURE_SOCKET;
    pid_t pid;
    int fd =
        is_capture || may_be_dead(context, entry) ? ct_socket_entry_connect(dir, entry, &pid) : -1;

    if (fd >= 0 && is_capture)
        greet(context, fd);
    else
        ct_fd_close(&fd);
}

/* A capture that answers too late is served by the thread, and misses only the start. */
static void call_on_captures(struct ct_control_server *socket, uint64_t patience)
{
    uint64_t deadline = ct_now() + patience;
    size_t pending_before = count_connections(socket, true);

    ct_socket_dir_for_each(&socket->dir, call_on, socket);
    while (count_connections(socket, true) > pending_before && ct_now() < deadline &&
           step(socket, -1, -1, deadline))
        continue;
}

static void call_on_launcher(struct ct_control_server *socket, const char *path)
{
    struct ct_error gone;

    if (ct_socket_dir_open(&socket->dir, path, false, &gone) == 0)
        call_on_captures(socket, LAUNCHER_PATIENCE);
    ct_socket_dir_close(&socket->dir);
}

/* A capture opens its entry and then looks for ours, so one of the two finds the other. */
static int open_door(struct ct_control_server *socket, struct ct_strview directory,
                     struct ct_error *error)
{
    char path[PATH_MAX];

    if (directory.length)
        snprintf(path, sizeof path, "%.*s", CT_STRVIEW_FORMAT(directory));
    else
        ct_socket_dir_default(path);

    int code = ct_socket_dir_open(&socket->dir, path, true, error);

    if (code == 0)
        code = ct_socket_entry_listen(&socket->dir, CT_PROCESS_SOCKET, &socket->entry, error);
    if (code < 0)
        return code;
    socket->listener = code;
    call_on_captures(socket, CAPTURE_PATIENCE);
    return 0;
}

/* The thread comes first: a subscriber may take the memory that it needs, and could never leave. */
static int set_up(struct ct_control_server *socket, const char *launcher, struct ct_error *error)
{
    const struct ct_settings *settings = &socket->session->settings;

    pthread_mutex_lock(&socket->opening);

    int code = ct_thread_start(&socket->thread, "cactus-control", serve, socket, error);

    socket->has_thread = code == 0;
    if (code == 0 && launcher)
        call_on_launcher(socket, launcher);
    if (code == 0 && settings->control)
        code = open_door(socket, settings->control_directory, error);

    bool has_work = socket->listener >= 0 || count_connections(socket, false);

    pthread_mutex_unlock(&socket->opening);
    if (!has_work)
        ct_control_server_stop(socket);
    return code;
}

struct ct_control_server *ct_control_server_open(struct ct_session *session)
{
    const struct ct_settings *settings = &session->settings;
    const char *launcher = secure_getenv(CT_CAPTURE_VARIABLE);
    struct ct_control_server *socket =
        settings->control || launcher ? ct_alloc(sizeof *socket) : NULL;
    struct ct_error error;

    if (!socket)
        return NULL;
    socket->session = session;
    socket->listener = socket->dir.fd = -1;
    for (size_t i = 0; i < CONNECTIONS_MAX; i++)
        socket->connections[i].fd = -1;
    pthread_mutex_init(&socket->opening, NULL);
    if (set_up(socket, launcher, &error) && settings->control_directory.length)
        ct_message("CACTUS_TRACE_CONTROL: %s; going on without a control socket", error.text);
    return socket;
}

void ct_control_server_stop(struct ct_control_server *socket)
{
    if (!socket)
        return;
    if (socket->has_thread) {
        ct_thread_cancel_waits_at(&socket->thread, 0);
        ct_thread_join(&socket->thread, CT_NEVER);
    }
    socket->has_thread = false;
    ct_socket_entry_close(&socket->dir, &socket->entry, &socket->listener);
    ct_socket_dir_close(&socket->dir);
}

void ct_control_server_free(struct ct_control_server *socket)
{
    for (size_t i = 0; socket && i < CONNECTIONS_MAX; i++) {
        socket->connections[i].subscriber = NULL;
        if (socket->connections[i].fd >= 0)
            hang_up(socket, &socket->connections[i]);
    }
    ct_free(socket);
}
