/* One member's stream, from its socket to its sink. */
#include "cli/status.h"
#include "live/subscription_set.h"

/* Of one member in one round, so that a busy one keeps no other waiting. */
#define EVENTS_PER_READ 16384
#define WARNINGS_MAX 10

static void count_events(struct ct_subscription *subscription, const struct ct_event *events,
                         size_t count)
{
    for (const struct ct_event *event = events; event < events + count; event++) {
        if (event->kind == CT_PROGRESS) {
            subscription->progress = event->time;
        } else if (event->kind == CT_DROPPED) {
            const struct ct_loss *loss = event->value.payload;

            subscription->dropped += loss->spans + loss->events;
        } else {
            subscription->events += event->kind == CT_BEGIN || event->kind > CT_END;
        }
    }
}

static int handle_item(struct ct_subscription *subscription, const struct ct_ctrace_item *item,
                       struct ct_error *error)
{
    switch (item->kind) {
    case CT_CTRACE_START:
        subscription->has_begun = true;
        return ct_sink_start(subscription->sink, item->window, error);
    case CT_CTRACE_EVENTS:
        count_events(subscription, item->events, item->count);
        return ct_sink_write(subscription->sink, item->events, item->count, error);
    case CT_CTRACE_STOP: {
        int code = ct_sink_stop(subscription->sink, item->time, error);

        return code ? code : subscription->is_ending;
    }
    case CT_CTRACE_DAMAGE:
        ct_cli_warn("%s: %s", ct_connection_label(&subscription->connection).text, item->text);
        return ++subscription->warnings >= WARNINGS_MAX;
    default:
        return item->kind == CT_CTRACE_END;
    }
}

int ct_subscription_read(struct ct_subscription *subscription, struct ct_error *error)
{
    struct ct_ctrace_item item;
    struct ct_error read_error;
    int code = 0;

    subscription->has_more = true;
    for (size_t taken = 0; taken < EVENTS_PER_READ && subscription->has_more && code == 0;
         taken += item.count + 1) {
        code =
            ct_ctrace_read(subscription->reader, subscription->connection.fd, &item, &read_error);
        if (code && code != -ENODATA)
            ct_cli_warn("left the stream of %s: %s",
                        ct_connection_label(&subscription->connection).text, read_error.text);
        if (code)
            return 1;
        subscription->has_more = item.kind != CT_CTRACE_NEED_INPUT;
        code = handle_item(subscription, &item, error);
    }
    return code;
}
