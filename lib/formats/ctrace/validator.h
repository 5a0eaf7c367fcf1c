/*
 * Gathers decoded events, and keeps the model's rules whatever it is given: it moves an event that
 * is too early, and refuses one that has no place. A zeroed struct is ready for
 * ct_validator_start().
 */
#ifndef CT_FORMATS_CTRACE_VALIDATOR_H
#define CT_FORMATS_CTRACE_VALIDATOR_H

#include "formats/ctrace/dictionary_reader.h"
#include "stream/stream_state.h"

/* A flow marker may come this many markers late without being moved. */
#define CT_RECENT_MARKERS 4096

struct ct_marker_time {
    uint64_t id, time;
    uint64_t latest; /* of all markers up to this one */
};

struct ct_validator {
    struct ct_stream_state state;
    uint64_t window_time, progress;
    size_t open_span_bytes; /* bytes that open spans take */
    uint32_t next_to_cut;
    size_t count;
    struct ct_event events[CT_BATCH_EVENTS];
    uint64_t marker_count;
    struct ct_marker_time markers[CT_RECENT_MARKERS];
};

void ct_validator_start(struct ct_validator *validator, uint64_t window_time);
void ct_validator_free(struct ct_validator *validator);

/* Starts where `other` stands. False if memory is short. */
bool ct_validator_resume(struct ct_validator *validator, const struct ct_validator *other);

/* An event can bring another in front of it, so the last place is kept spare. */
static inline size_t ct_validator_room(const struct ct_validator *validator)
{
    return validator->count < CT_BATCH_EVENTS ? CT_BATCH_EVENTS - 1 - validator->count : 0;
}

/* Where to make the next event. There must be room. */
static inline struct ct_event *ct_validator_next(struct ct_validator *validator)
{
    return &validator->events[validator->count];
}

/* Adds the event that was made there, whose text is not copied. False if it is refused. */
bool ct_validator_accept(struct ct_validator *validator);

/* Adds one event that brings a track nearer to `saved`: 1; or 0 if it is there; or -1. */
int ct_validator_restore(struct ct_validator *validator, const struct ct_dictionary *dictionary,
                         const struct ct_saved_track *saved);

/* Cuts open spans at `time`, or at their track's if that is later, while there is room. */
void ct_validator_cut(struct ct_validator *validator, uint64_t time);

/* The latest time that the window is known to have reached. */
uint64_t ct_validator_latest(const struct ct_validator *validator);

#endif
