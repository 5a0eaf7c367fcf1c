#include "chunk/validator.h"

/* The most memory that a file can make a reader spend on open spans. */
#define OPEN_SPAN_BYTES_MAX (64 * CT_MIB)

/* The most that ct_copy() takes for a text: it adds a header and rounds up to a power of two. */
#define TEXT_COST(length) ((length) ? 2 * (size_t)(length) + 32 : 0)

void ct_validator_start(struct ct_validator *validator, uint64_t window_time)
{
    ct_stream_state_free(&validator->state);
    validator->window_time = validator->progress = window_time;
    validator->marker_count = 0;
    validator->open_span_bytes = validator->count = validator->next_to_cut = 0;
}

bool ct_validator_resume(struct ct_validator *validator, uint64_t time,
                         const struct ct_stream_state *state)
{
    ct_validator_start(validator, time);
    for (size_t number = 0; number < state->count; number++)
        for (size_t depth = 0; depth < state->tracks[number].depth; depth++)
            validator->open_span_bytes += TEXT_COST(state->tracks[number].open[depth].length);
    return ct_stream_state_copy(&validator->state, state);
}

static bool is_same_track(const struct ct_track *a, const struct ct_track *b)
{
    return a->process.key == b->process.key && a->process.pid == b->process.pid &&
           a->kind == b->kind && a->tid == b->tid;
}

static struct ct_marker_time *marker_before(struct ct_validator *validator, uint64_t back)
{
    return &validator->markers[(validator->marker_count - back) % CT_RECENT_MARKERS];
}

/*
 * Moves a marker so that it is no earlier than those with its id. It searches back only while it
 * meets later markers. Those that have left the ring might have any id, so it is moved past them.
 */
static void clamp_marker_time(struct ct_validator *validator, struct ct_event *event)
{
    uint64_t latest = validator->marker_count ? marker_before(validator, 1)->latest : 0;

    for (uint64_t back = 1; back <= validator->marker_count; back++) {
        const struct ct_marker_time *earlier = marker_before(validator, back);

        if (back == CT_RECENT_MARKERS)
            event->time = CT_MAX(event->time, earlier->latest);
        else if (earlier->id == event->value.id)
            event->time = CT_MAX(event->time, earlier->time);
        if (event->time >= earlier->latest)
            break;
    }
    *marker_before(validator, 0) =
        (struct ct_marker_time){event->value.id, event->time, CT_MAX(latest, event->time)};
    validator->marker_count++;
}

static bool apply_span_event(struct ct_validator *validator, struct ct_track_state *track,
                             struct ct_event *event)
{
    size_t capacity = track->capacity;

    if (event->kind == CT_END) {
        const struct ct_event *begin = CT_SPAN_TOP(*track);

        if (!begin)
            return false;
        event->site = begin->site;
        validator->open_span_bytes -= TEXT_COST(begin->length);
        return ct_stream_state_apply(&validator->state, event);
    }
    if (validator->open_span_bytes > OPEN_SPAN_BYTES_MAX ||
        !ct_stream_state_apply(&validator->state, event))
        return false;
    validator->open_span_bytes +=
        (track->capacity - capacity) * sizeof *event + TEXT_COST(event->length);
    return true;
}

/* Corrects the event, and applies it to the state. False if it is refused. */
static bool correct_and_apply(struct ct_validator *validator, struct ct_track_state *track,
                              struct ct_event *event)
{
    event->time = CT_MIN(event->time, CT_TIME_MAX);
    if (event->kind == CT_PROGRESS) {
        event->track = event->thread = 0;
        event->time = validator->progress = CT_MAX(validator->progress, event->time);
        return true;
    }
    /* A span with the program's own times may have begun before the window. */
    if (event->kind == CT_BEGIN && track && track->info.kind == CT_RANGE_LANE &&
        event->time < track->time)
        event->flags |= CT_CUT;
    event->time = CT_MAX(event->time, track ? track->time : validator->window_time);
    if (event->thread != event->track && !ct_track_state(&validator->state, event->thread))
        event->thread = event->track;
    if (!track)
        return event->kind == CT_TRACK && ct_stream_state_apply(&validator->state, event);
    if (event->kind == CT_BEGIN || event->kind == CT_END)
        return apply_span_event(validator, track, event);
    if (ct_event_is(event, CT_FLOW_MARKER))
        clamp_marker_time(validator, event);
    if (event->kind == CT_TRACK_END && track->depth)
        return false;
    return ct_stream_state_apply(&validator->state, event);
}

static bool append(struct ct_validator *validator, const struct ct_event *event)
{
    *ct_validator_next(validator) = *event;
    return ct_validator_accept(validator);
}

/* Another track has taken this number, and the old one's CT_TRACK_END was lost: insert it. */
static bool replace_track(struct ct_validator *validator)
{
    struct ct_event declaration = *ct_validator_next(validator);
    struct ct_event end = ct_event_at(CT_TRACK_END, declaration.track, 0);

    return append(validator, &end) && append(validator, &declaration);
}

bool ct_validator_accept(struct ct_validator *validator)
{
    struct ct_event *event = ct_validator_next(validator);
    struct ct_track_state *track = ct_track_state(&validator->state, event->track);

    if (event->kind == CT_TRACK && track && !is_same_track(&track->info, event->value.payload))
        return replace_track(validator);
    if (!correct_and_apply(validator, track, event))
        return false;
    validator->count++;
    return true;
}

static bool cut_innermost(struct ct_validator *validator, uint32_t number, uint64_t time)
{
    struct ct_event end = ct_cut_end(number, time);

    return append(validator, &end);
}

int ct_validator_restore(struct ct_validator *validator, const struct ct_dictionary *dictionary,
                         const struct ct_saved_track *saved)
{
    const struct ct_track_state *track = ct_track_state(&validator->state, saved->number);
    const struct ct_track *info = &dictionary->tracks.items[saved->info];
    bool same = track && is_same_track(&track->info, info);
    struct ct_event event = {.kind = CT_BEGIN};

    if (track && track->depth > (same ? saved->depth : 0))
        return cut_innermost(validator, saved->number, 0) ? 1 : -1;
    if (!same || strcmp(track->info.name, info->name) != 0) {
        event = ct_track_event(saved->number, saved->time, info);
        return append(validator, &event) ? 1 : -1;
    }
    if (track->depth == saved->depth)
        return 0;
    if (track->depth < saved->span_count)
        event = dictionary->spans.items[saved->first_span + track->depth];
    event.time = saved->time;
    event.track = event.thread = saved->number;
    event.flags |= CT_CUT;
    return append(validator, &event) ? 1 : -1;
}

void ct_validator_cut(struct ct_validator *validator, uint64_t time)
{
    for (; validator->next_to_cut < validator->state.count; validator->next_to_cut++) {
        while (validator->state.tracks[validator->next_to_cut].depth) {
            if (!ct_validator_room(validator))
                return;
            cut_innermost(validator, validator->next_to_cut, time);
        }
    }
    validator->next_to_cut = 0;
}

uint64_t ct_validator_latest(const struct ct_validator *validator)
{
    uint64_t latest = validator->progress;

    for (size_t i = 0; i < validator->state.count; i++)
        latest = CT_MAX(latest, validator->state.tracks[i].time);
    return latest;
}
