/*
 * The tracks that a stream has declared, and the spans that are open on each. With it, a stream can
 * be cut at any event into two windows that are each complete. A zeroed struct is empty.
 */
#pragma once

#include "stream/batch.h"
#include "stream/span_stack.h"

#define CT_NO_TRACK UINT32_MAX

struct ct_track_state {
    CT_SPAN_STACK(struct ct_event); /* the begins of its open spans; it owns their text */
    uint64_t time;                  /* of its last event */
    bool live;                      /* declared, and not ended since */
    struct ct_track info;
};

struct ct_stream_state {
    struct ct_track_state *tracks; /* by number; they move when a track is declared */
    size_t count;
};

/*
 * Each updates the state. An event that breaks the rules of event.h, or for which memory is short,
 * is left out, and makes the result false.
 */
bool ct_stream_state_apply(struct ct_stream_state *state, const struct ct_event *event);
bool ct_stream_state_apply_all(struct ct_stream_state *state, const struct ct_event *events,
                               size_t count);

/* Completes a window: adds a cut end to `out` for every open span. The state does not change. */
void ct_stream_state_cut(const struct ct_stream_state *state, uint64_t time, struct ct_batch *out);

/*
 * Begins the next window: adds to `out` a declaration of every live track, and a cut begin for
 * every open span. Each is at `time`, or at its track's last event if that is later.
 */
void ct_stream_state_resume(const struct ct_stream_state *state, uint64_t time,
                            struct ct_batch *out);

/* The cut ends, and the cut begins, of the spans that are open on one track, at exactly `time`. */
void ct_stream_state_cut_spans(const struct ct_stream_state *state, uint32_t number, uint64_t time,
                               struct ct_batch *out);
void ct_stream_state_resume_spans(const struct ct_stream_state *state, uint32_t number,
                                  uint64_t time, struct ct_batch *out);

/* The live track of the thread with that id, or CT_NO_TRACK. */
uint32_t ct_stream_state_find_thread(const struct ct_stream_state *state, int32_t tid);

/* The lowest number that no live track has. It may be CT_TRACK_MAX, which none can have. */
uint32_t ct_stream_state_unused_track(const struct ct_stream_state *state);

/* Replaces the contents of `copy`. False if memory is short. */
bool ct_stream_state_copy(struct ct_stream_state *copy, const struct ct_stream_state *state);

void ct_stream_state_clear(struct ct_stream_state *state); /* keeps the memory */
void ct_stream_state_free(struct ct_stream_state *state);

/* The live track of that number, or NULL. */
static inline struct ct_track_state *ct_track_state(const struct ct_stream_state *state,
                                                    uint32_t number)
{
    return number < state->count && state->tracks[number].live ? &state->tracks[number] : NULL;
}
