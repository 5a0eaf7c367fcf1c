#include "formats/ctrace/validator.h"

/* The most memory that a file can make a reader spend on open spans. */
#define HELD_MAX (64 * CT_MIB)

/* The heap rounds up, and has a header. */
#define TEXT_COST(length) ((length) ? 2 * (size_t)(length) + 32 : 0)

void ct_validator_start(struct ct_validator *keeper, uint64_t window_time)
{
    ct_stream_state_free(&keeper->scene);
    keeper->window_time = keeper->progress = window_time;
    keeper->marker_count = 0;
    keeper->held = keeper->count = keeper->next_to_cut = 0;
}

bool ct_validator_resume(struct ct_validator *keeper, const struct ct_validator *other)
{
    ct_validator_start(keeper, other->progress);
    keeper->held = other->held;
    return ct_stream_state_copy(&keeper->scene, &other->scene);
}

void ct_validator_free(struct ct_validator *keeper)
{
    ct_stream_state_free(&keeper->scene);
}

static bool is_same_track(const struct ct_track *a, const struct ct_track *b)
{
    return a->process.key == b->process.key && a->process.pid == b->process.pid &&
           a->kind == b->kind && a->tid == b->tid;
}

static struct ct_recent_marker *marker_before(struct ct_validator *keeper, uint64_t back)
{
    return &keeper->markers[(keeper->marker_count - back) % CT_RECENT_MARKERS];
}

/* No earlier than a marker with its id, nor than any marker that is too old to be known. */
static void fit_marker(struct ct_validator *keeper, struct ct_event *event)
{
    uint64_t latest = keeper->marker_count ? marker_before(keeper, 1)->latest : 0;

    for (uint64_t back = 1; back <= keeper->marker_count; back++) {
        const struct ct_recent_marker *earlier = marker_before(keeper, back);

        if (back == CT_RECENT_MARKERS)
            event->time = CT_MAX(event->time, earlier->latest);
        else if (earlier->id == event->value.id)
            event->time = CT_MAX(event->time, earlier->time);
        if (event->time >= earlier->latest)
            break;
    }
    *marker_before(keeper, 0) =
        (struct ct_recent_marker){event->value.id, event->time, CT_MAX(latest, event->time)};
    keeper->marker_count++;
}

static bool fit_span(struct ct_validator *keeper, struct ct_track_state *track,
                     struct ct_event *event)
{
    size_t capacity = track->capacity;

    if (event->kind == CT_END) {
        if (track->depth == 0)
            return false;
        event->site = track->open[track->depth - 1].site;
        keeper->held -= TEXT_COST(track->open[track->depth - 1].length);
        return ct_stream_state_apply(&keeper->scene, event);
    }
    if (keeper->held > HELD_MAX || !ct_stream_state_apply(&keeper->scene, event))
        return false;
    keeper->held += (track->capacity - capacity) * sizeof *event + TEXT_COST(event->length);
    return true;
}

/* Corrects the event and applies it to the scene. */
static bool fit(struct ct_validator *keeper, struct ct_track_state *track, struct ct_event *event)
{
    event->time = CT_MIN(event->time, CT_TIME_MAX);
    if (event->kind == CT_PROGRESS) {
        event->track = event->thread = 0;
        event->time = keeper->progress = CT_MAX(keeper->progress, event->time);
        return true;
    }
    event->time = CT_MAX(event->time, track ? track->time : keeper->window_time);
    if (event->thread != event->track && !ct_track_state(&keeper->scene, event->thread))
        event->thread = event->track;
    if (!track)
        return event->kind == CT_TRACK && ct_stream_state_apply(&keeper->scene, event);
    if (event->kind == CT_BEGIN || event->kind == CT_END)
        return fit_span(keeper, track, event);
    if (ct_event_is(event, CT_FLOW_MARKER))
        fit_marker(keeper, event);
    if (event->kind == CT_TRACK_END && track->depth)
        return false;
    return ct_stream_state_apply(&keeper->scene, event);
}

static bool append(struct ct_validator *keeper, const struct ct_event *event)
{
    *ct_validator_next(keeper) = *event;
    return ct_validator_accept(keeper);
}

/* The number has a new owner, and the end of the old one was lost. */
static bool replace_track(struct ct_validator *keeper)
{
    struct ct_event declaration = *ct_validator_next(keeper);
    struct ct_event end = ct_event_at(CT_TRACK_END, declaration.track, 0);

    return append(keeper, &end) && append(keeper, &declaration);
}

bool ct_validator_accept(struct ct_validator *keeper)
{
    struct ct_event *event = ct_validator_next(keeper);
    struct ct_track_state *track = ct_track_state(&keeper->scene, event->track);

    if (event->kind == CT_TRACK && track && !is_same_track(&track->info, event->value.payload))
        return replace_track(keeper);
    if (!fit(keeper, track, event))
        return false;
    keeper->count++;
    return true;
}

static bool cut_innermost(struct ct_validator *keeper, uint32_t number, uint64_t time)
{
    struct ct_event end = ct_event_at(CT_END, number, time);

    end.flags = CT_CUT;
    return append(keeper, &end);
}

int ct_validator_restore(struct ct_validator *keeper, const struct ct_dictionary *definitions,
                         const struct ct_saved_track *state)
{
    const struct ct_track_state *track = ct_track_state(&keeper->scene, state->number);
    const struct ct_track *info = &definitions->tracks.items[state->info];
    bool same = track && is_same_track(&track->info, info);
    struct ct_event event = {.kind = CT_BEGIN};

    if (track && track->depth > (same ? state->depth : 0))
        return cut_innermost(keeper, state->number, 0) ? 1 : -1;
    if (!same || strcmp(track->info.name, info->name) != 0) {
        event = ct_event_with(CT_TRACK, state->number, state->time, info, sizeof *info);
        return append(keeper, &event) ? 1 : -1;
    }
    if (track->depth == state->depth)
        return 0;
    if (track->depth < state->span_count)
        event = definitions->spans.items[state->first_span + track->depth];
    event.time = state->time;
    event.track = event.thread = state->number;
    event.flags |= CT_CUT;
    return append(keeper, &event) ? 1 : -1;
}

void ct_validator_cut(struct ct_validator *keeper, uint64_t time)
{
    for (; keeper->next_to_cut < keeper->scene.count; keeper->next_to_cut++) {
        while (keeper->scene.tracks[keeper->next_to_cut].depth) {
            if (!ct_validator_room(keeper))
                return;
            cut_innermost(keeper, keeper->next_to_cut, time);
        }
    }
    keeper->next_to_cut = 0;
}

uint64_t ct_validator_latest(const struct ct_validator *keeper)
{
    uint64_t latest = keeper->progress;

    for (size_t i = 0; i < keeper->scene.count; i++)
        latest = CT_MAX(latest, keeper->scene.tracks[i].time);
    return latest;
}
