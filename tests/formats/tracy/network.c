/* Addresses, ports and announcements. A test that needs a fixed port makes a network namespace. */
#include <arpa/inet.h>
#include <unistd.h>

#include "formats/tracy/fixture.h"

static const char *parsed(const char *text)
{
    struct ct_tracy_options options = {"stale", .port = 1};
    struct ct_error error;

    if (ct_tracy_parse(ct_strview(text), &options, &error) != 0)
        return ct_test_format("%s", error.text);
    return ct_test_format("%s %d", options.address, options.port);
}

Test(network, reads_an_address_and_a_port)
{
    ct_assert_text(parsed(""), " 0");
    ct_assert_text(parsed(" 9000 "), " 9000");
    ct_assert_text(parsed("0.0.0.0 : 65535"), "0.0.0.0 65535");
    ct_assert_text(parsed("[::1]:1"), "::1 1");
    ct_assert_text(parsed("localhost:8086"), "localhost 8086");
    for (const char *const *bad = CT_LIST("0", "65536", "-1", "port", "10.0.0.1", "host:", ":80",
                                          "::1:80", "[::1]", "[::1:80", "[]:80", "80x");
         *bad; bad++)
        ct_assert_contains(parsed(*bad), ct_test_format("\"%s\" is not [ADDRESS:]PORT", *bad));
    ct_assert_contains(parsed(ct_test_format("%0256d:80", 0)), "is not [ADDRESS:]PORT");
}

static int announced(const char *text)
{
    struct ct_tracy_options options = {.announce = 1};
    struct ct_error error;
    int code = ct_tracy_parse_announce(ct_strview(text), &options, &error);

    if (code)
        ct_assert_contains(error.text, "0.11.1, 0.12, 0.13 and 0.14");
    return code ? code : (int)options.announce;
}

Test(network, reads_what_to_announce)
{
    cr_assert_eq(announced(""), 0);
    cr_assert_eq(announced("Off"), 0);
    cr_assert_eq(announced("on"), 82);
    cr_assert_eq(announced("0.11.1"), 69);
    cr_assert_eq(announced("0.12"), 74);
    cr_assert_eq(announced("0.13.1"), 76);
    cr_assert_eq(announced("0.11.0"), -EINVAL);
    cr_assert_eq(announced("0.15"), -EINVAL);
}

static const char *failure(struct ct_tracy_options options, int code)
{
    struct ct_sink *sink = NULL;
    struct ct_error error;

    cr_assert_eq(ct_tracy_sink(&sink, &options, &error), -code);
    return ct_test_format("%s", error.text);
}

Test(network, a_taken_port_that_was_asked_for_is_an_error)
{
    fixture_open();

    int port = ct_tracy_port(fixture_sink);

    ct_assert_text(
        failure((struct ct_tracy_options){.port = port}, EADDRINUSE),
        ct_test_format("cannot listen for Tracy on 127.0.0.1:%d: %s", port, strerror(EADDRINUSE)));
    fixture_close();
}

Test(network, a_port_can_be_used_again_at_once)
{
    struct ct_tracy_options options = {.port = fixture_reserve_port()};

    for (int i = 0; i < 2; i++) {
        fixture_open_with(options);
        fixture_end(fixture_connect(82));
    }
}

Test(network, takes_the_next_free_port_after_the_default_and_prints_it)
{
    struct ct_sink *sinks[20];

    fixture_private_network();
    for (size_t i = 0; i < CT_COUNT(sinks); i++) {
        fixture_open_with((struct ct_tracy_options){0});
        cr_assert_eq(ct_tracy_port(sinks[i] = fixture_sink), 8086 + (int)i);
    }
    ct_assert_contains(fixture_messages(),
                       "listening for Tracy on 127.0.0.1:8086\n"
                       "port 8086 is taken; listening for Tracy on 127.0.0.1:8087\n");
    ct_assert_contains(failure((struct ct_tracy_options){0}, EADDRINUSE), "up to 8105 is taken");
    for (size_t i = 0; i < CT_COUNT(sinks); i++)
        ct_sink_close(sinks[i]);
}

static bool reaches(const char *host)
{
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)ct_tracy_port(fixture_sink)),
                                  .sin_addr.s_addr = inet_addr(host)};
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    bool reached = connect(fd, (struct sockaddr *)&address, sizeof address) == 0;

    close(fd);
    return reached;
}

Test(network, listens_only_where_it_is_told)
{
    fixture_private_network();
    for (const char *const *address = CT_LIST("", "localhost", "0.0.0.0"); *address; address++) {
        struct ct_tracy_options options = {.port = CT_TRACY_ANY_PORT};

        memcpy(options.address, *address, strlen(*address));
        fixture_open_with(options);
        cr_assert(reaches("127.0.0.1"));
        cr_assert_eq(reaches("127.0.0.2"), **address == '0');
        fixture_close();
    }
    ct_assert_contains(failure((struct ct_tracy_options){"192.0.2.1", .port = 9}, EADDRNOTAVAIL),
                       "cannot listen for Tracy on 192.0.2.1:9");
}

Test(network, listens_on_ipv6_but_cannot_announce_it)
{
    fixture_private_network();
    if (access("/proc/net/if_inet6", F_OK) != 0)
        cr_skip_test("this kernel has no IPv6");
    fixture_open(.address = "::1");
    ct_assert_contains(fixture_messages(), "listening for Tracy on [::1]:");
    cr_assert_not(reaches("127.0.0.1"));
    fixture_close();
    ct_assert_contains(failure((struct ct_tracy_options){"::1", .announce = 82}, EAFNOSUPPORT),
                       "need an IPv4 address");
}

struct announcement {
    uint16_t layout, port;
    uint32_t version;
    uint64_t pid;
    int32_t age;
    char name[64];
};

static bool receives(int fd, struct announcement *received)
{
    return recv(fd, received, sizeof *received, MSG_DONTWAIT) > 0;
}

Test(network, announces_only_on_request_and_only_while_it_has_no_viewer)
{
    const struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(8086)};
    struct announcement received = {0};

    fixture_private_network();

    int fd = socket(AF_INET, SOCK_DGRAM, 0);

    cr_assert_eq(bind(fd, (const struct sockaddr *)&address, sizeof address), 0);
    fixture_open();
    fixture_serve();
    fixture_close();
    fixture_open(.announce = 76);
    fixture_serve_until(receives(fd, &received));
    cr_assert(received.layout == 3 && received.version == 76 && received.age >= 0);
    cr_assert_eq(received.port, ct_tracy_port(fixture_sink));
    cr_assert_eq(received.pid, (uint64_t)getpid());
    ct_assert_text(received.name, program_invocation_short_name);
    cr_assert_leq(fixture_serve().deadline, ct_now() + 3 * CT_SECOND);

    struct ct_server *server = fixture_connect(76);

    fixture_serve_until(receives(fd, &received) && received.age == -1);
    ct_wait_until(fixture_serve().deadline == CT_NEVER);
    fixture_leave(server);
    fixture_serve_until(receives(fd, &received) && received.age >= 0);
    fixture_close();
    ct_wait_until(receives(fd, &received) && received.age == -1);
}
