#include "async_sink/drop_filter.h"

#include <string.h>

#include "base/alloc.h"
#include "base/compiler.h"

static bool has_loss(const struct ct_drop_filter_track *track)
{
    return track->lost.spans || track->lost.events;
}

static void add_loss(struct ct_drop_filter_track *track, uint64_t time, struct ct_loss loss)
{
    if (!has_loss(track))
        track->lost_at = time;
    track->lost.spans += loss.spans;
    track->lost.events += loss.events;
}

static void lose(struct ct_drop_filter *shed, struct ct_drop_filter_track *track,
                 const struct ct_event *event)
{
    struct ct_loss loss = {.spans = event->kind == CT_BEGIN, .events = event->kind != CT_BEGIN};

    if (event->kind == CT_DROPPED) {
        memcpy(&loss, event->value.payload, sizeof loss);
    } else {
        shed->total.spans += loss.spans;
        shed->total.events += loss.events;
    }
    add_loss(track, event->time, loss);
}

static void pass_loss(struct ct_drop_filter *shed, struct ct_drop_filter_track *track,
                      uint32_t number)
{
    struct ct_event event =
        ct_event_with(CT_DROPPED, number, track->lost_at, &track->lost, sizeof track->lost);

    if (has_loss(track))
        shed->pass(&event, shed->context);
    track->lost = (struct ct_loss){0};
}

/* A new name for a track that is known already follows its losses, which may be older. */
static void catch_up(struct ct_drop_filter *shed, struct ct_drop_filter_track *track,
                     uint32_t number)
{
    struct ct_event event =
        ct_event_with(CT_TRACK, number, track->declared_at, &track->info, sizeof track->info);

    if (track->declared) {
        event.time = has_loss(track) ? CT_MAX(event.time, track->lost_at) : event.time;
        pass_loss(shed, track, number);
    }
    if (track->held)
        shed->pass(&event, shed->context);
    track->declared |= track->held;
    track->held = false;
    pass_loss(shed, track, number);
}

static void declare(struct ct_drop_filter *shed, struct ct_drop_filter_track *track,
                    const struct ct_event *event)
{
    if (!track->held || track->declared)
        track->declared_at = event->time;
    memcpy(&track->info, event->value.payload, sizeof track->info);
    track->held = true;
    if (!shed->full)
        catch_up(shed, track, event->track);
}

static void end_track(struct ct_drop_filter *shed, struct ct_drop_filter_track *track,
                      const struct ct_event *event)
{
    if (track->declared) {
        catch_up(shed, track, event->track);
        shed->pass(event, shed->context);
    } else if (has_loss(track)) {
        add_loss(&shed->ghost, track->lost_at, track->lost);
        shed->ghost.info = track->info;
        shed->ghost.declared_at = shed->ghost.lost_at = track->lost_at;
        shed->ghost.held = true;
        shed->ghost_number = event->track;
    }
    track->declared = track->held = false;
    track->lost = (struct ct_loss){0};
}

/* Whether the event belongs to a span that is left out; -1 if memory is short. */
static int follow_nesting(struct ct_drop_filter *shed, struct ct_drop_filter_track *track,
                          unsigned kind)
{
    if (kind == CT_BEGIN && (shed->full || track->depth)) {
        if (!CT_RESERVE(track->hidden, track->capacity, track->depth + 1))
            return -1;
        shed->hiding += track->depth == 0;
        return track->hidden[track->depth++] = shed->full;
    }
    if (kind == CT_END && track->depth) {
        shed->hiding -= track->depth == 1;
        return track->hidden[--track->depth];
    }
    return kind == CT_ARG && track->depth && track->hidden[track->depth - 1];
}

bool ct_drop_filter_put(struct ct_drop_filter *shed, const struct ct_event *event)
{
    if (event->kind == CT_PROGRESS) {
        if (!shed->full)
            shed->pass(event, shed->context);
        return true;
    }
    if (!CT_RESERVE(shed->tracks, shed->count, event->track + 1))
        return false;

    struct ct_drop_filter_track *track = &shed->tracks[event->track];
    int hidden = follow_nesting(shed, track, event->kind);

    if (hidden < 0)
        return false;
    if (event->kind == CT_TRACK) {
        declare(shed, track, event);
    } else if (event->kind == CT_TRACK_END) {
        end_track(shed, track, event);
    } else if (event->kind != CT_END && (hidden || shed->full)) {
        lose(shed, track, event);
        if (!shed->full)
            pass_loss(shed, track, event->track);
    } else if (!hidden) {
        struct ct_event kept = *event;

        /* The thread that ended a span on a lane may be one that the output has not heard of. */
        if (shed->full) {
            catch_up(shed, track, event->track);
            kept.thread = kept.track;
        }
        shed->pass(&kept, shed->context);
    }
    return true;
}

void ct_drop_filter_resume(struct ct_drop_filter *shed)
{
    if (shed->ghost.held) {
        struct ct_event end = ct_event_at(CT_TRACK_END, shed->ghost_number, shed->ghost.lost_at);

        catch_up(shed, &shed->ghost, shed->ghost_number);
        shed->pass(&end, shed->context);
        shed->ghost.declared = false;
    }
    for (uint32_t number = 0; number < shed->count; number++)
        catch_up(shed, &shed->tracks[number], number);
    shed->full = false;
}

void ct_drop_filter_clear(struct ct_drop_filter *shed)
{
    for (size_t i = 0; i < shed->count; i++) {
        struct ct_drop_filter_track *track = &shed->tracks[i];

        *track =
            (struct ct_drop_filter_track){.hidden = track->hidden, .capacity = track->capacity};
    }
    shed->ghost = (struct ct_drop_filter_track){0};
    shed->total = (struct ct_loss){0};
    shed->full = false;
    shed->hiding = 0;
}

void ct_drop_filter_free(struct ct_drop_filter *shed)
{
    for (size_t i = 0; i < shed->count; i++)
        ct_free(shed->tracks[i].hidden);
    ct_free(shed->tracks);
}
