#include "stream/stream_state.h"

#include <string.h>

static bool declare(struct ct_stream_state *state, const struct ct_event *event)
{
    if (event->track >= CT_TRACK_MAX || event->length != sizeof(struct ct_track) ||
        !CT_RESERVE(state->tracks, state->count, event->track + 1))
        return false;

    struct ct_track_state *track = &state->tracks[event->track];

    memcpy(&track->info, event->value.payload, sizeof track->info);
    track->time = track->live ? CT_MAX(track->time, event->time) : event->time;
    track->live = true;
    return true;
}

static bool push(struct ct_track_state *track, const struct ct_event *begin)
{
    struct ct_event *open = CT_SPAN_PUSH(*track);

    if (!open)
        return false;
    *open = *begin;
    if (!begin->length || (open->value.text = ct_copy(begin->value.text, begin->length)))
        return true;
    track->depth--;
    return false;
}

static void pop(struct ct_track_state *track)
{
    const struct ct_event *open = CT_SPAN_POP(*track);

    if (open->length)
        ct_free((char *)open->value.text);
}

static void end_track(struct ct_track_state *track)
{
    while (track->depth)
        pop(track);
    track->live = false;
}

CT_INLINE bool apply(struct ct_stream_state *state, const struct ct_event *event)
{
    if (CT_UNLIKELY(event->kind == CT_TRACK || event->kind == CT_PROGRESS))
        return event->kind == CT_PROGRESS || declare(state, event);

    struct ct_track_state *track = ct_track_state(state, event->track);

    if (!track)
        return false;
    if (event->kind == CT_BEGIN) {
        if (!push(track, event))
            return false;
    } else if (event->kind == CT_END || event->kind == CT_ARG) {
        if (track->depth == 0)
            return false;
        if (event->kind == CT_END)
            pop(track);
    } else if (event->kind == CT_TRACK_END) {
        end_track(track);
    }
    track->time = event->time;
    return true;
}

bool ct_stream_state_apply(struct ct_stream_state *state, const struct ct_event *event)
{
    return apply(state, event);
}

bool ct_stream_state_apply_all(struct ct_stream_state *state, const struct ct_event *events,
                               size_t count)
{
    bool all = true;

    for (const struct ct_event *event = events, *end = events + count; event < end; event++) {
        struct ct_track_state *track = ct_track_state(state, event->track);

        /* A span with nothing inside it changes only its track's time. */
        if (track && event->kind == CT_BEGIN && event + 1 < end && event[1].kind == CT_END &&
            event[1].track == event->track)
            track->time = (++event)->time;
        else
            all &= apply(state, event);
    }
    return all;
}

void ct_stream_state_cut_spans(const struct ct_stream_state *state, uint32_t number, uint64_t time,
                               struct ct_batch *out)
{
    struct ct_event end = ct_cut_end(number, time);

    for (size_t depth = state->tracks[number].depth; depth-- > 0;) {
        end.site = state->tracks[number].open[depth].site;
        ct_batch_add(out, &end);
    }
}

void ct_stream_state_resume_spans(const struct ct_stream_state *state, uint32_t number,
                                  uint64_t time, struct ct_batch *out)
{
    for (size_t depth = 0; depth < state->tracks[number].depth; depth++) {
        struct ct_event begin = state->tracks[number].open[depth];

        begin.time = time;
        begin.thread = number; /* the thread that recorded it may have exited */
        begin.flags |= CT_CUT;
        ct_batch_add(out, &begin);
    }
}

void ct_stream_state_cut(const struct ct_stream_state *state, uint64_t time, struct ct_batch *out)
{
    for (uint32_t number = 0; number < state->count; number++)
        ct_stream_state_cut_spans(state, number, CT_MAX(time, state->tracks[number].time + 1), out);
}

void ct_stream_state_resume(const struct ct_stream_state *state, uint64_t time,
                            struct ct_batch *out)
{
    for (uint32_t number = 0; number < state->count; number++) {
        const struct ct_track_state *track = &state->tracks[number];
        struct ct_event event = ct_track_event(number, CT_MAX(time, track->time), &track->info);

        if (track->live)
            ct_batch_add(out, &event);
        ct_stream_state_resume_spans(state, number, event.time, out);
    }
}

uint32_t ct_stream_state_find_thread(const struct ct_stream_state *state, int32_t tid)
{
    for (uint32_t number = 0; number < state->count; number++)
        if (state->tracks[number].live && state->tracks[number].info.tid == tid)
            return number;
    return CT_NO_TRACK;
}

uint32_t ct_stream_state_unused_track(const struct ct_stream_state *state)
{
    uint32_t number = 0;

    while (ct_track_state(state, number))
        number++;
    return number;
}

bool ct_stream_state_copy(struct ct_stream_state *copy, const struct ct_stream_state *state)
{
    ct_stream_state_clear(copy);
    for (uint32_t number = 0; number < state->count; number++) {
        const struct ct_track_state *track = &state->tracks[number];
        struct ct_event event = ct_track_event(number, track->time, &track->info);

        if (track->live && !declare(copy, &event))
            return false;
        for (size_t depth = 0; depth < track->depth; depth++)
            if (!push(&copy->tracks[number], &track->open[depth]))
                return false;
    }
    return true;
}

void ct_stream_state_clear(struct ct_stream_state *state)
{
    for (size_t i = 0; i < state->count; i++)
        end_track(&state->tracks[i]);
}

void ct_stream_state_free(struct ct_stream_state *state)
{
    ct_stream_state_clear(state);
    for (size_t i = 0; i < state->count; i++)
        CT_SPAN_STACK_FREE(state->tracks[i]);
    ct_free(state->tracks);
    *state = (struct ct_stream_state){0};
}
