#include "async_sink/drop_filter.h"

#include <string.h>

#include "base/compiler.h"

static bool has_loss(const struct ct_drop_filter_track *track)
{
    return !ct_loss_is_empty(track->lost);
}

static void add_loss(struct ct_drop_filter_track *track, uint64_t time, struct ct_loss loss)
{
    if (!has_loss(track))
        track->lost_at = time;
    ct_loss_add(&track->lost, loss);
}

/* A dropped CT_DROPPED hands on its counts, but they are not this output's loss. */
static void count_dropped(struct ct_drop_filter *filter, struct ct_drop_filter_track *track,
                          const struct ct_event *event)
{
    struct ct_loss loss = {.spans = event->kind == CT_BEGIN, .events = event->kind != CT_BEGIN};

    if (event->kind == CT_DROPPED)
        memcpy(&loss, event->value.payload, sizeof loss);
    else
        ct_loss_add(&filter->total, loss);
    add_loss(track, event->time, loss);
}

static void pass_loss(struct ct_drop_filter *filter, struct ct_drop_filter_track *track)
{
    struct ct_event event =
        ct_event_with(CT_DROPPED, track->number, track->lost_at, &track->lost, sizeof track->lost);

    if (has_loss(track))
        filter->pass(&event, filter->context);
    track->lost = (struct ct_loss){0};
}

/*
 * Passes on the track's pending declaration and losses. A first declaration must precede the
 * losses. A later one, which only renames the track, follows them, since they may be older.
 */
static void pass_pending(struct ct_drop_filter *filter, struct ct_drop_filter_track *track)
{
    struct ct_event event = ct_track_event(track->number, track->declared_at, &track->info);

    if (track->declared) {
        event.time = has_loss(track) ? CT_MAX(event.time, track->lost_at) : event.time;
        pass_loss(filter, track);
    }
    if (track->info_pending)
        filter->pass(&event, filter->context);
    track->declared |= track->info_pending;
    track->info_pending = false;
    pass_loss(filter, track);
}

static void declare(struct ct_drop_filter *filter, struct ct_drop_filter_track *track,
                    const struct ct_event *event)
{
    if (!track->info_pending || track->declared)
        track->declared_at = event->time;
    memcpy(&track->info, event->value.payload, sizeof track->info);
    track->info_pending = true;
    if (!filter->full)
        pass_pending(filter, track);
}

static void end_track(struct ct_drop_filter *filter, struct ct_drop_filter_track *track,
                      const struct ct_event *event)
{
    if (track->declared) {
        pass_pending(filter, track);
        filter->pass(event, filter->context);
    } else if (has_loss(track)) {
        add_loss(&filter->exited, track->lost_at, track->lost);
        filter->exited.info = track->info;
        filter->exited.declared_at = filter->exited.lost_at = track->lost_at;
        filter->exited.info_pending = true;
        filter->exited.number = track->number;
    }
    track->declared = track->info_pending = false;
    track->lost = (struct ct_loss){0};
}

/*
 * Keeps the track's stack up to date. Returns whether the event is the begin, the end or an
 * argument of a dropped span; or -1 if memory is short.
 */
static int belongs_to_dropped_span(struct ct_drop_filter *filter,
                                   struct ct_drop_filter_track *track, unsigned kind)
{
    if (kind == CT_BEGIN && (filter->full || track->depth)) {
        bool *dropped = CT_SPAN_PUSH(*track);

        if (!dropped)
            return -1;
        filter->tracks_in_dropped_span += track->depth == 1;
        return *dropped = filter->full;
    }
    if (kind == CT_END && track->depth) {
        filter->tracks_in_dropped_span -= track->depth == 1;
        return *CT_SPAN_POP(*track);
    }
    return kind == CT_ARG && track->depth && *CT_SPAN_TOP(*track);
}

bool ct_drop_filter_follow(struct ct_drop_filter *filter, const struct ct_stream_state *state)
{
    if (!CT_RESERVE(filter->tracks, filter->count, state->count))
        return false;
    for (uint32_t number = 0; number < filter->count; number++)
        filter->tracks[number].declared = ct_track_state(state, number) != NULL;
    return true;
}

bool ct_drop_filter_put(struct ct_drop_filter *filter, const struct ct_event *event)
{
    if (event->kind == CT_PROGRESS) {
        if (!filter->full)
            filter->pass(event, filter->context);
        return true;
    }
    if (!CT_RESERVE(filter->tracks, filter->count, event->track + 1))
        return false;

    struct ct_drop_filter_track *track = &filter->tracks[event->track];
    int in_dropped_span = belongs_to_dropped_span(filter, track, event->kind);

    if (in_dropped_span < 0)
        return false;
    track->number = event->track;
    if (event->kind == CT_TRACK) {
        declare(filter, track, event);
    } else if (event->kind == CT_TRACK_END) {
        end_track(filter, track, event);
    } else if (event->kind != CT_END && (in_dropped_span || filter->full)) {
        count_dropped(filter, track, event);
        if (!filter->full)
            pass_loss(filter, track);
    } else if (!in_dropped_span) {
        struct ct_event kept = *event;

        /* A span on a lane can be ended by a thread that the output has not been told of. */
        if (filter->full) {
            pass_pending(filter, track);
            kept.thread = kept.track;
        }
        filter->pass(&kept, filter->context);
    }
    return true;
}

void ct_drop_filter_resume(struct ct_drop_filter *filter)
{
    if (filter->exited.info_pending) {
        struct ct_event end =
            ct_event_at(CT_TRACK_END, filter->exited.number, filter->exited.lost_at);

        pass_pending(filter, &filter->exited);
        filter->pass(&end, filter->context);
        filter->exited.declared = false;
    }
    for (uint32_t number = 0; number < filter->count; number++)
        pass_pending(filter, &filter->tracks[number]);
    filter->full = false;
}

void ct_drop_filter_reset(struct ct_drop_filter *filter)
{
    for (size_t i = 0; i < filter->count; i++)
        CT_SPAN_STACK_FREE(filter->tracks[i]);
    ct_free(filter->tracks);
    *filter = (struct ct_drop_filter){.pass = filter->pass, .context = filter->context};
}
