#include "live/subscription_set.h"

#include <sys/socket.h>

#include "base/alloc.h"
#include "base/descriptor.h"
#include "cli/status.h"
#include "table/human_text.h"

#define POLL_TIMEOUT (50 * CT_MS)

/* Even an idle process sends several times a second. */
#define STALL_TIMEOUT (2 * CT_SECOND)
#define END_TIMEOUT (5 * CT_SECOND)

#define LISTENERS CT_COUNT(((struct ct_subscription_set *)NULL)->listeners)

static void add_connection(struct ct_subscription_set *set, struct ct_connection *connection)
{
    struct ct_subscription *subscription = ct_alloc(sizeof *subscription);
    struct ct_subscription **link = &set->first;

    if (!subscription) {
        ct_cli_warn("out of memory; leaving out %s", ct_connection_label(connection).text);
        ct_fd_close(&connection->fd);
        return;
    }
    subscription->connection = *connection;
    subscription->last_input_at = ct_now();
    while (*link)
        link = &(*link)->next;
    *link = subscription;
}

/* Knocking on another capture's door only clears it away if it is dead. */
static void connect_to_entry(const struct ct_socket_dir *dir, const struct ct_socket_entry *entry,
                             void *set)
{
    struct ct_connection connection;

    if (entry->kind == CT_CAPTURE_SOCKET && kill(entry->pid, 0) == 0)
        return;
    if (!ct_connection_open(&connection, dir, entry) || connection.fd < 0)
        return;
    if (entry->kind == CT_PROCESS_SOCKET)
        add_connection(set, &connection);
    else
        ct_fd_close(&connection.fd);
}

int ct_subscription_set_open(struct ct_subscription_set *set, const struct ct_socket_dirs *dirs,
                             struct ct_process_filter *filter,
                             struct ct_subscription_handlers handlers, struct ct_error *error)
{
    *set = (struct ct_subscription_set){.handlers = handlers, .filter = filter, .dirs = dirs};
    for (size_t i = 0; i < LISTENERS; i++)
        set->listeners[i] = -1;
    for (size_t i = 0; i < dirs->count; i++) {
        int fd =
            ct_socket_entry_listen(&dirs->items[i], CT_CAPTURE_SOCKET, &set->entries[i], error);

        if (fd < 0)
            return fd;
        set->listeners[i] = fd;
        ct_socket_dir_for_each(&dirs->items[i], connect_to_entry, set);
    }
    return 0;
}

static void accept_connections(struct ct_subscription_set *set, size_t index)
{
    struct ct_connection connection;
    pid_t pid = 0;
    int fd;

    while ((fd = ct_socket_entry_accept(&set->dirs->items[index], set->listeners[index], &pid)) >=
           0) {
        ct_connection_init(&connection, fd, pid);
        add_connection(set, &connection);
    }
    if (fd == -EAGAIN || fd == -EPERM || fd == -ECONNABORTED)
        return;
    ct_cli_warn("cannot take on another process: %s", strerror(-fd));
    set->accept_paused_until = ct_now() + STALL_TIMEOUT;
}

/* A process that starts along with us may both call and be called. */
static bool is_subscribed(const struct ct_subscription_set *set, uint64_t key)
{
    for (const struct ct_subscription *subscription = set->first; subscription;
         subscription = subscription->next)
        if (subscription->sink && subscription->connection.reply.process.key == key)
            return true;
    return false;
}

/*
 * Here and below, 1 means that the member is done with. It is admitted before it is asked, so that
 * the others wait for it from before its first event.
 */
static int subscribe(struct ct_subscription_set *set, struct ct_subscription *subscription,
                     struct ct_error *error)
{
    struct ct_connection *connection = &subscription->connection;

    if (!ct_process_filter_matches(set->filter, connection) ||
        is_subscribed(set, connection->reply.process.key))
        return 1;
    subscription->progress = ct_now();

    int code = set->handlers.on_add(set->handlers.context, subscription, error);

    if (code)
        return code;
    set->sink_count++;
    return !ct_connection_send(connection, CT_SUBSCRIBE, "");
}

static int receive_reply(struct ct_subscription_set *set, struct ct_subscription *subscription,
                         struct ct_error *error)
{
    struct ct_connection *connection = &subscription->connection;
    int result = ct_connection_receive(connection);

    if (result == -EPROTO)
        ct_cli_warn("%s does not speak the protocol", ct_connection_label(connection).text);
    if (result <= 0)
        return result < 0;
    if (!subscription->sink)
        return subscribe(set, subscription, error);
    if (connection->reply.head.code) {
        ct_cli_warn("cannot record %s: %s", ct_connection_label(connection).text,
                    connection->reply.text);
        return 1;
    }
    if (set->handlers.verbose)
        ct_cli_note("%s has joined", ct_connection_label(connection).text);
    return (subscription->reader = ct_ctrace_reader_new()) ? 0 : CT_FAIL_MEMORY(error);
}

static int check_timeout(struct ct_subscription_set *set, struct ct_subscription *subscription)
{
    uint64_t silence = set->polled_at - CT_MIN(subscription->last_input_at, set->polled_at);

    if (subscription->is_ending && silence > END_TIMEOUT) {
        ct_cli_warn("%s does not answer; the end of its trace is missing",
                    ct_connection_label(&subscription->connection).text);
        return 1;
    }
    if (!subscription->sink && silence > CT_HELLO_TIMEOUT && !subscription->warnings++ &&
        ct_process_filter_matches(set->filter, &subscription->connection))
        ct_cli_warn("%s does not answer; it is recorded once it does",
                    ct_connection_label(&subscription->connection).text);
    return 0;
}

static int service(struct ct_subscription_set *set, struct ct_subscription *subscription,
                   bool ready, struct ct_error *error)
{
    if (subscription->is_ending && !subscription->sink)
        return 1;
    if (!ready && !subscription->has_more)
        return check_timeout(set, subscription);
    subscription->last_input_at = ct_now();
    return subscription->reader ? ct_subscription_read(subscription, error)
                                : receive_reply(set, subscription, error);
}

static int remove_subscription(struct ct_subscription_set *set, struct ct_subscription **link,
                               struct ct_error *error)
{
    struct ct_subscription *subscription = *link;
    int code = 0;

    *link = subscription->next;
    ct_fd_close(&subscription->connection.fd);
    ct_ctrace_reader_free(subscription->reader);
    if (subscription->has_begun)
        ct_cli_note("%s: %s event%s, %s dropped",
                    ct_connection_label(&subscription->connection).text,
                    ct_format_count(subscription->events).text, ct_plural(subscription->events),
                    ct_format_count(subscription->dropped).text);
    set->stream_count += subscription->has_begun;
    if (subscription->sink) {
        set->sink_count--;
        ct_sink_close(subscription->sink);
        code = set->handlers.on_remove
                   ? set->handlers.on_remove(set->handlers.context, subscription, error)
                   : 0;
    }
    ct_free(subscription);
    return code;
}

/* The descriptors are the doors', then the members', then the caller's. */
static int wait_for_input(struct ct_subscription_set *set, const struct ct_poll_set *poll_set,
                          struct ct_error *error)
{
    uint64_t now = ct_now();
    uint64_t deadline = CT_MIN(poll_set->deadline, now + POLL_TIMEOUT);
    size_t count = LISTENERS + poll_set->count;

    for (const struct ct_subscription *subscription = set->first; subscription;
         subscription = subscription->next)
        count++;
    if (!CT_RESERVE(set->fds, set->fd_capacity, count))
        return CT_FAIL_MEMORY(error);

    struct pollfd *fd = set->fds;

    for (size_t i = 0; i < LISTENERS; i++)
        *fd++ = (struct pollfd){now < set->accept_paused_until ? -1 : set->listeners[i], POLLIN, 0};
    for (const struct ct_subscription *subscription = set->first; subscription;
         subscription = subscription->next) {
        *fd++ = (struct pollfd){subscription->connection.fd, POLLIN, 0};
        deadline = subscription->has_more ? 0 : deadline;
    }
    memcpy(fd, poll_set->fds, poll_set->count * sizeof *fd);

    /* Taken before the poll, so that time in which we did not look is nobody's silence. */
    set->polled_at = now;

    int ready = ct_idle(set->fds, count, deadline, NULL);

    return ready < 0 && ready != -EINTR ? CT_FAIL_ERRNO(error, "cannot wait for the processes") : 0;
}

int ct_subscription_set_poll(struct ct_subscription_set *set, const struct ct_poll_set *poll_set,
                             struct ct_error *error)
{
    int code = wait_for_input(set, poll_set, error);
    size_t index = LISTENERS;

    for (struct ct_subscription **link = &set->first; *link && code == 0;) {
        code = service(set, *link, set->fds[index++].revents, error);
        if (code > 0)
            code = remove_subscription(set, link, error);
        else
            link = &(*link)->next;
    }
    for (size_t i = 0; i < LISTENERS && code == 0; i++)
        if (set->fds[i].revents)
            accept_connections(set, i);
    return code;
}

uint64_t ct_subscription_set_overdue(const struct ct_subscription_set *set)
{
    uint64_t stalled_since = set->polled_at - CT_MIN(set->polled_at, STALL_TIMEOUT);
    uint64_t overdue = stalled_since;

    for (const struct ct_subscription *subscription = set->first; subscription;
         subscription = subscription->next)
        if (subscription->sink && subscription->last_input_at >= stalled_since)
            overdue = CT_MIN(overdue, subscription->progress);
    return overdue;
}

void ct_subscription_end(struct ct_subscription *subscription)
{
    if (!subscription->is_ending)
        shutdown(subscription->connection.fd, SHUT_WR);
    subscription->is_ending = true;
}

void ct_subscription_set_end_all(struct ct_subscription_set *set)
{
    for (size_t i = 0; i < LISTENERS; i++)
        ct_socket_entry_close(&set->dirs->items[i], &set->entries[i], &set->listeners[i]);
    for (struct ct_subscription *subscription = set->first; subscription;
         subscription = subscription->next)
        ct_subscription_end(subscription);
}

int ct_subscription_set_close(struct ct_subscription_set *set, struct ct_error *error)
{
    struct ct_error later;
    int result = 0;

    ct_subscription_set_end_all(set);
    while (set->first) {
        int code = remove_subscription(set, &set->first, result ? &later : error);

        result = result ? result : code;
    }
    ct_free(set->fds);
    return result;
}
