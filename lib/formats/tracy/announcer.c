#include "formats/tracy/announcer.h"

#include <string.h>

#include "base/descriptor.h"
#include "base/time.h"

#define LAYOUT 3               /* the version of the datagram */
#define PERIOD (3 * CT_SECOND) /* the viewer forgets an entry after 4 s */
#define LOOPBACK_BROADCAST 0x7fffffff

int ct_tracy_announcer_open(struct ct_tracy_announcer *announcer, uint32_t version,
                            const struct ct_tracy_listener *listener,
                            const struct ct_process *process, struct ct_error *error)
{
    /* The viewer connects to the address that the datagram came from. */
    struct sockaddr_in source = {.sin_family = AF_INET};
    const int on = 1;

    *announcer = (struct ct_tracy_announcer){
        .fd = -1,
        .started = ct_now(),
        .datagram = {LAYOUT, (uint16_t)listener->port, version, (uint64_t)process->pid, 0, ""},
    };
    if (!version)
        return 0;
    if (listener->address.any.sa_family == AF_INET)
        source.sin_addr = listener->address.v4.sin_addr;
    else if (!IN6_IS_ADDR_UNSPECIFIED(&listener->address.v6.sin6_addr))
        return CT_FAIL(error, EAFNOSUPPORT, "Tracy's announcements need an IPv4 address, or [::]");

    bool loopback = ntohl(source.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;

    memcpy(announcer->datagram.name, process->name, sizeof process->name);
    announcer->destination = (struct sockaddr_in){
        .sin_family = AF_INET,
        .sin_port = htons(CT_TRACY_PORT),
        .sin_addr.s_addr = htonl(loopback ? LOOPBACK_BROADCAST : INADDR_BROADCAST),
    };
    announcer->fd = ct_fd_register(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    if (announcer->fd >= 0 &&
        setsockopt(announcer->fd, SOL_SOCKET, SO_BROADCAST, &on, sizeof on) == 0 &&
        bind(announcer->fd, (const struct sockaddr *)&source, sizeof source) == 0)
        return 0;

    int code = CT_FAIL_ERRNO(error, "cannot announce this program to Tracy");

    ct_fd_close(&announcer->fd);
    return code;
}

/* Errors are ignored: the network may be up by the next announcement. */
static void send_age(struct ct_tracy_announcer *announcer, int32_t age)
{
    const char *start = (const char *)&announcer->datagram;
    const char *end = strchr(announcer->datagram.name, '\0') + 1;

    announcer->datagram.age = age;
    announcer->listed = age >= 0;
    sendto(announcer->fd, start, (size_t)(end - start), MSG_NOSIGNAL,
           (const struct sockaddr *)&announcer->destination, sizeof announcer->destination);
}

static void withdraw(struct ct_tracy_announcer *announcer)
{
    if (announcer->listed)
        send_age(announcer, -1);
}

void ct_tracy_announce(struct ct_tracy_announcer *announcer, bool available,
                       struct ct_poll_set *interest)
{
    if (announcer->fd < 0 || !available) {
        withdraw(announcer);
        return;
    }

    uint64_t now = ct_now();

    if (now >= announcer->due) {
        send_age(announcer, (int32_t)((now - announcer->started) / CT_SECOND));
        announcer->due = now + PERIOD;
    }
    interest->deadline = CT_MIN(interest->deadline, announcer->due);
}

void ct_tracy_announcer_close(struct ct_tracy_announcer *announcer)
{
    withdraw(announcer);
    ct_fd_close(&announcer->fd);
}
