/* Shows each loss on its thread, and sums up loss and misuse at the end of a window. */
#include <inttypes.h>

#include "collect/state.h"
#include "record/registry.h"

/* A thread that has found the pool empty for this long is no passing one, and gets a new ring. */
#define STARVED (20 * CT_MS)

void ct_loss_put(struct ct_drain *drain, uint32_t track, struct ct_loss loss, uint64_t time)
{
    struct ct_event event = ct_event_with(CT_DROPPED, track, time, &loss, sizeof loss);

    if (!loss.spans && !loss.events)
        return;
    event.time = CT_MAX(time, ct_track_of(drain, track)->time + 1);
    ct_stream_builder_put(&drain->timeline, &event);
    drain->lost.spans += loss.spans;
    drain->lost.events += loss.events;
    drain->totals.dropped += loss.spans + loss.events;
}

static bool is_news(struct ct_loss_counter now, const struct ct_loss *reported)
{
    return now.spans > reported->spans || now.events > reported->events;
}

void ct_loss_catch_up(struct ct_drain *drain, uint32_t track, struct ct_loss_counter now,
                      struct ct_loss *reported)
{
    if (!is_news(now, reported))
        return;

    struct ct_loss news = {now.spans - CT_MIN(now.spans, reported->spans),
                           now.events - CT_MIN(now.events, reported->events)};

    ct_loss_put(drain, track, news, ct_drain_ns(drain, now.tick));
    reported->spans += news.spans;
    reported->events += news.events;
}

void ct_ringless_open(struct ct_drain *drain)
{
    for (size_t i = 0; i < CT_RINGLESS_MAX; i++) {
        struct ct_loss_counter before = ct_loss_counter_read(&ct_producers.orphans[i].lost);

        drain->orphans[i] = (struct ct_ringless_reader){
            .reported = {before.spans, before.events},
            .track = CT_NO_TRACK,
        };
    }
}

static size_t orphans_in_use(void)
{
    uint32_t count = __atomic_load_n(&ct_producers.orphan_count, __ATOMIC_RELAXED);

    return CT_MIN(count, CT_RINGLESS_MAX);
}

uint32_t ct_ringless_take_track(struct ct_drain *drain, int32_t tid)
{
    for (size_t i = 0; i < orphans_in_use(); i++) {
        struct ct_ringless_reader *orphan = &drain->orphans[i];
        uint32_t track = orphan->track;

        if (track != CT_NO_TRACK && orphan->tid == tid) {
            orphan->track = CT_NO_TRACK;
            return track;
        }
    }
    return CT_NO_TRACK;
}

static uint32_t orphan_track(struct ct_drain *drain, struct ct_ringless_reader *orphan, int32_t tid)
{
    for (size_t i = 0; i < drain->reader_count; i++)
        if (drain->readers[i]->ring->tid == tid)
            return drain->readers[i]->thread;
    if (orphan->track != CT_NO_TRACK && orphan->tid != tid) {
        ct_stream_builder_end_track(&drain->timeline, orphan->track, drain->floor);
        orphan->track = CT_NO_TRACK;
    }
    if (orphan->track == CT_NO_TRACK) {
        orphan->track = ct_thread_track(drain, tid);
        orphan->tid = tid;
        orphan->starving_since = drain->timebase.to.ns;
    } else if (orphan->starving_since && drain->timebase.to.ns - orphan->starving_since > STARVED) {
        orphan->starving_since = 0;
        drain->starving += ct_pool_is_empty();
    }
    return orphan->track;
}

void ct_ringless_report(struct ct_drain *drain)
{
    for (size_t i = 0; i < orphans_in_use(); i++) {
        struct ct_loss_counter now = ct_loss_counter_read(&ct_producers.orphans[i].lost);
        struct ct_ringless_reader *orphan = &drain->orphans[i];

        if (!is_news(now, &orphan->reported))
            continue;

        int32_t tid = __atomic_load_n(&ct_producers.orphans[i].tid, __ATOMIC_RELAXED);
        uint32_t track = orphan_track(drain, orphan, tid);

        drain->pool_was_empty = true;
        if (track != CT_NO_TRACK)
            ct_loss_catch_up(drain, track, now, &orphan->reported);
    }
}

void ct_loss_summarize(const struct ct_drain *drain)
{
    static const struct {
        const char *words;
        bool may_be_innocent; /* its other half may have come before the window, or been dropped */
    } misuses[CT_MISUSE_COUNT] = {
        [CT_END_WITHOUT_BEGIN] = {"ends with no begin, left out", true},
        [CT_SPAN_NEVER_ENDED] = {"spans never ended, closed as cut", false},
        [CT_ARG_WITHOUT_SPAN] = {"arguments outside any span, left out", true},
        [CT_RANGE_END_WITHOUT_BEGIN] = {"async ends with no begin, left out", true},
        [CT_RANGE_NEVER_ENDED] = {"async ranges never ended, closed as cut", false},
        [CT_LEAVE_WITHOUT_ENTER] = {"fibers left twice or never entered", false},
        [CT_FIBER_ALREADY_RUNNING] = {"fibers entered while running on another thread", true},
        [CT_TEXT_TOO_LONG] = {"strings longer than CACTUS_TRACE_TEXT_MAX, cut short", false},
        [CT_SWITCHES_LOST] = {"bursts of context switches or page faults too dense to follow",
                              false},
    };
    bool lost = drain->lost.spans || drain->lost.events;

    if (lost)
        ct_message("dropped %" PRIu64 " spans and %" PRIu64 " other events; %s", drain->lost.spans,
                   drain->lost.events,
                   drain->pool_was_empty
                       ? "a thread had no ring: register it, or raise CACTUS_TRACE_POOL"
                       : "if a ring was full, a larger CACTUS_TRACE_RING would help");
    for (int i = 0; i < CT_MISUSE_COUNT; i++) {
        bool doubt = misuses[i].may_be_innocent && (lost || !drain->saw_everything);

        if (drain->misuse[i])
            ct_message("%s%s: %" PRIu64, misuses[i].words,
                       doubt ? " (perhaps only cut off by the start of the trace, or a drop)" : "",
                       drain->misuse[i]);
    }
}
