#include "runtime/control/server.h"

#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/descriptor.h"
#include "base/thread.h"
#include "ipc/socket_dir.h"
#include "runtime/control/requests.h"

/* When all are in use, the oldest that has sent no request is closed. So none needs a timeout. */
#define CONNECTIONS_MAX (CT_SUBSCRIBERS_MAX + 24)

/* How long init waits for the capture that started this program, and for any other. */
#define LAUNCHER_TIMEOUT (10 * CT_SECOND)
#define CAPTURE_TIMEOUT CT_SECOND

/* After accept() fails, as when the host has no descriptor to spare. */
#define ACCEPT_BACKOFF (100 * CT_MS)

struct connection {
    int fd; /* -1 if the slot is free */
    uint64_t opened_at;
    struct ct_subscriber *subscriber;
    size_t received; /* bytes of `request` */
    struct ct_ipc_request request;
};

struct ct_control_server {
    struct ct_session *session;
    struct ct_socket_dir dir;
    struct ct_socket_entry entry;
    int listener;
    uint64_t next_accept_at;
    bool has_thread;
    struct ct_thread thread;
    pthread_mutex_t init_mutex; /* holds the thread back while init serves the connections */
    struct connection connections[CONNECTIONS_MAX];
};

static void close_connection(struct connection *connection)
{
    if (connection->fd < 0)
        return;
    /* Ends a write that is blocked, and reaches the peer even if a forked child holds a copy. */
    shutdown(connection->fd, SHUT_RDWR);
    if (connection->subscriber)
        ct_subscriber_free(connection->subscriber);
    connection->subscriber = NULL;
    ct_fd_close(&connection->fd);
}

/* Takes a free slot, or else that of the oldest connection that is no subscriber. */
static void add_connection(struct ct_control_server *server, int fd)
{
    struct connection *connection = server->connections;

    for (size_t i = 1; i < CONNECTIONS_MAX && connection->fd >= 0; i++) {
        struct connection *each = &server->connections[i];

        if (each->fd < 0 || connection->subscriber ||
            (!each->subscriber && each->opened_at < connection->opened_at))
            connection = each;
    }
    close_connection(connection);
    *connection = (struct connection){.fd = fd, .opened_at = ct_now()};
    if (!ct_request_reply(server->session, fd, 0, ""))
        close_connection(connection);
}

static void read_request(struct ct_control_server *server, struct connection *connection)
{
    struct ct_ipc_request *request = &connection->request;
    int status =
        ct_ipc_receive(connection->fd, request, sizeof *request, &connection->received, NULL);

    if (status > 0)
        connection->subscriber = ct_request_serve(server->session, connection->fd, request);
    if (status != 0 && !connection->subscriber)
        close_connection(connection);
}

/* A subscriber may only shut down its writing side, which asks for the end of its window. */
static void read_from_subscriber(struct connection *connection, int events)
{
    char byte;

    if (events == POLLIN && recv(connection->fd, &byte, 1, MSG_DONTWAIT) == 0)
        ct_subscriber_set_attached(connection->subscriber, false);
    else
        close_connection(connection);
}

static void accept_connection(struct ct_control_server *server)
{
    pid_t pid;
    int fd = ct_socket_entry_accept(&server->dir, server->listener, &pid);

    if (fd >= 0)
        add_connection(server, fd);
    else if (fd != -EAGAIN && fd != -EPERM && fd != -ECONNABORTED)
        server->next_accept_at = ct_now() + ACCEPT_BACKOFF;
}

/* Either descriptor may be -1. False once `stop_fd` is readable, or polling has failed. */
static bool serve_once(struct ct_control_server *server, int stop_fd, int listener,
                       uint64_t deadline)
{
    struct pollfd fds[2 + CONNECTIONS_MAX] = {{.fd = stop_fd, .events = POLLIN},
                                              {.fd = listener, .events = POLLIN}};
    size_t count = 2; /* only up to the last in use: poll() takes no more than RLIMIT_NOFILE */

    for (size_t i = 0; i < CONNECTIONS_MAX; i++) {
        const struct connection *each = &server->connections[i];
        bool only_hang_up = each->subscriber && !each->subscriber->attached;

        fds[2 + i] = (struct pollfd){.fd = each->fd, .events = only_hang_up ? 0 : POLLIN};
        count = each->fd < 0 ? count : 3 + i;
    }

    int ready = ct_idle(fds, count, deadline, NULL);

    if ((ready < 0 && ready != -EINTR) || fds[0].revents || (fds[1].revents & ~POLLIN))
        return false;
    for (size_t i = 2; i < count; i++) {
        struct connection *each = &server->connections[i - 2];

        if (fds[i].revents && each->subscriber)
            read_from_subscriber(each, fds[i].revents);
        else if (fds[i].revents)
            read_request(server, each);
    }
    if (fds[1].revents)
        accept_connection(server);
    return true;
}

static void run_thread(void *argument)
{
    struct ct_control_server *server = argument;
    bool accepting;

    pthread_mutex_lock(&server->init_mutex);
    pthread_mutex_unlock(&server->init_mutex);
    do
        accepting = ct_now() >= server->next_accept_at;
    while (serve_once(server, server->thread.cancel_fd, accepting ? server->listener : -1,
                      accepting ? CT_NEVER : server->next_accept_at));
}

static size_t count_connections(const struct ct_control_server *server, bool with_subscribers)
{
    size_t count = 0;

    for (size_t i = 0; i < CONNECTIONS_MAX; i++) {
        const struct connection *each = &server->connections[i];

        count += each->fd >= 0 && (with_subscribers || !each->subscriber);
    }
    return count;
}

/* Only a connect() can tell. Skip it if the pid is alive, so as not to wake that process. */
static bool may_be_stale(const struct ct_control_server *server,
                         const struct ct_socket_entry *entry)
{
    if (entry->pid == getpid())
        return strcmp(entry->name, server->entry.name) != 0;
    return kill(entry->pid, 0) != 0;
}

/* Connects to a capture. Connecting to another process only serves to remove a stale socket. */
static void visit_socket(const struct ct_socket_dir *dir, const struct ct_socket_entry *entry,
                         void *server)
{
    bool is_capture = entry->kind == CT_CAPTURE_SOCKET;
    pid_t pid;
    int fd =
        is_capture || may_be_stale(server, entry) ? ct_socket_entry_connect(dir, entry, &pid) : -1;

    if (fd >= 0 && is_capture)
        add_connection(server, fd);
    else
        ct_fd_close(&fd);
}

/* A capture that subscribes after the timeout is served by the thread, and misses the start. */
static void connect_to_captures(struct ct_control_server *server, uint64_t timeout)
{
    uint64_t deadline = ct_now() + timeout;
    size_t pending_before = count_connections(server, false);

    ct_socket_dir_for_each(&server->dir, visit_socket, server);
    while (count_connections(server, false) > pending_before && ct_now() < deadline &&
           serve_once(server, -1, -1, deadline))
        continue;
}

/* A capture also listens first and then looks for sockets, so one of the two finds the other. */
static int listen_in(struct ct_control_server *server, struct ct_strview directory,
                     struct ct_error *error)
{
    char path[PATH_MAX];

    if (directory.length)
        snprintf(path, sizeof path, "%.*s", CT_STRVIEW_FORMAT(directory));
    else
        ct_socket_dir_default(path);

    int code = ct_socket_dir_open(&server->dir, path, true, error);

    if (code == 0)
        code = ct_socket_entry_listen(&server->dir, CT_PROCESS_SOCKET, &server->entry, error);
    if (code < 0)
        return code;
    server->listener = code;
    connect_to_captures(server, CAPTURE_TIMEOUT);
    return 0;
}

static void connect_to_launcher(struct ct_control_server *server, struct ct_strview directory)
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%.*s", CT_STRVIEW_FORMAT(directory));
    if (ct_socket_dir_open(&server->dir, path, false, CT_IGNORE_ERROR) != 0)
        return;
    connect_to_captures(server, LAUNCHER_TIMEOUT);
    ct_socket_dir_close(&server->dir);
}

struct ct_control_server *ct_control_server_open(struct ct_session *session)
{
    const struct ct_settings *settings = &session->settings;
    const bool has_launcher = settings->capture_directory.length;
    struct ct_control_server *server =
        settings->control || has_launcher ? ct_alloc(sizeof *server) : NULL;
    struct ct_error error;

    if (!server)
        return NULL;
    server->session = session;
    server->listener = server->dir.fd = -1;
    for (size_t i = 0; i < CONNECTIONS_MAX; i++)
        server->connections[i].fd = -1;
    pthread_mutex_init(&server->init_mutex, NULL);
    pthread_mutex_lock(&server->init_mutex);

    /* First, or a subscriber might take its memory and then have nobody to unsubscribe it. */
    int code = ct_thread_start(&server->thread, "cactus-control", run_thread, server, &error);

    server->has_thread = code == 0;
    if (code == 0 && has_launcher)
        connect_to_launcher(server, settings->capture_directory);
    if (code == 0 && settings->control)
        code = listen_in(server, settings->control_directory, &error);

    bool has_work = server->listener >= 0 || count_connections(server, true);

    pthread_mutex_unlock(&server->init_mutex);
    if (!has_work)
        ct_control_server_stop(server);
    if (code && settings->control_directory.length)
        ct_message("CACTUS_TRACE_CONTROL: %s; going on without a control socket", error.text);
    return server;
}

void ct_control_server_stop(struct ct_control_server *server)
{
    if (!server || !server->has_thread)
        return;
    ct_thread_cancel_waits(&server->thread, 0, 0);
    ct_thread_join(&server->thread, CT_NEVER);
    server->has_thread = false;
    ct_socket_entry_close(&server->dir, &server->entry, &server->listener);
    ct_socket_dir_close(&server->dir);
}

void ct_control_server_free(struct ct_control_server *server)
{
    for (size_t i = 0; server && i < CONNECTIONS_MAX; i++) {
        server->connections[i].subscriber = NULL; /* freed with the session */
        close_connection(&server->connections[i]);
    }
    ct_free(server);
}
