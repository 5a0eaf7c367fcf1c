/* Follows threads as they come, are named, and go. */
#include <stdio.h>

#include "base/alloc.h"
#include "base/descriptor.h"
#include "collect/state.h"
#include "record/registry.h"

#define PASSES_PER_LOOK 16

/* The system's name for a thread; false if it is gone. */
static bool read_name(int32_t tid, char name[CT_THREAD_NAME_MAX])
{
    char path[64];

    snprintf(path, sizeof path, "/proc/self/task/%d/comm", tid);
    return *ct_read_text(path, name, CT_THREAD_NAME_MAX) != '\0';
}

static uint32_t add_track(struct ct_drain *drain, int32_t tid, const char *name)
{
    struct ct_track info = {.process = drain->process, .kind = CT_THREAD_TRACK, .tid = tid};

    if (*name)
        snprintf(info.name, sizeof info.name, "%s", name);
    else if (!read_name(tid, info.name))
        snprintf(info.name, sizeof info.name, "thread %d", tid);
    return ct_stream_builder_add_track(&drain->timeline, &info, drain->floor);
}

uint32_t ct_thread_track(struct ct_drain *drain, int32_t tid)
{
    return add_track(drain, tid, "");
}

/* This runs inside the registry's walk, so it takes no lock of the registry's. */
static void collect(struct ct_ring *ring, void *context)
{
    struct ct_drain *drain = context;
    struct ct_ring_reader *reader;

    if (ring->reader ||
        !CT_RESERVE(drain->readers, drain->reader_capacity, drain->reader_count + 1) ||
        !CT_RESERVE(drain->waiting, drain->waiting_capacity, drain->reader_count + 1) ||
        !(reader = ct_alloc(sizeof *reader)))
        return;
    reader->ring = ring;
    reader->at = reader->head = __atomic_load_n(&ring->tail, __ATOMIC_RELAXED); /* our own */
    reader->thread = reader->track = CT_NO_TRACK;
    ring->reader = drain->readers[drain->reader_count++] = reader;
}

static void forget(struct ct_drain *drain, size_t index)
{
    drain->readers[index]->ring->reader = NULL;
    ct_free(drain->readers[index]);
    drain->readers[index] = drain->readers[--drain->reader_count];
}

/* Gives the reader its track, or the track its new name. False if there is no track to be had. */
static bool introduce(struct ct_drain *drain, struct ct_ring_reader *reader)
{
    char name[CT_THREAD_NAME_MAX] = "";
    bool registered = ct_registry_get_name(reader->ring, &reader->name_serial, name);

    if (registered)
        reader->named = *name != '\0';
    if (reader->thread == CT_NO_TRACK) {
        uint32_t track = ct_ringless_take_track(drain, reader->ring->tid);

        if (track == CT_NO_TRACK)
            track = add_track(drain, reader->ring->tid, name);
        if (track == CT_NO_TRACK || !CT_RESERVE(drain->stacks, drain->stack_count, track + 1))
            return false;
        reader->thread = reader->track = track;
    }
    if (*name)
        ct_stream_builder_rename(&drain->timeline, reader->thread, name);
    if (registered)
        ct_sched_watch(drain, reader);
    return true;
}

void ct_ring_readers_find(struct ct_drain *drain)
{
    ct_registry_visit(collect, drain);

    /* A thread that never registered cannot say that it has gone, and asking takes a system call.
     */
    bool ask = drain->passes++ % PASSES_PER_LOOK == 0 || ct_pool_is_low();

    for (size_t i = drain->reader_count; i-- > 0;) {
        struct ct_ring_reader *reader = drain->readers[i];

        if (!introduce(drain, reader)) {
            forget(drain, i);
            continue;
        }
        /* In this order: the head then shows all that came before a loss, or before the exit. */
        reader->gone = reader->gone || (ask ? ct_registry_thread_is_gone(reader->ring)
                                            : ct_ring_state(reader->ring) == CT_RING_LEFT);
        reader->full = ct_loss_counter_read(&reader->ring->full);
        reader->head = ct_ring_head(reader->ring);
    }
    drain->totals.threads = drain->reader_count;
}

static void report_loss(struct ct_drain *drain, struct ct_ring_reader *reader, bool last_chance)
{
    /* With records still unread, a gap among them will say where the loss belongs. */
    if (reader->at == reader->head || last_chance)
        ct_loss_catch_up(drain, reader->thread, reader->full, &reader->full_reported);
    ct_loss_catch_up(drain, reader->thread, ct_loss_counter_read(&reader->ring->nested),
                     &reader->nested_reported);
    ct_loss_put(drain, reader->thread, reader->unreported, drain->floor);
    reader->unreported = (struct ct_loss){0};
}

static void cut(struct ct_drain *drain, struct ct_ring_reader *reader, uint64_t time)
{
    ct_sched_unwatch(drain, reader);
    if (reader->track != reader->thread)
        ct_fiber_leave(drain, reader, time, CT_CUT);
    ct_spans_cut(drain, reader->thread, 0, time);
}

void ct_ring_readers_finish_pass(struct ct_drain *drain)
{
    for (size_t i = drain->reader_count; i-- > 0;) {
        struct ct_ring_reader *reader = drain->readers[i];
        struct ct_ring *ring = reader->ring;

        report_loss(drain, reader, false);
        ct_sched_advance(drain, reader, drain->timebase.to.ns - 2 * CT_SKEW);
        if (!reader->gone || reader->at != reader->head)
            continue;
        drain->misuse[CT_SPAN_NEVER_ENDED] += drain->stacks[reader->thread].depth;
        cut(drain, reader, drain->floor);
        ct_stream_builder_end_track(&drain->timeline, reader->thread, drain->floor);
        forget(drain, i);
        ct_registry_retire(ring);
    }
}

void ct_ring_readers_close(struct ct_drain *drain)
{
    while (drain->reader_count) {
        struct ct_ring_reader *reader = drain->readers[drain->reader_count - 1];
        char name[CT_THREAD_NAME_MAX];

        /* Threads often name themselves after their first event. */
        if (!reader->named && read_name(reader->ring->tid, name))
            ct_stream_builder_rename(&drain->timeline, reader->thread, name);
        report_loss(drain, reader, true);
        cut(drain, reader, drain->timebase.to.ns);
        forget(drain, drain->reader_count - 1);
    }
}
