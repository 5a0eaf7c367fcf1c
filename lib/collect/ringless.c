#include "collect/ringless.h"

#include "collect/loss.h"
#include "collect/thread_tracks.h"
#include "record/producer.h"
#include "record/registry.h"

/* A thread that has found the pool empty for this long is not short-lived, and gets a new ring. */
#define GROW_POOL_AFTER (20 * CT_MS)

void ct_ringless_open(struct ct_drain *drain)
{
    for (size_t i = 0; i < CT_RINGLESS_MAX; i++)
        drain->ringless[i] = (struct ct_ringless_reader){
            .reported = ct_loss_of(ct_loss_counter_read(&ct_producers.ringless[i].lost)),
            .track = CT_NO_TRACK,
        };
}

static size_t entries_in_use(void)
{
    uint32_t count = __atomic_load_n(&ct_producers.ringless_count, __ATOMIC_RELAXED);

    return CT_MIN(count, CT_RINGLESS_MAX);
}

uint32_t ct_ringless_take_track(struct ct_drain *drain, int32_t tid)
{
    for (size_t i = 0; i < entries_in_use(); i++) {
        struct ct_ringless_reader *entry = &drain->ringless[i];
        uint32_t track = entry->track;

        if (track != CT_NO_TRACK && entry->tid == tid) {
            entry->track = CT_NO_TRACK;
            return track;
        }
    }
    return CT_NO_TRACK;
}

/* The track for the thread that uses the entry now. Adds to `starved` if it needs a new ring. */
static uint32_t find_track(struct ct_drain *drain, struct ct_ringless_reader *entry, int32_t tid,
                           unsigned *starved)
{
    const uint64_t now = drain->timebase.to.ns;

    for (size_t i = 0; i < drain->reader_count; i++)
        if (drain->readers[i]->ring->tid == tid)
            return drain->readers[i]->thread;
    if (entry->track != CT_NO_TRACK && entry->tid != tid) {
        ct_stream_builder_end_track(&drain->builder, entry->track, drain->floor);
        entry->track = CT_NO_TRACK;
    }
    if (entry->track == CT_NO_TRACK) {
        entry->track = ct_thread_track_add(drain, tid, "");
        entry->tid = tid;
        entry->waiting_since = now;
    } else if (entry->waiting_since && now - entry->waiting_since > GROW_POOL_AFTER) {
        entry->waiting_since = 0;
        *starved += ct_pool_free_rings() == 0;
    }
    return entry->track;
}

unsigned ct_ringless_report(struct ct_drain *drain)
{
    unsigned starved = 0;

    for (size_t i = 0; i < entries_in_use(); i++) {
        struct ct_loss_counter lost = ct_loss_counter_read(&ct_producers.ringless[i].lost);
        struct ct_ringless_reader *entry = &drain->ringless[i];

        if (!ct_loss_has_grown(lost, &entry->reported))
            continue;

        int32_t tid = __atomic_load_n(&ct_producers.ringless[i].tid, __ATOMIC_RELAXED);
        uint32_t track = find_track(drain, entry, tid, &starved);

        drain->pool_was_empty = true;
        if (track != CT_NO_TRACK)
            ct_loss_catch_up(drain, track, lost, &entry->reported);
    }
    return starved;
}
