#include "formats/tracy/fixture.h"

#include <net/if.h>
#include <netinet/in.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text.h"
#include "stream/batch.h"
#include "support/every_kind.h"

struct ct_sink *fixture_sink;

static struct ct_batch batch;
static struct ct_error error;
static const char *messages = "";

static void keep_message(const char *message, void *context)
{
    (void)context;
    messages = ct_test_format("%s%s\n", messages, message);
}

const char *fixture_messages(void)
{
    return messages;
}

void fixture_open_with(struct ct_tracy_options options)
{
    ct_message_redirect(keep_message, NULL);
    cr_assert_eq(ct_tracy_sink(&fixture_sink, &options, &error), 0, "%s", error.text);
    ct_batch_init(&batch, fixture_sink);
}

static void send_events(void)
{
    cr_assert_eq(ct_batch_send(&batch, &error), 0, "%s", error.text);
}

void fixture_close(void)
{
    send_events();
    ct_sink_close(fixture_sink);
    fixture_sink = NULL;
}

struct ct_poll_set fixture_serve(void)
{
    struct ct_poll_set interest = {.deadline = CT_NEVER};

    send_events();
    ct_sink_serve(fixture_sink, &interest);
    return interest;
}

struct ct_server *fixture_connect(uint32_t version)
{
    uint64_t before = ct_tracy_viewer_number(fixture_sink);

    send_events();

    struct ct_server *server = ct_server_start(ct_tracy_port(fixture_sink), version);

    fixture_serve_until(ct_tracy_viewer_number(fixture_sink) > before);
    return server;
}

struct ct_server *fixture_leave(struct ct_server *server)
{
    server->leaving = true;
    fixture_serve_until(server->left);
    return ct_server_finish(server);
}

struct ct_server *fixture_begin(uint32_t version)
{
    fixture_open();

    struct ct_server *server = fixture_connect(version);

    fixture_start(0);
    put_track(0, FIXTURE_PID, 71, "main", 0);
    return server;
}

struct ct_server *fixture_end(struct ct_server *server)
{
    fixture_close();
    cr_assert(ct_server_finish(server)->terminated, "%s", messages);
    return server;
}

void fixture_start(uint64_t time)
{
    cr_assert_eq(ct_sink_start(fixture_sink, &(struct ct_window){.time = time}, &error), 0);
}

void fixture_flush(void)
{
    send_events();
    cr_assert_eq(ct_sink_flush(fixture_sink, &error), 0);
}

void fixture_stop(uint64_t time)
{
    send_events();
    cr_assert_eq(ct_sink_stop(fixture_sink, time, &error), 0);
}

void fixture_write_every_kind(void)
{
    cr_assert_eq(ct_every_kind_write(fixture_sink, &error), 0);
}

void put(struct ct_event event)
{
    ct_batch_add(&batch, &event);
}

void put_track(uint32_t track, int32_t pid, int32_t tid, const char *name, uint64_t time)
{
    struct ct_track info = {
        .process = {.key = (uint64_t)pid, .pid = pid, .name = "robot"},
        .tid = tid,
    };

    ct_text_set(info.name, sizeof info.name, name);
    put(ct_event_with(CT_TRACK, track, time, &info, sizeof info));
}

static void put_at_site(struct ct_event event, const char *name, unsigned flags)
{
    event.site = ct_site_intern(
        &(struct ct_site){.name = name, .file = "src/loop.c", .function = "run", .line = 12});
    event.flags = (uint8_t)flags;
    put(event);
}

void put_value(enum ct_kind kind, uint32_t track, const char *name, uint64_t time, unsigned flags,
               uint64_t value)
{
    struct ct_event event = ct_event_at(kind, track, time);

    event.value.id = value;
    put_at_site(event, name, flags);
}

void put_named(enum ct_kind kind, uint32_t track, const char *name, uint64_t time)
{
    put_value(kind, track, name, time, 0, 0);
}

void put_real(enum ct_kind kind, uint32_t track, const char *name, uint64_t time, double value)
{
    struct ct_event event = ct_event_at(kind, track, time);

    event.value.real = value;
    put_at_site(event, name, CT_REAL);
}

void put_text(enum ct_kind kind, uint32_t track, const char *name, uint64_t time, const char *text)
{
    put_at_site(ct_event_with(kind, track, time, text, strlen(text)), name,
                kind == CT_LOG ? CT_WARN : CT_TEXT);
}

void put_end(uint32_t track, uint64_t time)
{
    put(ct_event_at(CT_END, track, time));
}

void put_span(uint32_t track, const char *name, uint64_t begin, uint64_t end)
{
    put_named(CT_BEGIN, track, name, begin);
    put_end(track, end);
}

int fixture_reserve_port(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

    cr_assert_eq(bind(fd, (struct sockaddr *)&address, size), 0);
    cr_assert_eq(getsockname(fd, (struct sockaddr *)&address, &size), 0);
    cr_assert_eq(setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)), 0);
    return ntohs(address.sin_port);
}

void fixture_private_network(void)
{
    struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP};

    if (unshare(CLONE_NEWNET) != 0 && unshare(CLONE_NEWUSER | CLONE_NEWNET) != 0)
        cr_skip_test("this machine gives no network namespace: %s", strerror(errno));

    int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);

    cr_assert_eq(ioctl(fd, SIOCSIFFLAGS, &loopback), 0, "%s", strerror(errno));
    close(fd);
}
