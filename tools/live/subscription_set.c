#include "live/subscription_set.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/descriptor.h"
#include "base/hash_table.h"
#include "cli/status.h"
#include "live/last_events.h"
#include "stream/process.h"
#include "table/human_text.h"

#define POLL_TIMEOUT (50 * CT_MS)

/* A process counts as stalled after this silence. Even an idle one sends several times a second. */
#define STALL_TIMEOUT (2 * CT_SECOND)

/* A process that was asked to end its stream is given up after this silence. */
#define END_TIMEOUT (5 * CT_SECOND)

/* After accept() fails, as for lack of descriptors, polling the listener would spin. */
#define ACCEPT_PAUSE (2 * CT_SECOND)

static void add_connection(struct ct_subscription_set *set, struct ct_connection *connection,
                           bool was_running)
{
    struct ct_subscription *subscription = ct_alloc(sizeof *subscription);
    struct ct_subscription **link = &set->first;

    if (!subscription) {
        ct_cli_warn("out of memory; leaving out %s", connection->label);
        ct_fd_close(&connection->fd);
        return;
    }
    subscription->connection = *connection;
    subscription->was_running = was_running;
    subscription->last_input_at = ct_now();
    while (*link)
        link = &(*link)->next;
    *link = subscription;
}

/*
 * Connecting removes a socket whose owner has died. That is the only reason to connect to another
 * capture's socket, so it is skipped if the pid is alive.
 */
static void connect_to_entry(const struct ct_socket_dir *dir, const struct ct_socket_entry *entry,
                             void *set)
{
    struct ct_connection connection;

    if (entry->kind == CT_CAPTURE_SOCKET && kill(entry->pid, 0) == 0)
        return;
    if (!ct_connection_open(&connection, dir, entry) || connection.fd < 0)
        return;
    if (entry->kind == CT_PROCESS_SOCKET)
        add_connection(set, &connection, true);
    else
        ct_fd_close(&connection.fd);
}

int ct_subscription_set_open(struct ct_subscription_set *set, const struct ct_socket_dirs *dirs,
                             struct ct_process_filter *filter,
                             struct ct_subscription_handlers handlers, struct ct_error *error)
{
    *set = (struct ct_subscription_set){.handlers = handlers, .filter = filter, .dirs = dirs};
    for (size_t i = 0; i < CT_SOCKET_DIRS_MAX; i++)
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
    const struct ct_socket_dir *dir = &set->dirs->items[index];
    struct ct_connection connection;
    pid_t pid = 0;
    int fd;

    while ((fd = ct_socket_entry_accept(dir, set->listeners[index], &pid)) >= 0) {
        ct_connection_init(&connection, fd, pid);
        add_connection(set, &connection, false);
    }
    if (fd == -EAGAIN || fd == -EPERM || fd == -ECONNABORTED)
        return;
    ct_cli_warn("cannot take on another process: %s", strerror(-fd));
    set->accept_paused_until = ct_now() + ACCEPT_PAUSE;
}

/* A process that starts at the same time as the command may be connected twice, once each way. */
static bool is_subscribed(const struct ct_subscription_set *set, uint64_t key)
{
    for (const struct ct_subscription *each = set->first; each; each = each->next)
        if (each->sink && each->connection.reply.process.key == key)
            return true;
    return false;
}

/*
 * The sink is made before the request is sent, so that the merger is already holding back the other
 * processes' events when this one records its first.
 */
static int subscribe(struct ct_subscription_set *set, struct ct_subscription *subscription,
                     struct ct_error *error)
{
    struct ct_connection *connection = &subscription->connection;

    if (!ct_process_filter_matches(set->filter, connection) ||
        is_subscribed(set, connection->reply.process.key))
        return CT_SUBSCRIPTION_OVER;
    subscription->progress = ct_now();
    subscription->clock_shift =
        ct_time_namespace_offset(getpid()) - ct_time_namespace_offset(connection->pid);

    int code = set->handlers.on_add(set->handlers.context, subscription, error);

    if (code)
        return code;
    set->sink_count++;
    return ct_connection_send(connection, CT_IPC_SUBSCRIBE, "") ? 0 : CT_SUBSCRIPTION_OVER;
}

/* The first reply says which process it is, and the second answers CT_IPC_SUBSCRIBE. */
static int receive_reply(struct ct_subscription_set *set, struct ct_subscription *subscription,
                         struct ct_error *error)
{
    struct ct_connection *connection = &subscription->connection;
    int result = ct_connection_receive(connection);

    if (result == -EPROTO)
        ct_cli_warn("%s does not speak the protocol", connection->label);
    if (result <= 0)
        return result < 0 ? CT_SUBSCRIPTION_OVER : 0;
    if (!subscription->sink)
        return subscribe(set, subscription, error);
    if (connection->reply.head.code) {
        ct_cli_warn("cannot record %s: %s", connection->label, connection->reply.text);
        return CT_SUBSCRIPTION_OVER;
    }
    ct_last_events_prepare(connection);
    if (set->handlers.verbose)
        ct_cli_note("%s has joined", connection->label);
    return (subscription->reader = ct_ctrace_reader_new()) ? 0 : CT_FAIL_MEMORY(error);
}

static int check_timeout(struct ct_subscription_set *set, struct ct_subscription *subscription)
{
    uint64_t silence = set->polled_at - CT_MIN(subscription->last_input_at, set->polled_at);

    if (subscription->is_ending && silence > END_TIMEOUT) {
        ct_cli_warn("%s does not answer; the end of its trace is missing",
                    subscription->connection.label);
        return CT_SUBSCRIPTION_OVER;
    }
    if (!subscription->sink && silence > CT_HELLO_TIMEOUT && !subscription->warnings++ &&
        ct_process_filter_matches(set->filter, &subscription->connection))
        ct_cli_warn("%s does not answer; it is recorded once it does",
                    subscription->connection.label);
    return 0;
}

/* One that connected only just now has had no time to answer, and has recorded nothing yet. */
static int give_up_on_reply(struct ct_subscription_set *set, struct ct_subscription *subscription,
                            struct ct_error *error)
{
    const struct ct_connection *connection = &subscription->connection;
    struct ct_process process = connection->reply.process;
    int code = 0;

    if (!(subscription->was_running || subscription->warnings) ||
        !ct_process_filter_matches(set->filter, connection))
        return CT_SUBSCRIPTION_OVER;
    ct_cli_warn("%s never answered, and is not recorded; is it stopped, or in a debugger?",
                connection->label);
    set->silent_count++;
    process.pid = connection->pid;
    process.key = ct_hash((uint64_t)connection->pid);
    if (set->handlers.on_silence)
        code = set->handlers.on_silence(set->handlers.context, &process, error);
    return code ? code : CT_SUBSCRIPTION_OVER;
}

static int service(struct ct_subscription_set *set, struct ct_subscription *subscription,
                   bool ready, struct ct_error *error)
{
    if (subscription->is_ending && !subscription->sink)
        return give_up_on_reply(set, subscription, error);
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
    ct_fd_close(&subscription->connection.black_box);
    ct_ctrace_reader_free(subscription->reader);
    if (subscription->has_begun)
        ct_cli_note("%s: %s event%s, %s dropped%s", subscription->connection.label,
                    ct_format_count(subscription->events).text, ct_plural(subscription->events),
                    ct_format_count(subscription->dropped).text,
                    subscription->is_incomplete ? "; more are missing, and the trace says so" : "");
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

/* Fills `fds` with the listeners, then the subscriptions, then the caller's, and polls them. */
static int wait_for_input(struct ct_subscription_set *set, const struct ct_poll_set *poll_set,
                          struct ct_error *error)
{
    uint64_t now = ct_now();
    uint64_t deadline = CT_MIN(poll_set->deadline, now + POLL_TIMEOUT);
    size_t count = CT_SOCKET_DIRS_MAX + poll_set->count;

    for (const struct ct_subscription *each = set->first; each; each = each->next)
        count++;
    if (!CT_RESERVE(set->fds, set->fd_capacity, count))
        return CT_FAIL_MEMORY(error);

    struct pollfd *fd = set->fds;

    for (size_t i = 0; i < CT_SOCKET_DIRS_MAX; i++)
        *fd++ = (struct pollfd){now < set->accept_paused_until ? -1 : set->listeners[i], POLLIN, 0};
    for (const struct ct_subscription *each = set->first; each; each = each->next) {
        *fd++ = (struct pollfd){each->connection.fd, POLLIN, 0};
        deadline = each->has_more ? 0 : deadline;
    }
    memcpy(fd, poll_set->fds, poll_set->count * sizeof *fd);

    /*
     * Silence is measured up to the start of the poll. If the command is itself held up afterwards,
     * that time does not count against a process.
     */
    set->polled_at = now;

    int ready = ct_idle(set->fds, count, deadline, NULL);

    return ready < 0 && ready != -EINTR ? CT_FAIL_ERRNO(error, "cannot wait for the processes") : 0;
}

int ct_subscription_set_poll(struct ct_subscription_set *set, const struct ct_poll_set *poll_set,
                             struct ct_error *error)
{
    int code = wait_for_input(set, poll_set, error);
    size_t index = CT_SOCKET_DIRS_MAX;

    for (struct ct_subscription **link = &set->first; *link && code == 0;) {
        code = service(set, *link, set->fds[index++].revents, error);
        if (code != CT_SUBSCRIPTION_OVER)
            link = &(*link)->next;
        else if ((code = ct_subscription_break_off(*link, error)) == 0)
            code = remove_subscription(set, link, error);
    }
    for (size_t i = 0; i < CT_SOCKET_DIRS_MAX && code == 0; i++)
        if (set->fds[i].revents)
            accept_connections(set, i);
    return code;
}

uint64_t ct_subscription_set_overdue(const struct ct_subscription_set *set)
{
    uint64_t stalled_since = set->polled_at - CT_MIN(set->polled_at, STALL_TIMEOUT);
    uint64_t overdue = stalled_since;

    for (const struct ct_subscription *each = set->first; each; each = each->next)
        if (each->sink && each->last_input_at >= stalled_since)
            overdue = CT_MIN(overdue, each->progress);
    return overdue;
}

void ct_subscription_set_end_all(struct ct_subscription_set *set)
{
    for (size_t i = 0; i < CT_SOCKET_DIRS_MAX; i++)
        ct_socket_entry_close(&set->dirs->items[i], &set->entries[i], &set->listeners[i]);
    for (struct ct_subscription *each = set->first; each; each = each->next)
        ct_subscription_end(each);
}

int ct_subscription_set_close(struct ct_subscription_set *set, struct ct_error *error)
{
    int result = 0;

    ct_subscription_set_end_all(set);
    while (set->first) {
        int code = remove_subscription(set, &set->first, result ? CT_IGNORE_ERROR : error);

        result = result ? result : code;
    }
    ct_free(set->fds);
    return result;
}
