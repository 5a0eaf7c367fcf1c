/* Events of different tracks are not in time order, so each track crosses the edges by itself. */
#include "input/clip.h"

#include <inttypes.h>

#include "base/time.h"
#include "cli/status.h"
#include "cli/xalloc.h"
#include "input/event_buffer.h"
#include "stream/kinds.h"
#include "stream/stream_state.h"

struct clip_track {
    bool declared;    /* in the output */
    bool resumed;     /* the spans that were open at `from` have been begun in the output */
    bool past_to;     /* it has had an event after the interval, so the rest is dropped */
    bool ended_after; /* its TRACK_END came after the interval, and was not passed on */
};

struct clip {
    struct ct_input input;
    struct ct_input *whole;
    uint64_t from, to;
    struct ct_stream_state state; /* of `whole`, up to `to` */
    struct clip_track *tracks;
    size_t track_count;
    bool all_resumed, ended, has_events;
    struct ct_event_buffer buffer;
    struct ct_batch batch;
};

static uint64_t clamp(const struct clip *clip, uint64_t time)
{
    return CT_MIN(CT_MAX(time, clip->from), clip->to);
}

/* A track is declared only when it has something in the interval. */
static void declare(struct clip *clip, uint32_t number)
{
    const struct ct_track_state *track = ct_track_state(&clip->state, number);

    if (!track || clip->tracks[number].declared)
        return;

    struct ct_event event = ct_track_event(number, clamp(clip, track->time), &track->info);

    clip->tracks[number].declared = true;
    clip->has_events = true;
    ct_batch_add(&clip->batch, &event);
}

static void resume_spans(struct clip *clip, uint32_t number)
{
    if (clip->tracks[number].resumed)
        return;
    clip->tracks[number].resumed = true;
    declare(clip, number);
    ct_stream_state_resume_spans(&clip->state, number, clip->from, &clip->batch);
}

static void cut_open_spans(struct clip *clip, uint32_t number)
{
    if (clip->state.tracks[number].depth)
        resume_spans(clip, number);
    ct_stream_state_cut_spans(&clip->state, number, clip->to, &clip->batch);
}

static void put_clamped(struct clip *clip, const struct ct_event *event)
{
    struct ct_event copy = *event;

    copy.time = clamp(clip, event->time);
    if (event->time < clip->from && (event->kind == CT_BEGIN || event->kind == CT_END))
        copy.flags |= CT_CUT;
    ct_batch_add(&clip->batch, &copy);
}

static void end_track(struct clip *clip, uint32_t number, uint64_t time)
{
    struct ct_event end = ct_event_at(CT_TRACK_END, number, time);

    cut_open_spans(clip, number);
    if (clip->tracks[number].declared)
        put_clamped(clip, &end);
    clip->tracks[number] = (struct clip_track){0};
    ct_stream_state_apply(&clip->state, &end);
}

/*
 * A TRACK or a TRACK_END. A track that ends after `to` stays live in the output, unless a new track
 * inside the interval takes its number.
 */
static void clip_track_event(struct clip *clip, const struct ct_event *event)
{
    CT_XRESERVE(clip->tracks, clip->track_count, event->track + 1);

    struct clip_track *track = &clip->tracks[event->track];

    if (event->time >= clip->to && ct_track_state(&clip->state, event->track)) {
        track->ended_after |= event->kind == CT_TRACK_END;
        track->past_to |= track->ended_after;
        return;
    }
    if (event->kind == CT_TRACK_END || track->ended_after)
        end_track(clip, event->track, track->ended_after ? clip->to : event->time);
    else if (track->declared)
        put_clamped(clip, event);
    if (event->kind == CT_TRACK)
        CT_REQUIRE_MEMORY(ct_stream_state_apply(&clip->state, event));
}

/* A PROGRESS promises that no earlier event follows, so the cut begins must be written first. */
static void clip_progress(struct clip *clip, const struct ct_event *event)
{
    if (event->time <= clip->from)
        return;
    for (uint32_t number = 0; !clip->all_resumed && number < clip->state.count; number++)
        if (clip->state.tracks[number].depth)
            resume_spans(clip, number);
    clip->all_resumed = true;
    if (event->time <= clip->to)
        put_clamped(clip, event);
    else
        clip->ended = true;
}

/* For an event before `from`. A gap or a lost end that reaches that time moves there. */
static void keep_earlier_gap(struct clip *clip, const struct ct_event *event)
{
    struct ct_gap gap = {.cause = CT_GAP_NO_END};
    struct ct_event moved = ct_event_with(CT_GAP, event->track, clip->from, &gap, sizeof gap);

    if (event->kind == CT_GAP && ct_gap_end(event) >= clip->from) {
        gap = *(const struct ct_gap *)event->value.payload;
        gap.flags &= ~(uint64_t)CT_GAP_HAS_COUNT;
        gap.duration = gap.flags & CT_GAP_HAS_END ? ct_gap_end(event) - clip->from : 0;
        gap.events = 0;
    } else if (!ct_event_marks_no_end(event)) {
        return;
    }
    declare(clip, event->track);
    ct_batch_add(&clip->batch, &moved);
}

static void clip_event(struct clip *clip, const struct ct_event *event)
{

    struct clip_track *track = &clip->tracks[event->track];
    /* Exactly at an edge, an end or an untimed event belongs to the earlier side. */
    bool goes_with_earlier = event->kind == CT_END || !ct_event_is(event, CT_TIMED);

    if (track->past_to || event->time > clip->to ||
        (event->time == clip->to && !goes_with_earlier)) {
        track->past_to = true;
        return;
    }
    if (event->time > clip->from || (event->time == clip->from && !goes_with_earlier) ||
        (track->resumed && (goes_with_earlier || event->kind == CT_BEGIN))) {
        resume_spans(clip, event->track);
        declare(clip, event->thread);
        put_clamped(clip, event);
    } else {
        keep_earlier_gap(clip, event);
    }
    CT_REQUIRE_MEMORY(ct_stream_state_apply(&clip->state, event));
}

static void finish(struct clip *clip)
{
    for (uint32_t number = 0; number < clip->state.count; number++)
        cut_open_spans(clip, number);
    clip->input.end = clip->ended ? clip->to : clamp(clip, clip->whole->end);
    clip->ended = true;
    if (!clip->has_events)
        ct_cli_warn(
            "%s has nothing between --from and --to; it starts at @%" PRIu64 ".%09" PRIu64 "s",
            clip->input.name, clip->input.origin / CT_SECOND, clip->input.origin % CT_SECOND);
}

static int clip_read(struct ct_input *input, const struct ct_event **events, struct ct_error *error)
{
    struct clip *clip = CT_CONTAINER(input, struct clip, input);
    int count = 0;

    while (count == 0 && !clip->ended) {
        if ((count = ct_input_read(clip->whole, events, error)) < 0)
            return count;
        for (const struct ct_event *event = *events; event < *events + count; event++) {
            if (event->kind == CT_TRACK || event->kind == CT_TRACK_END)
                clip_track_event(clip, event);
            else if (event->kind == CT_PROGRESS)
                clip_progress(clip, event);
            else
                clip_event(clip, event);
        }
        if (count == 0 || clip->ended)
            finish(clip);
        count = ct_event_buffer_take_batch(&clip->buffer, &clip->batch, events, error);
    }
    return count;
}

static int clip_rewind(struct ct_input *input, struct ct_error *error)
{
    struct clip *clip = CT_CONTAINER(input, struct clip, input);

    ct_stream_state_clear(&clip->state);
    for (size_t i = 0; i < clip->track_count; i++)
        clip->tracks[i] = (struct clip_track){0};
    clip->all_resumed = clip->ended = false;
    return ct_input_rewind(clip->whole, error);
}

static void clip_close(struct ct_input *input)
{
    struct clip *clip = CT_CONTAINER(input, struct clip, input);

    ct_input_close(clip->whole);
    ct_stream_state_free(&clip->state);
    ct_event_buffer_free(&clip->buffer);
    ct_free(clip->tracks);
    ct_free(clip);
}

static uint64_t resolve(const struct ct_trace_time *time, uint64_t origin, uint64_t otherwise)
{
    if (!time->given)
        return otherwise;
    return time->absolute ? time->ns : origin + CT_MIN(time->ns, CT_NEVER - origin);
}

int ct_input_clip(struct ct_input **input, const struct ct_interval *interval,
                  struct ct_error *error)
{
    static const struct ct_input_calls calls = {clip_read, clip_rewind, clip_close};

    if (!interval || (!interval->from.given && !interval->to.given))
        return 0;

    uint64_t from = resolve(&interval->from, (*input)->origin, 0);
    uint64_t to = resolve(&interval->to, (*input)->origin, CT_NEVER);

    if (to <= from)
        return CT_FAIL_USAGE(error, "--to must be later than --from");

    struct clip *clip = ct_xalloc(sizeof *clip);
    clip->whole = *input;
    clip->from = from;
    clip->to = to;
    clip->input = **input;
    clip->input.calls = &calls;
    clip->input.first_piece = clip->input.last_piece = 0; /* a part must not pass for the piece */
    clip->input.end = clip->input.window.time = clamp(clip, (*input)->window.time);
    ct_batch_init(&clip->batch, ct_event_buffer_sink(&clip->buffer));
    *input = &clip->input;
    return 0;
}
