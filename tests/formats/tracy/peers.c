/* Peers that are not supported viewers: each loses its own connection, and nothing else suffers. */
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "formats/tracy/fixture.h"
#include "formats/tracy/listener.h"

static int connect_and_send(const void *data, size_t size)
{
    int fd = ct_server_dial(ct_tracy_port(fixture_sink));

    cr_assert_eq(send(fd, data, size, MSG_NOSIGNAL), (ssize_t)size);
    return fd;
}

/* Counts what has come in `received`, which may be NULL. */
static bool is_closed(int fd, size_t *received)
{
    char bytes[4096];
    ssize_t got;

    while ((got = recv(fd, bytes, sizeof bytes, MSG_DONTWAIT)) > 0)
        if (received)
            *received += (size_t)got;
    return got == 0 || errno != EAGAIN;
}

static void assert_a_viewer_is_served(void)
{
    struct ct_server *server = fixture_connect(82);

    fixture_start(0);
    put_track(0, FIXTURE_PID, 71, "main", 0);
    put_span(0, "tick", 1, 2);
    ct_assert_text(ct_server_listing(fixture_end(server)), "zone main|tick|1-2\n");
}

Test(peers, another_version_is_refused_and_ours_are_named_once)
{
    const uint32_t versions[] = {66, 0, 83, 69 + 256};
    const uint64_t start = ct_now();

    fixture_open();
    for (size_t i = 0; i < CT_COUNT(versions); i++) {
        struct ct_server *server = ct_server_start(ct_tracy_port(fixture_sink), versions[i]);

        fixture_serve_until(server->left);
        cr_assert_eq(ct_server_finish(server)->status, 2);
    }
    ct_assert_contains(fixture_messages(),
                       "refused a Tracy viewer of protocol 66; this library speaks "
                       "69, 74, 76 and 82, which are Tracy 0.11.1, 0.12, 0.13 and");
    cr_assert_leq(ct_test_count(fixture_messages(), "refused"),
                  1 + (ct_now() - start) / (5 * CT_SECOND));
    assert_a_viewer_is_served();
}

Test(peers, a_second_viewer_is_told_that_we_are_busy)
{
    struct ct_server *first = fixture_begin(74);
    struct ct_server *second = ct_server_start(ct_tracy_port(fixture_sink), 74);

    fixture_serve_until(second->left);
    cr_assert_eq(ct_server_finish(second)->status, 3);
    put_span(0, "tick", 1, 2);
    ct_assert_text(ct_server_listing(fixture_end(first)), "zone main|tick|1-2\n");
}

Test(peers, garbage_gets_no_answer)
{
    size_t received = 0;

    fixture_open();

    int fd = connect_and_send("GET / HTTP/1.0\r\n\r\n", 18);

    fixture_serve_until(is_closed(fd, &received));
    cr_assert_eq(received, 0);
    assert_a_viewer_is_served();
}

Test(peers, a_handshake_may_come_in_pieces)
{
    fixture_open();

    int fd = connect_and_send("Tracy", 5);

    fixture_serve_until(fixture_serve().count == 2);
    cr_assert_eq(send(fd, "Prf\x52\0\0\0", 7, 0), 7);
    fixture_serve_until(ct_tracy_viewer_number(fixture_sink));
    close(fd);
    fixture_serve_until(!ct_tracy_viewer_number(fixture_sink));
    fixture_close();
}

Test(peers, silent_peers_do_not_lock_a_viewer_out)
{
    fixture_open();
    for (int i = 0; i < 3 * CT_TRACY_PEERS_MAX; i++)
        connect_and_send("Tra", (size_t)i % 4);
    assert_a_viewer_is_served();
}

Test(peers, a_silent_peer_is_disconnected)
{
    fixture_open();

    int fd = connect_and_send("", 0);

    fixture_serve_until(is_closed(fd, NULL));
    cr_assert_eq(fixture_serve().deadline, CT_NEVER);
    fixture_close();
}

static int complete_handshake(void)
{
    int fd = connect_and_send("TracyPrf\x52\0\0\0", 12);
    size_t received = 0;

    fixture_serve_until(!is_closed(fd, &received) && received == 1 + 1170);
    return fd;
}

static void ask(int fd, uint8_t kind, uint64_t key)
{
    char query[CT_SERVER_QUERY_BYTES] = {(char)kind};

    memcpy(query + 1, &key, sizeof key);
    send(fd, query, sizeof query, MSG_NOSIGNAL);
}

Test(peers, a_query_for_an_address_or_an_unknown_key_gets_nothing)
{
    static const char secret[] = "secret";
    const uint64_t unsent = ct_site_named("never sent") + 1;
    const uint64_t keys[] = {(uintptr_t)secret, 0, 3 * unsent, UINT64_C(1) << 32, UINT64_MAX};
    const uint8_t kinds[] = {1, 2, 3, 4, 5, 7, 8, 10, 11, 12, 16, 255};

    fixture_open();
    for (size_t i = 0; i < CT_COUNT(keys) * CT_COUNT(kinds); i++) {
        int fd = complete_handshake();
        size_t received = 0;

        ask(fd, kinds[i % CT_COUNT(kinds)], keys[i / CT_COUNT(kinds)]);
        fixture_serve_until(is_closed(fd, &received));
        cr_assert_eq(received, 0);
        close(fd);
    }
    assert_a_viewer_is_served();
}

Test(peers, a_request_for_a_source_file_is_declined)
{
    /* One frame of literals: two empty acknowledgements, and "not available" for request 7. */
    static const char expected[] = {8, 0, 0, 0, 0x70, 108, 108, 109, 7, 0, 0, 0};
    const char queries[3][CT_SERVER_QUERY_BYTES] = {"\x0e\x08", "\x0fMakefile", "\x0d\x07"};
    char reply[64];

    fixture_open();

    int fd = complete_handshake();

    cr_assert_eq(send(fd, queries, sizeof queries, 0), sizeof queries);
    fixture_serve_until(recv(fd, reply, sizeof reply, MSG_DONTWAIT) == sizeof expected);
    cr_assert_arr_eq(reply, expected, sizeof expected);
    close(fd);
    fixture_close();
}

Test(peers, a_flood_of_queries_ends_that_connection)
{
    static char flood[4096][CT_SERVER_QUERY_BYTES];

    for (size_t i = 0; i < CT_COUNT(flood); i++)
        flood[i][0] = flood[i][1] = 1; /* a string whose key is always valid */
    fixture_open();

    int fd = complete_handshake();

    for (size_t sent = 0; ct_tracy_viewer_number(fixture_sink); fixture_serve()) {
        size_t at = sent % sizeof flood;
        ssize_t more = send(fd, (char *)flood + at, sizeof flood - at, MSG_NOSIGNAL | MSG_DONTWAIT);

        sent += (size_t)CT_MAX(more, 0);
        cr_assert_lt(sent, 100 * sizeof flood + 16 * CT_MIB);
    }
    ct_assert_contains(fixture_messages(), "asked what no viewer asks");
    assert_a_viewer_is_served();
}

Test(peers, accept_is_retried_after_descriptors_run_out)
{
    struct rlimit limit;

    fixture_open();
    close(connect_and_send("", 0));
    cr_assert_eq(getrlimit(RLIMIT_NOFILE, &limit), 0);
    cr_assert_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, limit.rlim_max}), 0);
    fixture_serve_until(fixture_serve().count == 0);
    cr_assert_neq(fixture_serve().deadline, CT_NEVER);
    cr_assert_eq(setrlimit(RLIMIT_NOFILE, &limit), 0);
    assert_a_viewer_is_served();
}
