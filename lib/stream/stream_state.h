/*
 * What a stream has declared and left open so far. With it, a stream can be cut at any event into
 * two windows that are each complete. A zeroed struct is an empty state.
 */
#ifndef CT_STREAM_STREAM_STATE_H
#define CT_STREAM_STREAM_STATE_H

#include "stream/batch.h"
#include "stream/span_stack.h"

struct ct_track_state {
    CT_SPAN_STACK(struct ct_event); /* the begins of its open spans; it owns their text */
    uint64_t time;                  /* of its last event */
    bool live;
    struct ct_track info;
};

struct ct_stream_state {
    struct ct_track_state *tracks; /* by number; they move when a track is declared */
    size_t count;
};

/* Each is false if memory is short, or if an event breaks the stream's rules; it is left out. */
bool ct_stream_state_apply(struct ct_stream_state *state, const struct ct_event *event);
bool ct_stream_state_apply_all(struct ct_stream_state *state, const struct ct_event *events,
                               size_t count);

/* Completes a window: a cut end for every open span. The state itself stays as it is. */
void ct_stream_state_cut(const struct ct_stream_state *state, uint64_t time, struct ct_batch *out);

/*
 * Opens the next: every live track, and a cut begin for every open span. Each is at `time`, which
 * is the new window's, or at its track's last event if that is later.
 */
void ct_stream_state_resume(const struct ct_stream_state *state, uint64_t time,
                            struct ct_batch *out);

/* Makes `copy` like `state`. False if memory is short. */
bool ct_stream_state_copy(struct ct_stream_state *copy, const struct ct_stream_state *state);

void ct_stream_state_clear(struct ct_stream_state *state); /* keeps the memory */
void ct_stream_state_free(struct ct_stream_state *state);

/* The live track of that number, or NULL. */
static inline struct ct_track_state *ct_track_state(const struct ct_stream_state *state,
                                                    uint32_t number)
{
    return number < state->count && state->tracks[number].live ? &state->tracks[number] : NULL;
}

#endif
