#include "flight_recorder/triggers.h"

#include "base/error.h"
#include "stream/kinds.h"

/*
 * A snapshot is deliberate, so it gets its file even during a hold-off; but only this many in a row
 * do, so that a loop that keeps asking cannot flood the disk.
 */
#define EARLY_FILES_MAX 3

static uint64_t saturating_add(uint64_t time, uint64_t ns)
{
    return time + CT_MIN(ns, UINT64_MAX - time);
}

static void note_trigger(struct ct_triggers *triggers, const struct ct_event *event)
{
    bool in_hold_off = triggers->now < triggers->hold_off_until;
    double seconds = (double)(triggers->hold_off_until - triggers->now) / 1e9;

    if (triggers->now < triggers->file_until)
        return;
    if (in_hold_off && event->kind != CT_SNAPSHOT) {
        if (!triggers->warned_of_overruns && !triggers->pending)
            ct_message("overruns get no new file for %.1f s (CACTUS_TRACE_FLIGHT_HOLD_OFF)",
                       seconds);
        triggers->warned_of_overruns = true;
        return;
    }
    if (in_hold_off && !triggers->pending && triggers->early_files >= EARLY_FILES_MAX)
        ct_message("the snapshot's file follows within %.1f s (CACTUS_TRACE_FLIGHT_HOLD_OFF)",
                   seconds);
    triggers->pending = true;
    triggers->pending_in_hold_off |= in_hold_off;
    triggers->pending_until = saturating_add(event->time, triggers->after);
}

void ct_triggers_note(struct ct_triggers *triggers, const struct ct_event *event)
{
    if (event->kind == CT_PROGRESS)
        triggers->now = CT_MAX(triggers->now, event->time);
    else if (ct_event_is(event, CT_TRIGGER))
        note_trigger(triggers, event);
}

bool ct_triggers_are_due(const struct ct_triggers *triggers)
{
    return triggers->pending &&
           (triggers->now >= triggers->hold_off_until || triggers->early_files < EARLY_FILES_MAX);
}

uint64_t ct_triggers_begin_file(struct ct_triggers *triggers)
{
    /* After `now`, so that the file ends at a future CT_PROGRESS and has every trigger so far. */
    triggers->file_until = CT_MAX(triggers->pending_until, saturating_add(triggers->now, 1));
    triggers->hold_off_until = saturating_add(triggers->file_until, triggers->hold_off);
    triggers->early_files =
        triggers->pending_in_hold_off ? CT_MIN(triggers->early_files + 1, EARLY_FILES_MAX) : 0;
    triggers->pending = triggers->pending_in_hold_off = triggers->warned_of_overruns = false;
    return triggers->file_until;
}
