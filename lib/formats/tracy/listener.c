#include "formats/tracy/listener.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>

#include "base/descriptor.h"
#include "base/time.h"

#define MAGIC "TracyPrf"
#define DEFAULT_PORTS 20 /* those that Tracy's own client tries */
#define BACKLOG 64
#define HANDSHAKE_TIMEOUT (5 * CT_SECOND)
#define RETRY_DELAY (500 * CT_MS)
#define WARNING_INTERVAL (5 * CT_SECOND)

static void set_option(int fd, int level, int option, int value)
{
    setsockopt(fd, level, option, &value, sizeof value);
}

static int resolve(const char *name, union ct_tracy_address *address, struct ct_error *error)
{
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM};
    struct addrinfo *all = NULL;

    *address = (union ct_tracy_address){.v4.sin_family = AF_INET};
    if (inet_pton(AF_INET, *name ? name : "127.0.0.1", &address->v4.sin_addr) == 1)
        return 0;

    int code = getaddrinfo(name, NULL, &hints, &all);

    if (code || !all)
        return CT_FAIL(error, EADDRNOTAVAIL, "cannot listen for Tracy on %s: %s", name,
                       gai_strerror(code));

    /* Tracy's tools look for "localhost" at 127.0.0.1. */
    const struct addrinfo *chosen = all;

    for (const struct addrinfo *one = all; one && chosen->ai_family != AF_INET; one = one->ai_next)
        if (one->ai_family == AF_INET)
            chosen = one;
    memcpy(address, chosen->ai_addr, CT_MIN(chosen->ai_addrlen, sizeof *address));
    freeaddrinfo(all);
    return 0;
}

static void format_address(const union ct_tracy_address *address, int port, char *text, size_t size)
{
    bool v4 = address->any.sa_family == AF_INET;
    const void *bytes = v4 ? (const void *)&address->v4.sin_addr : &address->v6.sin6_addr;
    char host[INET6_ADDRSTRLEN] = "";

    inet_ntop(address->any.sa_family, bytes, host, sizeof host);
    snprintf(text, size, v4 ? "%s:%d" : "[%s]:%d", host, port);
}

/* 0, or an errno. */
static int listen_on(struct ct_tracy_listener *listener, int port)
{
    union ct_tracy_address *address = &listener->address;
    bool v4 = address->any.sa_family == AF_INET;
    in_port_t *field = v4 ? &address->v4.sin_port : &address->v6.sin6_port;
    socklen_t size = v4 ? sizeof address->v4 : sizeof address->v6;

    *field = htons((uint16_t)port);
    listener->fd = ct_fd_register(
        socket(address->any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    if (listener->fd < 0)
        return errno;
    set_option(listener->fd, SOL_SOCKET, SO_REUSEADDR, 1);
    if (bind(listener->fd, &address->any, size) == 0 && listen(listener->fd, BACKLOG) == 0 &&
        getsockname(listener->fd, &address->any, &size) == 0) {
        listener->port = ntohs(*field);
        return 0;
    }

    int code = errno;

    ct_fd_close(&listener->fd);
    return code;
}

int ct_tracy_listen(struct ct_tracy_listener *listener, const struct ct_tracy_options *options,
                    struct ct_error *error)
{
    int first = options->port ? CT_MAX(options->port, 0) : CT_TRACY_PORT;
    int last = options->port ? first : first + DEFAULT_PORTS - 1;
    char text[INET6_ADDRSTRLEN + 16];

    *listener = (struct ct_tracy_listener){.fd = -1};

    int code = resolve(options->address, &listener->address, error);

    if (code)
        return code;
    code = EADDRINUSE;
    for (int port = first; port <= last && code == EADDRINUSE; port++)
        code = listen_on(listener, port);
    format_address(&listener->address, code ? first : listener->port, text, sizeof text);
    if (code == EADDRINUSE && last > first)
        return CT_FAIL(error, code, "cannot listen for Tracy on %s: every port up to %d is taken",
                       text, last);
    if (code) {
        errno = code;
        return CT_FAIL_ERRNO(error, "cannot listen for Tracy on %s", text);
    }
    if (last > first && listener->port != first)
        ct_message("port %d is taken; listening for Tracy on %s", first, text);
    else
        ct_message("listening for Tracy on %s", text);
    return 0;
}

/* Takes the peer off the list, and returns its socket. */
static int remove_peer(struct ct_tracy_listener *listener, size_t index)
{
    struct ct_tracy_peer *peer = &listener->peers[index];
    int fd = peer->fd;

    memmove(peer, peer + 1, (--listener->peer_count - index) * sizeof *peer);
    return fd;
}

static void close_peer(struct ct_tracy_listener *listener, size_t index)
{
    int fd = remove_peer(listener, index);

    ct_fd_close(&fd);
}

void ct_tracy_listener_close(struct ct_tracy_listener *listener)
{
    while (listener->peer_count)
        close_peer(listener, 0);
    ct_fd_close(&listener->fd);
}

void ct_tracy_warn(struct ct_tracy_listener *listener, const char *text)
{
    uint64_t now = ct_now();

    if (now < listener->next_warning)
        return;
    listener->next_warning = now + WARNING_INTERVAL;
    ct_message("%s", text);
}

static bool has_handshake(const struct ct_tracy_peer *peer)
{
    return peer->length == sizeof peer->handshake;
}

static void send_status(int fd, uint8_t status)
{
    send(fd, &status, sizeof status, MSG_NOSIGNAL);
}

static bool check_version(struct ct_tracy_listener *listener, const struct ct_tracy_peer *peer)
{
    struct ct_tracy_protocol protocol;
    char text[200];

    if (ct_tracy_protocol_find(peer->handshake.version, &protocol))
        return true;
    snprintf(text, sizeof text,
             "refused a Tracy viewer of protocol %u; this library speaks " CT_TRACY_VERSIONS
             ", which are Tracy " CT_TRACY_RELEASES,
             peer->handshake.version);
    ct_tracy_warn(listener, text);
    send_status(peer->fd, CT_TRACY_MISMATCH);
    return false;
}

/* False if the peer must be disconnected. */
static bool read_handshake(struct ct_tracy_listener *listener, struct ct_tracy_peer *peer)
{
    if (has_handshake(peer))
        return true;

    ssize_t got = recv(peer->fd, (char *)&peer->handshake + peer->length,
                       sizeof peer->handshake - peer->length, 0);

    if (got <= 0)
        return got < 0 && errno == EAGAIN && ct_now() < peer->deadline;
    peer->length += (size_t)got;
    if (memcmp(peer->handshake.magic, MAGIC, CT_MIN(peer->length, strlen(MAGIC))) != 0)
        return false;
    return !has_handshake(peer) || check_version(listener, peer);
}

static void read_handshakes(struct ct_tracy_listener *listener)
{
    for (size_t i = listener->peer_count; i-- > 0;)
        if (!read_handshake(listener, &listener->peers[i]))
            close_peer(listener, i);
}

static bool accept_peer(struct ct_tracy_listener *listener)
{
    int fd = ct_fd_register(accept4(listener->fd, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK));
    size_t silent = 0;

    if (fd < 0) {
        /* If descriptors have run out, the socket stays readable, and polling it would spin. */
        listener->retry_at = errno == EAGAIN ? 0 : ct_now() + RETRY_DELAY;
        return false;
    }
    while (silent + 1 < listener->peer_count && has_handshake(&listener->peers[silent]))
        silent++;
    if (listener->peer_count == CT_TRACY_PEERS_MAX)
        close_peer(listener, silent);
    listener->peers[listener->peer_count++] =
        (struct ct_tracy_peer){.fd = fd, .deadline = ct_now() + HANDSHAKE_TIMEOUT};
    return true;
}

void ct_tracy_listener_poll(struct ct_tracy_listener *listener)
{
    struct pollfd incoming = {.fd = listener->fd, .events = POLLIN};

    read_handshakes(listener);

    /* poll() is much cheaper than an accept() that fails. */
    if (poll(&incoming, 1, 0) == 0) {
        listener->retry_at = 0;
        return;
    }
    for (int i = 0; i < BACKLOG && accept_peer(listener); i++)
        read_handshakes(listener);
}

int ct_tracy_listener_admit(struct ct_tracy_listener *listener, struct ct_tracy_protocol *protocol)
{
    for (size_t i = 0; i < listener->peer_count; i++) {
        const struct ct_tracy_peer *peer = &listener->peers[i];

        if (!has_handshake(peer) || !ct_tracy_protocol_find(peer->handshake.version, protocol))
            continue;
        set_option(peer->fd, IPPROTO_TCP, TCP_NODELAY, 1);

        /* Detect a viewer whose machine has gone, which would lock out the next viewer. */
        set_option(peer->fd, SOL_SOCKET, SO_KEEPALIVE, 1);
        set_option(peer->fd, IPPROTO_TCP, TCP_KEEPIDLE, 30);
        set_option(peer->fd, IPPROTO_TCP, TCP_KEEPINTVL, 5);
        set_option(peer->fd, IPPROTO_TCP, TCP_KEEPCNT, 6);
        return remove_peer(listener, i);
    }
    return -1;
}

void ct_tracy_listener_refuse(struct ct_tracy_listener *listener)
{
    for (size_t i = listener->peer_count; i-- > 0;) {
        if (!has_handshake(&listener->peers[i]))
            continue;
        send_status(listener->peers[i].fd, CT_TRACY_BUSY);
        close_peer(listener, i);
    }
}

void ct_tracy_listener_watch(const struct ct_tracy_listener *listener, struct ct_poll_set *interest)
{
    if (listener->retry_at)
        interest->deadline = CT_MIN(interest->deadline, listener->retry_at);
    else
        interest->fds[interest->count++] = (struct pollfd){.fd = listener->fd, .events = POLLIN};
    for (size_t i = 0; i < listener->peer_count; i++) {
        const struct ct_tracy_peer *peer = &listener->peers[i];

        interest->fds[interest->count++] = (struct pollfd){.fd = peer->fd, .events = POLLIN};
        interest->deadline = CT_MIN(interest->deadline, has_handshake(peer) ? 0 : peer->deadline);
    }
}
