/*
 * Decides when the flight recorder writes a file. All times are those of the events, and no clock
 * is read. docs/flight-recorder.md gives the rules, under "Bursts of triggers".
 */
#pragma once

#include "stream/event.h"

struct ct_triggers {
    uint64_t after, hold_off; /* as in ct_flight_recorder_options */
    uint64_t now;             /* the latest CT_PROGRESS */
    /* The caller sets those three at first, and zeroes the rest. */
    uint64_t file_until;     /* the latest file ends then, and includes every trigger before */
    uint64_t hold_off_until; /* the end of the hold-off after that file */
    uint64_t pending_until;  /* when the pending trigger's file should end */
    unsigned early_files;    /* how many files in a row were triggered during a hold-off */
    bool pending;            /* a trigger is waiting for its file */
    bool pending_in_hold_off;
    bool warned_of_overruns; /* during this hold-off */
};

/* Notes the event if it is a trigger, or progress. */
void ct_triggers_note(struct ct_triggers *triggers, const struct ct_event *event);

/* Whether a trigger is pending, and its file may begin now. */
bool ct_triggers_are_due(const struct ct_triggers *triggers);

/* Notes that a file begins. It must end at the first CT_PROGRESS at or after the time returned. */
uint64_t ct_triggers_begin_file(struct ct_triggers *triggers);
