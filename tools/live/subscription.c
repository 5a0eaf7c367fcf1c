#include "live/subscription.h"

#include <sys/socket.h>

#include "cli/status.h"
#include "live/last_events.h"
#include "stream/kinds.h"

/* A limit for each ct_subscription_read(), so that a busy process does not starve the others. */
#define EVENTS_PER_READ 16384

/* A stream that is damaged this often is given up. */
#define WARNINGS_MAX 10

static void count_events(struct ct_subscription *subscription, const struct ct_event *events,
                         size_t count)
{
    for (const struct ct_event *event = events; event < events + count; event++) {
        if (event->kind == CT_PROGRESS) {
            subscription->progress = event->time + (uint64_t)subscription->clock_shift;
        } else if (event->kind == CT_DROPPED) {
            const struct ct_loss *loss = event->value.payload;

            subscription->dropped += loss->spans + loss->events;
        } else if (event->kind == CT_GAP || ct_event_marks_no_end(event)) {
            subscription->is_incomplete = true;
        } else if (event->kind != CT_END && !ct_event_is(event, CT_STRUCTURAL)) {
            subscription->events++;
        }
    }
}

static int handle_item(struct ct_subscription *subscription, const struct ct_ctrace_item *item,
                       struct ct_error *error)
{
    switch (item->kind) {
    case CT_CTRACE_START:
        subscription->has_begun = subscription->in_window = true;
        return ct_sink_start(subscription->sink, item->window, error);
    case CT_CTRACE_EVENTS:
        count_events(subscription, item->events, item->count);
        return ct_sink_write(subscription->sink, item->events, item->count, error);
    case CT_CTRACE_STOP: {
        int code = ct_sink_stop(subscription->sink, item->time, error);

        subscription->in_window = false;
        return code == 0 && subscription->is_ending ? CT_SUBSCRIPTION_OVER : code;
    }
    case CT_CTRACE_DAMAGE:
        ct_cli_warn("%s: %s", subscription->connection.label, item->text);
        return ++subscription->warnings >= WARNINGS_MAX ? CT_SUBSCRIPTION_OVER : 0;
    default:
        return item->kind == CT_CTRACE_END ? CT_SUBSCRIPTION_OVER : 0;
    }
}

/* ct_ctrace_read(), which does not see the socket's end until the black box has been tried. */
static int read_item(struct ct_subscription *subscription, struct ct_ctrace_item *item,
                     struct ct_error *error)
{
    struct ct_connection *connection = &subscription->connection;

    while (connection->black_box >= 0 && !subscription->was_recovered) {
        int code = ct_ctrace_next(subscription->reader, item, error);

        if (code || item->kind != CT_CTRACE_NEED_INPUT)
            return code;

        size_t size;
        void *room = ct_ctrace_room(subscription->reader, &size);
        ssize_t got = recv(connection->fd, room, size, MSG_DONTWAIT);

        if (got < 0 && (errno == EAGAIN || errno == EINTR))
            return 0;
        subscription->was_recovered = got <= 0;
        if (got > 0)
            ct_ctrace_filled(subscription->reader, (size_t)got);
        else
            ct_last_events_recover(connection, subscription->reader, subscription->box_path);
    }
    return ct_ctrace_read(subscription->reader, connection->fd, item, error);
}

int ct_subscription_read(struct ct_subscription *subscription, struct ct_error *error)
{
    struct ct_ctrace_item item;
    struct ct_error read_error;
    int code = 0;

    subscription->has_more = true;
    for (size_t taken = 0; taken < EVENTS_PER_READ && subscription->has_more && code == 0;
         taken += item.count + 1) {
        code = read_item(subscription, &item, &read_error);
        if (code && code != -ENODATA)
            ct_cli_warn("left the stream of %s: %s", subscription->connection.label,
                        read_error.text);
        if (code)
            return CT_SUBSCRIPTION_OVER;
        subscription->has_more = item.kind != CT_CTRACE_NEED_INPUT;
        code = handle_item(subscription, &item, error);
    }
    return code;
}

void ct_subscription_end(struct ct_subscription *subscription)
{
    if (!subscription->is_ending)
        shutdown(subscription->connection.fd, SHUT_WR);
    subscription->is_ending = true;
}

int ct_subscription_break_off(struct ct_subscription *subscription, struct ct_error *error)
{
    struct ct_ctrace_item item;
    int code = 0;

    if (subscription->in_window)
        ct_ctrace_filled(subscription->reader, 0);
    while (code >= 0 && subscription->in_window &&
           ct_ctrace_next(subscription->reader, &item, CT_IGNORE_ERROR) == 0)
        code = handle_item(subscription, &item, error);
    return CT_MIN(code, 0);
}
