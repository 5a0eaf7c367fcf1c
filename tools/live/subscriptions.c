#include "live/subscriptions.h"

#include <sys/socket.h>

#include "base/alloc.h"
#include "base/descriptor.h"
#include "cli/status.h"
#include "table/human_text.h"

#define ROUND (50 * CT_MS)

/* Even an idle process sends several times a second. */
#define STALLED (2 * CT_SECOND)
#define LEAVING_PATIENCE (5 * CT_SECOND)

#define DOORS CT_COUNT(((struct ct_subscriptions *)NULL)->listeners)

static void enlist(struct ct_subscriptions *fleet, struct ct_connection *contact)
{
    struct ct_subscription *member = ct_alloc(sizeof *member);
    struct ct_subscription **link = &fleet->members;

    if (!member) {
        ct_cli_warn("out of memory; leaving out %s", ct_connection_label(contact).text);
        ct_fd_close(&contact->fd);
        return;
    }
    member->contact = *contact;
    member->heard_at = ct_now();
    while (*link)
        link = &(*link)->next;
    *link = member;
}

/* Knocking on another capture's door only clears it away if it is dead. */
static void knock(const struct ct_socket_dir *venue, const struct ct_socket_entry *door,
                  void *fleet)
{
    struct ct_connection contact;

    if (door->kind == CT_CAPTURE_SOCKET && kill(door->pid, 0) == 0)
        return;
    if (!ct_connection_open(&contact, venue, door) || contact.fd < 0)
        return;
    if (door->kind == CT_PROCESS_SOCKET)
        enlist(fleet, &contact);
    else
        ct_fd_close(&contact.fd);
}

int ct_subscriptions_open(struct ct_subscriptions *fleet, const struct ct_socket_dirs *venues,
                          struct ct_process_filter *choice, struct ct_subscription_handlers host,
                          struct ct_error *error)
{
    *fleet = (struct ct_subscriptions){.host = host, .choice = choice, .venues = venues};
    for (size_t i = 0; i < DOORS; i++)
        fleet->listeners[i] = -1;
    for (size_t i = 0; i < venues->count; i++) {
        int fd =
            ct_socket_entry_listen(&venues->items[i], CT_CAPTURE_SOCKET, &fleet->doors[i], error);

        if (fd < 0)
            return fd;
        fleet->listeners[i] = fd;
        ct_socket_dir_for_each(&venues->items[i], knock, fleet);
    }
    return 0;
}

static void answer_door(struct ct_subscriptions *fleet, size_t door)
{
    struct ct_connection contact;
    pid_t pid = 0;
    int fd;

    while ((fd = ct_socket_entry_accept(&fleet->venues->items[door], fleet->listeners[door],
                                        &pid)) >= 0) {
        ct_connection_init(&contact, fd, pid);
        enlist(fleet, &contact);
    }
    if (fd == -EAGAIN || fd == -EPERM || fd == -ECONNABORTED)
        return;
    ct_cli_warn("cannot take on another process: %s", strerror(-fd));
    fleet->rest_until = ct_now() + STALLED;
}

/* A process that starts along with us may both call and be called. */
static bool is_admitted(const struct ct_subscriptions *fleet, uint64_t key)
{
    for (const struct ct_subscription *member = fleet->members; member; member = member->next)
        if (member->sink && member->contact.answer.process.key == key)
            return true;
    return false;
}

/*
 * Here and below, 1 means that the member is done with. It is admitted before it is asked, so that
 * the others wait for it from before its first event.
 */
static int consider(struct ct_subscriptions *fleet, struct ct_subscription *member,
                    struct ct_error *error)
{
    struct ct_connection *contact = &member->contact;

    if (!ct_process_filter_matches(fleet->choice, contact) ||
        is_admitted(fleet, contact->answer.process.key))
        return 1;
    member->progress = ct_now();

    int code = fleet->host.admit(fleet->host.context, member, error);

    if (code)
        return code;
    fleet->admitted++;
    return !ct_connection_send(contact, CT_SUBSCRIBE, "");
}

static int hear(struct ct_subscriptions *fleet, struct ct_subscription *member,
                struct ct_error *error)
{
    struct ct_connection *contact = &member->contact;
    int heard = ct_connection_receive(contact);

    if (heard == -EPROTO)
        ct_cli_warn("%s does not speak the protocol", ct_connection_label(contact).text);
    if (heard <= 0)
        return heard < 0;
    if (!member->sink)
        return consider(fleet, member, error);
    if (contact->answer.head.code) {
        ct_cli_warn("cannot record %s: %s", ct_connection_label(contact).text,
                    contact->answer.text);
        return 1;
    }
    if (fleet->host.verbose)
        ct_cli_note("%s has joined", ct_connection_label(contact).text);
    return (member->reader = ct_ctrace_reader_new()) ? 0 : CT_FAIL_MEMORY(error);
}

static int mind_silence(struct ct_subscriptions *fleet, struct ct_subscription *member)
{
    uint64_t silence = fleet->polled_at - CT_MIN(member->heard_at, fleet->polled_at);

    if (member->is_leaving && silence > LEAVING_PATIENCE) {
        ct_cli_warn("%s does not answer; the end of its trace is missing",
                    ct_connection_label(&member->contact).text);
        return 1;
    }
    if (!member->sink && silence > CT_HELLO_TIMEOUT && !member->complaints++ &&
        ct_process_filter_matches(fleet->choice, &member->contact))
        ct_cli_warn("%s does not answer; it is recorded once it does",
                    ct_connection_label(&member->contact).text);
    return 0;
}

static int attend(struct ct_subscriptions *fleet, struct ct_subscription *member, bool ready,
                  struct ct_error *error)
{
    if (member->is_leaving && !member->sink)
        return 1;
    if (!ready && !member->has_more)
        return mind_silence(fleet, member);
    member->heard_at = ct_now();
    return member->reader ? ct_subscription_read(member, error) : hear(fleet, member, error);
}

static int part(struct ct_subscriptions *fleet, struct ct_subscription **link,
                struct ct_error *error)
{
    struct ct_subscription *member = *link;
    int code = 0;

    *link = member->next;
    ct_fd_close(&member->contact.fd);
    ct_ctrace_reader_free(member->reader);
    if (member->has_begun)
        ct_cli_note("%s: %s event%s, %s dropped", ct_connection_label(&member->contact).text,
                    ct_format_count(member->events).text, ct_plural(member->events),
                    ct_format_count(member->dropped).text);
    fleet->served += member->has_begun;
    if (member->sink) {
        fleet->admitted--;
        ct_sink_close(member->sink);
        code = fleet->host.part ? fleet->host.part(fleet->host.context, member, error) : 0;
    }
    ct_free(member);
    return code;
}

/* The descriptors are the doors', then the members', then the caller's. */
static int wait_for_news(struct ct_subscriptions *fleet, const struct ct_poll_set *interest,
                         struct ct_error *error)
{
    uint64_t now = ct_now();
    uint64_t deadline = CT_MIN(interest->deadline, now + ROUND);
    size_t count = DOORS + interest->count;

    for (const struct ct_subscription *member = fleet->members; member; member = member->next)
        count++;
    if (!CT_RESERVE(fleet->fds, fleet->fd_capacity, count))
        return CT_FAIL_MEMORY(error);

    struct pollfd *fd = fleet->fds;

    for (size_t i = 0; i < DOORS; i++)
        *fd++ = (struct pollfd){now < fleet->rest_until ? -1 : fleet->listeners[i], POLLIN, 0};
    for (const struct ct_subscription *member = fleet->members; member; member = member->next) {
        *fd++ = (struct pollfd){member->contact.fd, POLLIN, 0};
        deadline = member->has_more ? 0 : deadline;
    }
    memcpy(fd, interest->fds, interest->count * sizeof *fd);

    /* Taken before the poll, so that time in which we did not look is nobody's silence. */
    fleet->polled_at = now;

    int ready = ct_idle(fleet->fds, count, deadline, NULL);

    return ready < 0 && ready != -EINTR ? CT_FAIL_ERRNO(error, "cannot wait for the processes") : 0;
}

int ct_subscriptions_poll(struct ct_subscriptions *fleet, const struct ct_poll_set *interest,
                          struct ct_error *error)
{
    int code = wait_for_news(fleet, interest, error);
    size_t place = DOORS;

    for (struct ct_subscription **link = &fleet->members; *link && code == 0;) {
        code = attend(fleet, *link, fleet->fds[place++].revents, error);
        if (code > 0)
            code = part(fleet, link, error);
        else
            link = &(*link)->next;
    }
    for (size_t i = 0; i < DOORS && code == 0; i++)
        if (fleet->fds[i].revents)
            answer_door(fleet, i);
    return code;
}

uint64_t ct_subscriptions_overdue(const struct ct_subscriptions *fleet)
{
    uint64_t stalled_since = fleet->polled_at - CT_MIN(fleet->polled_at, STALLED);
    uint64_t overdue = stalled_since;

    for (const struct ct_subscription *member = fleet->members; member; member = member->next)
        if (member->sink && member->heard_at >= stalled_since)
            overdue = CT_MIN(overdue, member->progress);
    return overdue;
}

void ct_subscription_end(struct ct_subscription *member)
{
    if (!member->is_leaving)
        shutdown(member->contact.fd, SHUT_WR);
    member->is_leaving = true;
}

void ct_subscriptions_end_all(struct ct_subscriptions *fleet)
{
    for (size_t i = 0; i < DOORS; i++)
        ct_socket_entry_close(&fleet->venues->items[i], &fleet->doors[i], &fleet->listeners[i]);
    for (struct ct_subscription *member = fleet->members; member; member = member->next)
        ct_subscription_end(member);
}

int ct_subscriptions_close(struct ct_subscriptions *fleet, struct ct_error *error)
{
    struct ct_error later;
    int first = 0;

    ct_subscriptions_end_all(fleet);
    while (fleet->members) {
        int code = part(fleet, &fleet->members, first ? &later : error);

        first = first ? first : code;
    }
    ct_free(fleet->fds);
    return first;
}
