#include "flight_recorder/triggers.h"

#include "base/error.h"
#include "stream/kinds.h"

/* Someone who asks again means it; but a loop that keeps asking has to wait like any other. */
#define HASTE_MAX 3

static uint64_t later_by(uint64_t time, uint64_t ns)
{
    return time + CT_MIN(ns, UINT64_MAX - time);
}

static void note_trigger(struct ct_triggers *triggers, const struct ct_event *event)
{
    bool held = triggers->now < triggers->quiet_until;
    double seconds = (double)(triggers->quiet_until - triggers->now) / 1e9;

    if (triggers->now < triggers->file_until)
        return;
    if (held && event->kind != CT_SNAPSHOT) {
        if (!triggers->told_of_overruns && !triggers->wanted)
            ct_message("overruns get no new file for %.1f s (CACTUS_TRACE_FLIGHT_HOLD_OFF)",
                       seconds);
        triggers->told_of_overruns = true;
        return;
    }
    if (held && !triggers->wanted && triggers->haste >= HASTE_MAX)
        ct_message("the snapshot's file follows within %.1f s (CACTUS_TRACE_FLIGHT_HOLD_OFF)",
                   seconds);
    triggers->wanted = true;
    triggers->wanted_in_hold_off |= held;
    triggers->wanted_until = later_by(event->time, triggers->after);
}

void ct_triggers_watch(struct ct_triggers *triggers, const struct ct_event *events, size_t count)
{
    for (const struct ct_event *event = events; event < events + count; event++) {
        if (CT_LIKELY(event->kind == CT_BEGIN || event->kind == CT_END))
            continue;
        if (event->kind == CT_PROGRESS)
            triggers->now = CT_MAX(triggers->now, event->time);
        else if (ct_event_is(event, CT_TRIGGER))
            note_trigger(triggers, event);
    }
}

bool ct_triggers_are_due(const struct ct_triggers *triggers)
{
    return triggers->wanted &&
           (triggers->now >= triggers->quiet_until || triggers->haste < HASTE_MAX);
}

uint64_t ct_triggers_take(struct ct_triggers *triggers)
{
    /* Always a PROGRESS still to come, so that the file has every trigger so far. */
    triggers->file_until = CT_MAX(triggers->wanted_until, later_by(triggers->now, 1));
    triggers->quiet_until = later_by(triggers->file_until, triggers->hold_off);
    triggers->haste = triggers->wanted_in_hold_off ? CT_MIN(triggers->haste + 1, HASTE_MAX) : 0;
    triggers->wanted = triggers->wanted_in_hold_off = triggers->told_of_overruns = false;
    return triggers->file_until;
}
