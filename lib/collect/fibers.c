#include "collect/fibers.h"

#include "collect/spans.h"

/* The most that may be live. One more, and the oldest suspended one has its spans cut. */
#define FIBERS_MAX 16384

static struct ct_fiber *find(const struct ct_drain *drain, uint64_t id)
{
    return ct_hash_table_find(&drain->fibers->live, id, 0);
}

bool ct_fiber_runs_elsewhere(const struct ct_drain *drain, const struct ct_ring_reader *reader,
                             uint64_t id)
{
    const struct ct_fiber *fiber = find(drain, id);

    return fiber && fiber->runner && fiber->runner != reader;
}

static struct ct_last_lane *last_lane(struct ct_fibers *fibers, uint64_t id)
{
    return &fibers->last_lanes[ct_hash(id) % CT_COUNT(fibers->last_lanes)];
}

static void release(struct ct_drain *drain, struct ct_fiber *fiber)
{
    struct ct_lane_set *set = ct_hash_table_find(&drain->fibers->lane_sets, fiber->name, 0);
    uint64_t id = ct_hash_table_id(fiber);

    *last_lane(drain->fibers, id) = (struct ct_last_lane){id, fiber->name, fiber->lane};
    ct_lane_allocator_release(&set->lanes, fiber->lane);
    ct_hash_table_remove(&drain->fibers->live, fiber);
}

static void evict_oldest(struct ct_drain *drain, uint64_t time)
{
    struct ct_fiber *oldest = ct_hash_table_oldest(&drain->fibers->live);

    while (oldest && oldest->runner)
        oldest = ct_hash_table_newer(&drain->fibers->live, oldest);
    if (!oldest)
        return;
    ct_spans_cut_never_ended(drain, oldest->track, 0, time);
    release(drain, oldest);
}

/* Gives it the lane that it had last, if that is still free. NULL if none is to be had. */
static struct ct_fiber *add_fiber(struct ct_drain *drain, uint32_t thread, uint32_t name,
                                  uint64_t id, uint64_t time)
{
    struct ct_fibers *fibers = drain->fibers;
    const struct ct_last_lane *last = last_lane(fibers, id);

    if (fibers->live.count >= FIBERS_MAX)
        evict_oldest(drain, time);

    struct ct_lane_set *set = ct_hash_table_get(&fibers->lane_sets, name, 0, sizeof *set);
    if (!set)
        return NULL;

    uint32_t lane = last->lane;

    if (last->id != id || last->name != name || !ct_lane_allocator_retake(&set->lanes, lane))
        lane = ct_lane_set_take(set, &drain->builder, thread, CT_FIBER_LANE, ct_site(name)->name,
                                time);
    if (lane == CT_NO_LANE)
        return NULL;

    struct ct_fiber *fiber = NULL;

    if (ct_spans_add_track(drain, set->tracks[lane]))
        fiber = ct_hash_table_add(&fibers->live, id, 0, sizeof *fiber);
    if (fiber)
        *fiber = (struct ct_fiber){.name = name, .lane = lane, .track = set->tracks[lane]};
    else
        ct_lane_allocator_release(&set->lanes, lane);
    return fiber;
}

void ct_fiber_enter(struct ct_drain *drain, struct ct_ring_reader *reader, uint32_t site,
                    uint64_t id, uint64_t loss_count, uint64_t time)
{
    if (ct_ring_reader_is_in_fiber(reader))
        ct_fiber_leave(drain, reader, time, 0);
    if (ct_fiber_runs_elsewhere(drain, reader, id)) {
        drain->misuse[CT_FIBER_ALREADY_RUNNING]++;
        ct_fiber_leave(drain, find(drain, id)->runner, time, CT_CUT);
    }
    if (site == CT_NO_SITE)
        site = ct_site_named("fiber"); /* its module has been unloaded */
    reader->knows_fibers = true;

    struct ct_fiber *fiber = find(drain, id);
    struct ct_event run = ct_ring_reader_event(drain, reader, CT_BEGIN, time);

    if (fiber && fiber->loss_count != loss_count)
        ct_spans_cut(drain, fiber->track, 0, drain->floor);
    if (!fiber)
        fiber = add_fiber(drain, reader->thread, ct_site(site)->name_site, id, run.time);
    run.site = site;
    run.flags = CT_ID;
    run.value.id = id;
    run.time = fiber ? CT_MAX(run.time, ct_track_of(drain, fiber->track)->time) : run.time;
    if (!fiber || !ct_drain_put(drain, &run)) {
        reader->unreported.spans++;
        return;
    }
    fiber->loss_count = loss_count;
    fiber->runner = reader;
    reader->fiber = id;
    reader->fiber_had_loss = loss_count != 0;
    reader->track = fiber->track;
}

void ct_fiber_leave(struct ct_drain *drain, struct ct_ring_reader *reader, uint64_t time,
                    unsigned flags)
{
    if (!ct_ring_reader_is_in_fiber(reader)) {
        /* A fiber that was entered before the window owns the spans so far, and takes them away. */
        if (!reader->knows_fibers && !drain->opened_at_init)
            ct_spans_cut(drain, reader->thread, 0, time);
        else if (!flags)
            drain->misuse[CT_LEAVE_WITHOUT_ENTER]++;
        reader->knows_fibers = true;
        return;
    }

    struct ct_fiber *fiber = find(drain, reader->fiber);

    time = CT_MAX(time, ct_track_of(drain, fiber->track)->time);
    reader->track = reader->thread;

    struct ct_event end = ct_ring_reader_event(drain, reader, CT_END, time);

    end.flags = (uint8_t)flags;
    ct_stream_builder_put(&drain->builder, &end);
    fiber->runner = NULL;
    if (drain->stacks[fiber->track].depth == 0)
        release(drain, fiber);
}

void ct_fibers_clear(struct ct_fibers *fibers)
{
    for (struct ct_lane_set *set = ct_hash_table_oldest(&fibers->lane_sets); set;
         set = ct_hash_table_newer(&fibers->lane_sets, set))
        ct_lane_set_free(set);
    ct_hash_table_free(&fibers->lane_sets);
    ct_hash_table_free(&fibers->live);
    *fibers = (struct ct_fibers){0};
}
