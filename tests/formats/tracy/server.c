#include "formats/tracy/server.h"

#include <errno.h>
#include <inttypes.h>
#include <lz4.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/compiler.h"

#define PLAIN_MAX 262144
#define PACKED_MAX 263188
#define UNANSWERED_MAX 2000

struct frame {
    char plain[PLAIN_MAX];
    char packed[PACKED_MAX];
};

static _Noreturn void leave(struct ct_server *server)
{
    close(server->fd);
    server->left = true;
    pthread_exit(NULL);
}

void ct_server_fault(struct ct_server *server, const char *fault)
{
    server->fault = fault;
    leave(server);
}

static bool has_all_names(const struct ct_server *server)
{
    return server->answered * CT_SERVER_QUERY_BYTES == server->queries.length;
}

static void receive(struct ct_server *server, void *data, size_t size)
{
    uint64_t deadline = ct_test_deadline(2 * CT_TEST_TIMEOUT_S);

    for (size_t have = 0; have < size;) {
        struct pollfd ready = {.fd = server->stalled ? -1 : server->fd, .events = POLLIN};

        if (server->leaving && (server->stalled || has_all_names(server)))
            leave(server);
        CT_SERVER_CHECK(server, ct_test_now_ns() < deadline);
        if (poll(&ready, 1, 5) <= 0)
            continue;

        ssize_t got = recv(server->fd, (char *)data + have, size - have, 0);

        if (got <= 0)
            leave(server);
        have += (size_t)got;
    }
}

static void read_welcome(struct ct_server *server)
{
    size_t shift = server->version <= 74 ? 8 : 0;
    char welcome[1178];
    uint64_t times[2];
    uint64_t executable_time;
    double multiplier;

    receive(server, &server->status, 1);
    if (server->status != 1)
        leave(server);
    receive(server, welcome, 1170 + shift);
    memcpy(&multiplier, welcome, sizeof multiplier);
    memcpy(times, welcome + 8, sizeof times);
    memcpy(&executable_time, welcome + 40 + shift, sizeof executable_time);
    memcpy(&server->pid, welcome + 48 + shift, sizeof server->pid);
    memcpy(server->program, welcome + 82 + shift, sizeof server->program);
    CT_SERVER_CHECK(server,
                    multiplier == 1.0 && times[0] == 0 && times[1] == CT_SERVER_START_UP_END);
    CT_SERVER_CHECK(server, executable_time == 0 && welcome[64 + shift] == 0);
    CT_SERVER_CHECK(server, memchr(server->program, 0, sizeof server->program));
    CT_SERVER_CHECK(server, memchr(welcome + 146 + shift, 0, 1024));
}

/* Like the real one, it sends queries and checks for the end only after a frame. */
static void ask(struct ct_server *server)
{
    static const char terminate[CT_SERVER_QUERY_BYTES] = {CT_QUERY_TERMINATE};
    size_t last =
        CT_MIN(server->queries.length / CT_SERVER_QUERY_BYTES, server->answered + UNANSWERED_MAX);

    if (last > server->sent)
        send(server->fd, server->queries.data + server->sent * CT_SERVER_QUERY_BYTES,
             (last - server->sent) * CT_SERVER_QUERY_BYTES, MSG_NOSIGNAL);
    server->sent = last;
    if (server->terminated && has_all_names(server)) {
        send(server->fd, terminate, sizeof terminate, MSG_NOSIGNAL);
        leave(server);
    }
}

static void *run(void *argument)
{
    struct ct_server *server = argument;
    struct frame *frame = (struct frame *)(server + 1);

    read_welcome(server);
    for (;;) {
        uint32_t size;

        receive(server, &size, sizeof size);
        CT_SERVER_CHECK(server, size > 0 && size <= PACKED_MAX);
        receive(server, frame->packed, size);

        int length = LZ4_decompress_safe(frame->packed, frame->plain, (int)size, PLAIN_MAX);

        CT_SERVER_CHECK(server, length > 0);
        server->at = frame->plain;
        server->end = frame->plain + length;
        if (!server->ignores_frames)
            ct_server_decode(server);
        ask(server);
    }
}

static bool try_to_connect(int port, int *fd)
{
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)port),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};

    *fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    cr_assert(*fd >= 0);
    setsockopt(*fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    if (connect(*fd, (struct sockaddr *)&address, sizeof address) == 0)
        return true;
    close(*fd);
    return false;
}

int ct_server_dial(int port)
{
    int fd = -1;

    ct_wait_until(try_to_connect(port, &fd));
    return fd;
}

struct ct_server *ct_server_start(int port, uint32_t version)
{
    struct ct_server *server = ct_test_keep(calloc(1, sizeof *server + sizeof(struct frame)));
    char handshake[12] = "TracyPrf";

    server->version = version;
    server->fd = ct_server_dial(port);
    memcpy(handshake + 8, &version, sizeof version);
    cr_assert_eq(send(server->fd, handshake, sizeof handshake, MSG_NOSIGNAL), sizeof handshake);
    cr_assert_eq(pthread_create(&server->handle, NULL, run, server), 0);
    return server;
}

size_t ct_server_unsent(const struct ct_server *server)
{
    struct sockaddr_in own = {0}, client = {0};
    socklen_t size = sizeof own;

    cr_assert_eq(getsockname(server->fd, (struct sockaddr *)&own, &size), 0);
    cr_assert_eq(getpeername(server->fd, (struct sockaddr *)&client, &size), 0);

    /* A row has the local address, the remote one, the state (1: established) and tx_queue. */
    const char *key = ct_test_format(":%04X %08X:%04X 01 ", ntohs(client.sin_port),
                                     own.sin_addr.s_addr, ntohs(own.sin_port));
    const char *row;

    /* A reading can miss a row while other sockets come and go. */
    ct_wait_until((row = strstr(ct_test_read("/proc/net/tcp", NULL), key)));
    return strtoul(row + strlen(key), NULL, 16);
}

static void resolve(const struct ct_server *server, struct ct_seen *seen)
{
    seen->row = ct_server_name(server, CT_QUERY_THREAD, seen->thread);
    if (seen->name)
        return;
    if (seen->kind == CT_SEEN_ZONE) {
        const struct ct_server_location *location =
            ct_hash_table_find(&server->locations, seen->key, 0);

        seen->name = ct_server_name(server, CT_QUERY_STRING, location->name);
        seen->function = ct_server_name(server, CT_QUERY_STRING, location->function);
        seen->file = ct_server_name(server, CT_QUERY_STRING, location->file);
        seen->line = location->line;
    } else if (seen->kind == CT_SEEN_FRAME) {
        seen->name = seen->key ? ct_server_name(server, CT_QUERY_FRAME, seen->key) : "(main)";
    } else {
        int query = seen->kind == CT_SEEN_POINT ? CT_QUERY_PLOT : CT_QUERY_STRING;

        seen->name = ct_server_name(server, query, seen->key);
    }
}

struct ct_server *ct_server_finish(struct ct_server *server)
{
    pthread_join(server->handle, NULL);
    cr_assert(!server->fault, "protocol %u: the client broke this rule: %s", server->version,
              server->fault);
    for (size_t i = 0; i < server->count; i++)
        resolve(server, &server->seen[i]);
    return server;
}

struct ct_server *ct_server_leave(struct ct_server *server)
{
    server->leaving = true;
    return ct_server_finish(server);
}

static void list(FILE *out, const struct ct_seen *seen)
{
    if (seen->kind <= CT_SEEN_MESSAGE && strcmp(seen->row, "cactus_trace") == 0)
        return;
    if (seen->kind == CT_SEEN_ZONE)
        fprintf(out, "zone %s|%s%s%s|%" PRIu64 "-%" PRIu64 "%s%s\n", seen->row, seen->name,
                seen->label ? " as " : "", seen->label ? seen->label : "", seen->time, seen->end,
                seen->text ? "|" : "", seen->text ? seen->text : "");
    else if (seen->kind == CT_SEEN_POINT)
        fprintf(out, "point %s|%.17g|%" PRIu64 "\n", seen->name, seen->value, seen->time);
    else if (seen->kind == CT_SEEN_FRAME)
        fprintf(out, "frame %s|%" PRIu64 "\n", seen->name, seen->time);
    else
        fprintf(out, "message %s|%s|%" PRIu64 "\n", seen->row, seen->name, seen->time);
}

const char *ct_server_listing(const struct ct_server *server)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);

    cr_assert_not_null(out);
    for (size_t i = 0; i < server->count; i++)
        list(out, &server->seen[i]);
    fclose(out);
    return ct_test_keep(text);
}

static bool matches(const struct ct_seen *seen, enum ct_seen_kind kind, const char *start)
{
    return seen->kind == kind && strncmp(seen->name, start, strlen(start)) == 0;
}

size_t ct_server_count(const struct ct_server *server, enum ct_seen_kind kind, const char *start)
{
    size_t count = 0;

    for (size_t i = 0; i < server->count; i++)
        count += matches(&server->seen[i], kind, start);
    return count;
}

const struct ct_seen *ct_server_find(const struct ct_server *server, enum ct_seen_kind kind,
                                     const char *start)
{
    size_t i = 0;

    while (i < server->count && !matches(&server->seen[i], kind, start))
        i++;
    cr_assert(i < server->count, "nothing is named \"%s\" in:\n%.4000s", start,
              ct_server_listing(server));
    return &server->seen[i];
}
