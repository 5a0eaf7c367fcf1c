/* Decides when the flight recorder writes a file. It goes by the stream's time, not the clock. */
#ifndef CT_FLIGHT_RECORDER_TRIGGERS_H
#define CT_FLIGHT_RECORDER_TRIGGERS_H

#include <stddef.h>

#include "stream/event.h"

struct ct_triggers {
    uint64_t after, hold_off; /* the caller's to set; the rest starts zeroed */
    uint64_t now;
    uint64_t file_until;  /* the latest file takes in every trigger until then */
    uint64_t quiet_until; /* and its hold-off lasts until then */
    uint64_t wanted_until;
    unsigned haste; /* files in a row that came within a hold-off of the one before */
    bool wanted_in_hold_off;
    bool wanted; /* a trigger is waiting for its file */
    bool told_of_overruns;
};

void ct_triggers_watch(struct ct_triggers *triggers, const struct ct_event *events, size_t count);

bool ct_triggers_are_due(const struct ct_triggers *triggers);

/* A file is begun. It should end at the first PROGRESS that has the time returned, or later. */
uint64_t ct_triggers_take(struct ct_triggers *triggers);

#endif
