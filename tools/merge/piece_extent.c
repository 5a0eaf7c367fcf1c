#include "merge/piece_extent.h"

#include "base/alloc.h"
#include "base/time.h"
#include "stream/kinds.h"

/* How far a piece may end after the next starts: some threads are ahead when a file is rotated. */
#define OVERLAP_MAX CT_SECOND

struct activity {
    uint64_t first, last; /* `first` is CT_NEVER until there is an event */
};

struct track_activity {
    uint64_t process, tid;
    struct activity activity;
    bool live;
};

struct measurement {
    struct ct_piece_extent *extent;
    struct track_activity *tracks;
    size_t count;
};

/* Ends a track, and adds its activity to its thread's. False if memory is short. */
static bool record_activity(struct ct_piece_extent *extent, struct track_activity *track)
{
    uint64_t id = track->process ^ track->tid;
    bool active = track->live && track->activity.first != CT_NEVER;
    struct activity *known = ct_hash_table_find(&extent->threads, id, track->tid);

    track->live = false;
    if (active && known)
        known->last = track->activity.last;
    else if (active && (known = ct_hash_table_add(&extent->threads, id, track->tid)))
        *known = track->activity;
    return known || !active;
}

/* Cut begins and ends are made by the rotation, so they do not count as activity. */
static bool measure(struct measurement *self, const struct ct_event *event)
{
    if (event->kind == CT_PROGRESS)
        return true;
    if (!CT_RESERVE(self->tracks, self->count, (size_t)event->track + 1) || !self->tracks)
        return false;

    struct track_activity *track = &self->tracks[event->track];
    const struct ct_track *info = event->value.payload;

    if (event->kind == CT_TRACK_END)
        return record_activity(self->extent, track);
    if (event->kind == CT_TRACK && !track->live) {
        *track =
            (struct track_activity){info->process.key, (uint64_t)info->tid, {CT_NEVER, 0}, true};
    } else if (event->kind != CT_TRACK && ct_event_is(event, CT_TIMED) &&
               !(event->flags & CT_CUT)) {
        track->activity.first = CT_MIN(track->activity.first, event->time);
        track->activity.last = event->time;
    }
    return true;
}

int ct_piece_extent_measure(struct ct_piece_extent *extent, struct ct_input *piece,
                            struct ct_error *error)
{
    struct measurement self = {extent, NULL, 0};
    const struct ct_event *events;
    bool enough_memory = true;
    int count = 0;

    extent->threads = CT_HASH_TABLE_OF(struct activity);
    while (enough_memory && (count = ct_input_read(piece, &events, error)) > 0)
        for (int i = 0; i < count && enough_memory; i++)
            enough_memory = measure(&self, &events[i]);
    for (size_t i = 0; i < self.count; i++)
        enough_memory &= record_activity(extent, &self.tracks[i]);
    ct_free(self.tracks);
    extent->start = piece->window.time;
    extent->end = piece->end;
    if (count < 0)
        return count;
    return enough_memory ? ct_input_rewind(piece, error) : CT_FAIL_MEMORY(error);
}

bool ct_piece_extent_follows(const struct ct_piece_extent *later,
                             const struct ct_piece_extent *earlier)
{
    if (later->start + OVERLAP_MAX < earlier->end)
        return false;
    for (const struct activity *each = ct_hash_table_oldest(&later->threads); each;
         each = ct_hash_table_newer(&later->threads, each)) {
        const struct activity *before = ct_hash_table_find(
            &earlier->threads, ct_hash_table_id(each), ct_hash_table_scope(each));

        if (before && (each->first < before->last ||
                       (each->first == before->first && each->last == before->last)))
            return false;
    }
    return true;
}
