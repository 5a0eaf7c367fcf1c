#include "collect/loss.h"

#include <inttypes.h>

void ct_loss_put(struct ct_drain *drain, uint32_t track, struct ct_loss loss, uint64_t time)
{
    struct ct_event event = ct_event_with(CT_DROPPED, track, time, &loss, sizeof loss);

    if (ct_loss_is_empty(loss))
        return;
    event.time = CT_MAX(time, ct_track_of(drain, track)->time + 1);
    ct_stream_builder_put(&drain->builder, &event);
    ct_loss_add(&drain->lost, loss);
    drain->dropped_count += loss.spans + loss.events;
}

void ct_loss_catch_up(struct ct_drain *drain, uint32_t track, struct ct_loss_counter now,
                      struct ct_loss *reported)
{
    if (!ct_loss_has_grown(now, reported))
        return;

    struct ct_loss added = {now.spans - CT_MIN(now.spans, reported->spans),
                            now.events - CT_MIN(now.events, reported->events)};

    ct_loss_put(drain, track, added, ct_drain_ns(drain, now.tick));
    ct_loss_add(reported, added);
}

void ct_loss_summarize(const struct ct_drain *drain)
{
    static const struct {
        const char *text;
        bool may_lack_first_half; /* which may have come before the window, or been dropped */
    } misuses[CT_MISUSE_COUNT] = {
        [CT_END_WITHOUT_BEGIN] = {"ends with no begin, left out", true},
        [CT_SPAN_NEVER_ENDED] = {"spans never ended, closed as cut", false},
        [CT_SCOPE_OUT_OF_TURN] =
            {"scopes left by longjmp or held across a suspension, closed as cut", false},
        [CT_ARG_WITHOUT_SPAN] = {"arguments outside any span, left out", true},
        [CT_RANGE_END_WITHOUT_BEGIN] = {"async ends with no begin, left out", true},
        [CT_RANGE_NEVER_ENDED] = {"async ranges never ended, closed as cut", false},
        [CT_LEAVE_WITHOUT_ENTER] = {"fibers left twice or never entered", false},
        [CT_FIBER_ALREADY_RUNNING] = {"fibers entered while running on another thread", true},
        [CT_TEXT_TOO_LONG] = {"strings longer than CACTUS_TRACE_TEXT_MAX, cut short", false},
        [CT_SWITCHES_LOST] = {"bursts of context switches or page faults too dense to follow",
                              false},
        [CT_RELEASE_IN_FUTURE] =
            {"releases far in the future, ignored; they must be ns of CLOCK_MONOTONIC", false},
        [CT_BAD_GIVEN_TIMES] = {"spans that end before they begin or far from the trace, dropped; "
                                "their times must be ns of CLOCK_MONOTONIC",
                                false},
    };
    bool lost = !ct_loss_is_empty(drain->lost);

    if (lost)
        ct_message("dropped %" PRIu64 " spans and %" PRIu64 " other events; %s", drain->lost.spans,
                   drain->lost.events,
                   drain->pool_was_empty
                       ? "a thread had no ring: register it, or raise CACTUS_TRACE_POOL"
                       : "if a ring was full, a larger CACTUS_TRACE_RING would help");
    for (int i = 0; i < CT_MISUSE_COUNT; i++) {
        bool in_doubt = misuses[i].may_lack_first_half && (lost || !drain->opened_at_init);

        if (drain->misuse[i])
            ct_message("%s%s: %" PRIu64, misuses[i].text,
                       in_doubt ? " (perhaps only cut off by the start of the trace, or a drop)"
                                : "",
                       drain->misuse[i]);
    }
}
