/* Reads the name that a record gets from the record after it, in place of its site's. */
#pragma once

#include "collect/drain_state.h"
#include "record/extended.h"

/* Whether `next`, the place after a record, has a CT_RUN_TIME_NAME. */
static inline bool ct_has_run_time_name(const struct ct_ring_reader *reader, const uint64_t *next)
{
    return next != reader->head && *next == CT_IS_EXTENDED &&
           ct_extended_kind(next) == CT_RUN_TIME_NAME;
}

/* The same for a CACTUS_TRACE_RENAME_, which the program records some time after a begin. */
static inline bool ct_has_rename(const struct ct_ring_reader *reader, const uint64_t *next)
{
    return next != reader->head && *next == CACTUS_TRACE_RENAME_;
}

/* Each takes the record of a name, and returns the one after it. This makes it the event's text. */
const uint64_t *ct_run_time_name_as_text(struct ct_drain *drain, struct ct_event *event,
                                         const uint64_t *record);

/* Gives the event a site of that name: for a kind that has a value, or is known by its site. */
const uint64_t *ct_run_time_name_as_site(struct ct_drain *drain, struct ct_event *event,
                                         const uint64_t *record);
