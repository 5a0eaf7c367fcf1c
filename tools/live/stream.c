/* One member's stream, from its socket to its sink. */
#include "cli/status.h"
#include "live/subscriptions.h"

/* Of one member in one round, so that a busy one keeps no other waiting. */
#define EVENTS_PER_TURN 16384
#define COMPLAINTS_MAX 10

static void count_events(struct ct_subscription *member, const struct ct_event *events,
                         size_t count)
{
    for (const struct ct_event *event = events; event < events + count; event++) {
        if (event->kind == CT_PROGRESS) {
            member->progress = event->time;
        } else if (event->kind == CT_DROPPED) {
            const struct ct_loss *loss = event->value.payload;

            member->dropped += loss->spans + loss->events;
        } else {
            member->events += event->kind == CT_BEGIN || event->kind > CT_END;
        }
    }
}

static int pass_on(struct ct_subscription *member, const struct ct_ctrace_item *item,
                   struct ct_error *error)
{
    switch (item->kind) {
    case CT_CTRACE_START:
        member->has_begun = true;
        return ct_sink_start(member->sink, item->window, error);
    case CT_CTRACE_EVENTS:
        count_events(member, item->events, item->count);
        return ct_sink_write(member->sink, item->events, item->count, error);
    case CT_CTRACE_STOP: {
        int code = ct_sink_stop(member->sink, item->time, error);

        return code ? code : member->is_leaving;
    }
    case CT_CTRACE_DAMAGE:
        ct_cli_warn("%s: %s", ct_connection_label(&member->contact).text, item->text);
        return ++member->complaints >= COMPLAINTS_MAX;
    default:
        return item->kind == CT_CTRACE_END;
    }
}

int ct_subscription_read(struct ct_subscription *member, struct ct_error *error)
{
    struct ct_ctrace_item item;
    struct ct_error its_own;
    int code = 0;

    member->has_more = true;
    for (size_t taken = 0; taken < EVENTS_PER_TURN && member->has_more && code == 0;
         taken += item.count + 1) {
        code = ct_ctrace_read(member->reader, member->contact.fd, &item, &its_own);
        if (code && code != -ENODATA)
            ct_cli_warn("left the stream of %s: %s", ct_connection_label(&member->contact).text,
                        its_own.text);
        if (code)
            return 1;
        member->has_more = item.kind != CT_CTRACE_NEED_INPUT;
        code = pass_on(member, &item, error);
    }
    return code;
}
