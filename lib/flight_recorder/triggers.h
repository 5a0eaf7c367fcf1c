/* Decides when the flight recorder writes a file. It goes by the stream's time, not the clock. */
#ifndef CT_FLIGHT_RECORDER_TRIGGERS_H
#define CT_FLIGHT_RECORDER_TRIGGERS_H

#include <stddef.h>

#include "stream/event.h"

struct ct_triggers {
    uint64_t after, hold_off; /* the caller's to set; the rest starts zeroed */
    uint64_t now;
    uint64_t file_until;     /* the latest file takes in every trigger until then */
    uint64_t hold_off_until; /* and its hold-off lasts until then */
    uint64_t pending_until;
    unsigned early_files; /* files in a row that came within a hold-off of the one before */
    bool pending_in_hold_off;
    bool pending; /* a trigger is waiting for its file */
    bool warned_of_overruns;
};

void ct_triggers_scan(struct ct_triggers *triggers, const struct ct_event *events, size_t count);

bool ct_triggers_are_due(const struct ct_triggers *triggers);

/* A file is begun. It should end at the first PROGRESS that has the time returned, or later. */
uint64_t ct_triggers_begin_file(struct ct_triggers *triggers);

#endif
