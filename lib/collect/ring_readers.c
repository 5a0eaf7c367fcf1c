#include "collect/ring_readers.h"

#include "collect/fibers.h"
#include "collect/loss.h"
#include "collect/off_cpu.h"
#include "collect/ringless.h"
#include "collect/spans.h"
#include "collect/thread_tracks.h"
#include "record/registry.h"

/* A thread that never registered does not announce its exit, and checking takes a system call. */
#define PASSES_PER_EXIT_CHECK 16

/* This runs inside ct_registry_visit(), so it must not call the registry. */
static void add_reader(struct ct_ring *ring, void *context)
{
    struct ct_drain *drain = context;
    struct ct_ring_reader *reader;

    if (ring->reader ||
        !CT_RESERVE(drain->readers, drain->reader_capacity, drain->reader_count + 1) ||
        !(reader = ct_alloc(sizeof *reader)))
        return;
    reader->ring = ring;
    reader->at = reader->head = ct_ring_tail(ring);
    reader->thread = reader->track = CT_NO_TRACK;
    ring->reader = drain->readers[drain->reader_count++] = reader;
}

static void remove_reader(struct ct_drain *drain, size_t index)
{
    drain->readers[index]->ring->reader = NULL;
    ct_free(drain->readers[index]);
    drain->readers[index] = drain->readers[--drain->reader_count];
}

/* Gives the reader its track, or the track its new name. False if there is no track to be had. */
static bool update_track(struct ct_drain *drain, struct ct_ring_reader *reader)
{
    char name[CT_THREAD_NAME_MAX] = "";
    bool registered = ct_registry_get_name(reader->ring, &reader->name_serial, name);

    if (registered)
        reader->has_registered_name = *name != '\0';
    if (reader->thread == CT_NO_TRACK) {
        uint32_t track = ct_ringless_take_track(drain, reader->ring->tid);

        if (track == CT_NO_TRACK)
            track = ct_thread_track_add(drain, reader->ring->tid, name);
        if (track == CT_NO_TRACK || !ct_spans_add_track(drain, track))
            return false;
        reader->thread = reader->track = track;
    }
    if (*name)
        ct_stream_builder_rename(&drain->builder, reader->thread, name);
    if (registered)
        ct_off_cpu_start(drain, reader);
    return true;
}

void ct_ring_readers_start_pass(struct ct_drain *drain)
{
    ct_registry_visit(add_reader, drain);

    bool ask_kernel = drain->passes++ % PASSES_PER_EXIT_CHECK == 0 || ct_pool_is_low();

    for (size_t i = drain->reader_count; i-- > 0;) {
        struct ct_ring_reader *reader = drain->readers[i];

        if (!update_track(drain, reader)) {
            remove_reader(drain, i);
            continue;
        }
        /* The head is read last, so that it covers all that came before the exit or the loss. */
        reader->thread_is_gone = reader->thread_is_gone ||
                                 (ask_kernel ? ct_registry_thread_is_gone(reader->ring)
                                             : ct_ring_state(reader->ring) == CT_RING_RELEASED);
        reader->full = ct_loss_counter_read(&reader->ring->full);
        reader->head = ct_ring_head(reader->ring);
    }
}

static void report_loss(struct ct_drain *drain, struct ct_ring_reader *reader, bool window_ends)
{
    /* With records still unread, a gap among them will show where the loss belongs. */
    if (reader->at == reader->head || window_ends)
        ct_loss_catch_up(drain, reader->thread, reader->full, &reader->full_reported);
    ct_loss_catch_up(drain, reader->thread, ct_loss_counter_read(&reader->ring->nested),
                     &reader->nested_reported);
    ct_loss_put(drain, reader->thread, reader->unreported, drain->floor);
    reader->unreported = (struct ct_loss){0};
}

/* Ends what the thread has on other tracks: its time off the CPU, and the run of its fiber. */
static void leave_lanes(struct ct_drain *drain, struct ct_ring_reader *reader, uint64_t time)
{
    ct_off_cpu_stop(drain, reader);
    if (ct_ring_reader_is_in_fiber(reader))
        ct_fiber_leave(drain, reader, time, CT_CUT);
}

void ct_ring_readers_finish_pass(struct ct_drain *drain)
{
    for (size_t i = drain->reader_count; i-- > 0;) {
        struct ct_ring_reader *reader = drain->readers[i];
        struct ct_ring *ring = reader->ring;

        report_loss(drain, reader, false);
        ct_off_cpu_advance(drain, reader, drain->timebase.to.ns - 2 * CT_SKEW);
        if (!reader->thread_is_gone || reader->at != reader->head)
            continue;
        leave_lanes(drain, reader, drain->floor);
        ct_spans_cut_never_ended(drain, reader->thread, 0, drain->floor);
        ct_stream_builder_end_track(&drain->builder, reader->thread, drain->floor);
        remove_reader(drain, i);
        ct_registry_retire(ring);
    }
}

void ct_ring_readers_close(struct ct_drain *drain)
{
    while (drain->reader_count) {
        struct ct_ring_reader *reader = drain->readers[drain->reader_count - 1];

        /* Threads often name themselves after their first event. */
        if (!reader->has_registered_name)
            ct_thread_track_refresh_name(drain, reader->thread, reader->ring->tid);
        report_loss(drain, reader, true);
        leave_lanes(drain, reader, drain->timebase.to.ns);
        ct_spans_cut(drain, reader->thread, 0, drain->timebase.to.ns);
        remove_reader(drain, drain->reader_count - 1);
    }
}
