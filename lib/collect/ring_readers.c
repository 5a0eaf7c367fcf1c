#include "collect/ring_readers.h"

#include "collect/commit.h"
#include "collect/fibers.h"
#include "collect/loop_ticks.h"
#include "collect/loss.h"
#include "collect/off_cpu.h"
#include "collect/ringless.h"
#include "collect/spans.h"
#include "collect/thread_tracks.h"
#include "record/producer.h"
#include "record/registry.h"

/* A thread that never registered may not announce its exit, and checking takes a system call. */
#define PASSES_PER_EXIT_CHECK 16

struct ct_ring_reader *ct_ring_reader_add(struct ct_drain *drain, struct ct_ring *ring)
{
    struct ct_ring_reader *reader;

    if (!CT_RESERVE(drain->readers, drain->reader_capacity, drain->reader_count + 1) ||
        !(reader = ct_alloc(sizeof *reader)))
        return NULL;
    reader->ring = ring;
    reader->at = reader->head = ct_ring_tail(ring);
    reader->thread = reader->track = reader->loop_lane = CT_NO_TRACK;
    reader->found_at = drain->timebase.to.ns;
    return ring->reader = drain->readers[drain->reader_count++] = reader;
}

/* This runs inside ct_registry_visit(), so it must not call the registry. */
static void add_reader_if_new(struct ct_ring *ring, void *drain)
{
    if (!ring->reader)
        ct_ring_reader_add(drain, ring);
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
    bool registered =
        ct_registry_get_name(ct_ring_reader_newest(reader), &reader->name_serial, name);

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

    /* Relaxed, as in ct_producer_set_watched(). */
    if (registered ||
        (!reader->is_watched &&
         __atomic_load_n(&ct_ring_reader_newest(reader)->is_watched, __ATOMIC_RELAXED))) {
        reader->is_watched = true;
        ct_off_cpu_start(drain, reader);
    }
    return true;
}

/* Each head is read last, so that it covers all that came before the exit, the move or the loss. */
static void take_snapshots(struct ct_ring_reader *reader, bool ask_kernel)
{
    const uint64_t *from = reader->at;

    reader->backlog = 0;
    for (struct ct_ring *ring = reader->ring; from; ring = ring->seen.next) {
        if (!reader->thread_is_gone && !ct_ring_next(ring))
            reader->thread_is_gone = ask_kernel ? ct_registry_thread_is_gone(ring)
                                                : ct_ring_state(ring) == CT_RING_RELEASED;
        ring->seen.next = ct_ring_next(ring);
        ring->seen.full = ct_loss_counter_read(&ring->full);
        ring->seen.head = ct_ring_head(ring);
        reader->backlog += ct_ring_distance(ring, from, ring->seen.head);
        from = ring->seen.next ? ct_ring_tail(ring->seen.next) : NULL;
    }
    reader->head = reader->ring->seen.head;
}

void ct_ring_readers_start_pass(struct ct_drain *drain)
{
    /* Pairs with the release in move_on(): a ring that is counted is CT_RING_OWNED. */
    const uint32_t first_rings = __atomic_load_n(&ct_producers.first_rings, __ATOMIC_ACQUIRE);
    const bool ask_kernel = drain->passes++ % PASSES_PER_EXIT_CHECK == 0 || ct_pool_is_low();

    /* A visit touches a page of every ring, in use or not, which can cost more than the rest. */
    if (first_rings != drain->first_rings || ask_kernel || drain->reader_count == 0)
        ct_registry_visit(add_reader_if_new, drain);
    drain->first_rings = first_rings;
    for (size_t i = drain->reader_count; i-- > 0;) {
        take_snapshots(drain->readers[i], ask_kernel);
        if (!drain->gates_may_be_closed)
            drain->readers[i]->exited_with_gates_open = drain->readers[i]->thread_is_gone;
        ct_off_cpu_start_pass(drain->readers[i]);
        if (!update_track(drain, drain->readers[i]))
            remove_reader(drain, i);
    }
}

static void report_loss(struct ct_drain *drain, struct ct_ring_reader *reader, bool window_ends)
{
    /* With records still unread, a gap among them will show where the loss belongs. */
    if (reader->at == reader->head || window_ends)
        ct_loss_catch_up(drain, reader->thread, reader->ring->seen.full, &reader->full_reported);
    ct_loss_catch_up(drain, reader->thread, ct_loss_counter_read(&reader->ring->nested),
                     &reader->nested_reported);
    ct_loss_put(drain, reader->thread, reader->unreported, drain->floor);
    reader->unreported = (struct ct_loss){0};
}

bool ct_ring_reader_move_on(struct ct_drain *drain, struct ct_ring_reader *reader)
{
    struct ct_ring *old = reader->ring;

    if (!old->seen.next)
        return false;
    report_loss(drain, reader, false);
    reader->ring = old->seen.next;
    reader->ring->reader = reader;
    reader->at = ct_ring_tail(reader->ring);
    reader->head = reader->ring->seen.head;
    reader->full_reported = reader->nested_reported = (struct ct_loss){0};
    ct_commit_finish_ring(drain, old);
    return true;
}

/* Ends what the thread has on other tracks: its time off the CPU, its ticks and its fiber's run. */
static void leave_lanes(struct ct_drain *drain, struct ct_ring_reader *reader, uint64_t time)
{
    ct_off_cpu_stop(drain, reader);
    ct_loop_ticks_stop(drain, reader, time);
    if (ct_ring_reader_is_in_fiber(reader))
        ct_fiber_leave(drain, reader, time, CT_CUT);
}

void ct_ring_readers_finish_pass(struct ct_drain *drain)
{
    for (size_t i = drain->reader_count; i-- > 0;) {
        struct ct_ring_reader *reader = drain->readers[i];
        struct ct_ring *ring = reader->ring;

        report_loss(drain, reader, false);
        ct_off_cpu_finish_pass(drain, reader);
        if (!reader->thread_is_gone || reader->at != reader->head || ring->seen.next)
            continue;
        leave_lanes(drain, reader, drain->floor);
        if (reader->exited_with_gates_open &&
            ct_track_of(drain, reader->thread)->time > drain->gates_opened_at)
            ct_spans_cut_never_ended(drain, reader->thread, 0, drain->floor);
        else
            ct_spans_cut(drain, reader->thread, 0, drain->floor);
        ct_stream_builder_end_track(&drain->builder, reader->thread, drain->floor);
        remove_reader(drain, i);
        ct_commit_finish_ring(drain, ring);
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
        ct_ring_consume(reader->ring, reader->at);
        remove_reader(drain, drain->reader_count - 1);
    }
}
