/* Ties tracks, whose numbers come and go, to the threads and lanes that figures refer to. */
#include "analysis/follower.h"
#include "analysis/lane_name.h"
#include "base/alloc.h"
#include "base/text.h"

#define PLACES_MAX 32768

static struct ct_analysed_thread *add_place(struct ct_analysis *analysis)
{
    if (!CT_RESERVE(analysis->places, analysis->place_capacity, analysis->place_count + 1))
        return NULL;

    struct ct_analysed_thread *place = ct_alloc(sizeof *place);

    if (place) {
        analysis->places[analysis->place_count++] = place;
        place->number = (uint32_t)analysis->place_count;
    }
    return place;
}

static struct ct_analysed_thread *other_threads(struct ct_analysis *analysis)
{
    struct ct_analysed_thread *place =
        analysis->place_count > PLACES_MAX ? analysis->places[PLACES_MAX] : add_place(analysis);

    if (place)
        ct_text_set(place->thread, sizeof place->thread, "(other threads)");
    return place;
}

static struct ct_analysed_thread *place_of(struct ct_analysis *analysis,
                                           const struct ct_track *info)
{
    uint64_t id = (uint64_t)(uint32_t)info->process.pid << 32 | (uint32_t)info->tid;
    struct ct_analysed_thread **entry =
        ct_hash_table_find(&analysis->places_by_id, id, info->process.key);

    if (!entry && analysis->place_count >= PLACES_MAX)
        return other_threads(analysis);

    struct ct_analysed_thread *place = entry ? *entry : add_place(analysis);

    if (!place ||
        (!entry && !(entry = ct_hash_table_add(&analysis->places_by_id, id, info->process.key))))
        return NULL;
    place->pid = info->process.pid;
    place->tid = info->tid;
    place->kind = info->kind;
    ct_text_set(place->thread, sizeof place->thread, info->name);
    ct_text_set(place->process, sizeof place->process, info->process.name);
    analysis->several_processes |= place->pid != analysis->places[0]->pid;
    return *entry = place;
}

void ct_track_declare(struct ct_analysis *analysis, const struct ct_event *event)
{
    const struct ct_track *info = event->value.payload;
    struct ct_analysed_thread *place = place_of(analysis, info);

    if (!ct_stored(analysis, place && CT_RESERVE(analysis->tracks, analysis->track_capacity,
                                                 event->track + 1)))
        return;

    struct ct_analysis_track *track = &analysis->tracks[event->track];
    enum ct_grouping grouping = analysis->options.grouping;

    if (track->place)
        return;
    track->place = place;
    track->epoch = ++analysis->epochs;
    track->off_cpu = info->kind == CT_SCHED_LANE;
    track->owner = NULL;
    track->scope = grouping == CT_BY_THREAD    ? place->number
                   : grouping == CT_BY_PROCESS ? (uint32_t)place->pid
                                               : 0;
}

void ct_track_retire(struct ct_analysis_track *track)
{
    if (track->place) {
        ct_free(track->place->gaps);
        track->place->gaps = NULL;
        track->place->gap_count = track->place->gap_capacity = 0;
    }
    track->place = NULL;
    track->depth = track->part_count = 0;
}

static struct ct_analysed_thread *owner_by_name(const struct ct_analysis *analysis,
                                                const struct ct_analysed_thread *lane)
{
    struct ct_analysed_thread *owner = NULL;

    for (size_t i = 0; i < analysis->track_capacity; i++) {
        struct ct_analysed_thread *place = analysis->tracks[i].place;

        if (!place || place->pid != lane->pid || place->kind != CT_THREAD_TRACK ||
            !ct_lane_is_named_after(lane->thread, place->thread))
            continue;
        if (owner)
            return NULL; /* better no reason than another thread's */
        owner = place;
    }
    return owner;
}

struct ct_analysed_thread *ct_lane_owner(struct ct_analysis *analysis,
                                         struct ct_analysis_track *lane,
                                         const struct ct_event *event)
{
    if (event->thread != event->track && event->thread < analysis->track_capacity &&
        analysis->tracks[event->thread].place)
        lane->owner = analysis->tracks[event->thread].place;
    else if (!lane->owner)
        lane->owner = owner_by_name(analysis, lane->place);
    return lane->owner ? lane->owner : lane->place;
}
