/*
 * Collects decoded events in a batch, and makes them keep the rules of event.h whatever the file
 * holds. An event that is too early is moved later, and one that cannot be repaired, such as an end
 * with no begin, is refused. A zeroed struct is ready for ct_validator_start().
 */
#pragma once

#include "chunk/dictionary_reader.h"
#include "stream/stream_state.h"

/* A flow marker may come this many markers late without being moved. */
#define CT_RECENT_MARKERS 4096

/*
 * The validator keeps the markers of each id in time order. Unlike ct_flow_matcher, it does not
 * pair begins with ends: it needs only the times of the latest markers, matched or not.
 */
struct ct_marker_time {
    uint64_t id, time;
    uint64_t latest; /* the highest time of all markers up to this one */
};

struct ct_validator {
    struct ct_stream_state state;
    uint64_t window_time, progress;
    size_t open_span_bytes;
    uint32_t next_to_cut; /* the track at which ct_validator_cut() goes on */
    size_t count;
    struct ct_event events[CT_BATCH_EVENTS];
    uint64_t marker_count;
    struct ct_marker_time markers[CT_RECENT_MARKERS]; /* a ring */
};

/* Starts a window. All of the validator's memory is in `state`; the owner frees that at the end. */
void ct_validator_start(struct ct_validator *validator, uint64_t window_time);

/* Starts in the middle of a window, with a copy of `state`. False if memory is short. */
bool ct_validator_resume(struct ct_validator *validator, uint64_t time,
                         const struct ct_stream_state *state);

/* How many more events fit. One slot is kept spare, since accepting an event may add two. */
static inline size_t ct_validator_room(const struct ct_validator *validator)
{
    return validator->count < CT_BATCH_EVENTS ? CT_BATCH_EVENTS - 1 - validator->count : 0;
}

/* The slot in which the caller builds the next event. There must be room. */
static inline struct ct_event *ct_validator_next(struct ct_validator *validator)
{
    return &validator->events[validator->count];
}

/* Corrects and adds the event in that slot. Its text is not copied. False if it is refused. */
bool ct_validator_accept(struct ct_validator *validator);

/*
 * Adds one event (a declaration, a cut end or a cut begin) that brings a track closer to `saved`.
 * Returns 1 if it added one, 0 if the track already matches, or -1 if the event was refused.
 */
int ct_validator_restore(struct ct_validator *validator, const struct ct_dictionary *dictionary,
                         const struct ct_saved_track *saved);

/*
 * Adds a cut end for each open span, at `time` or at its track's last event if that is later. It
 * stops when the batch is full, so call it until it adds nothing.
 */
void ct_validator_cut(struct ct_validator *validator, uint64_t time);

/* The latest time that the window is known to have reached. */
uint64_t ct_validator_latest(const struct ct_validator *validator);
