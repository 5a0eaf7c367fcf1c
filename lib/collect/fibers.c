/* Puts each fiber's spans on a lane, and shows on each thread's track which fiber ran when. */
#include <string.h>

#include "base/alloc.h"
#include "collect/state.h"
#include "stream/site.h"

/* Running or suspended inside a span; one more, and the oldest has its spans cut. */
#define FIBERS_MAX 16384

struct fiber {
    struct ct_ring_reader *runner;
    uint64_t damage;
    uint32_t name;
    uint32_t lane;
    uint32_t track;
};

static struct fiber *find(const struct ct_drain *drain, uint64_t id)
{
    return ct_hash_table_find(&drain->fibers.live, id, 0);
}

bool ct_fiber_is_running(const struct ct_drain *drain, const struct ct_ring_reader *asker,
                         uint64_t id)
{
    const struct fiber *fiber = find(drain, id);

    return fiber && fiber->runner && fiber->runner != asker;
}

static struct ct_last_lane *last_lane(struct ct_fibers *fibers, uint64_t id)
{
    return &fibers->last_lanes[ct_hash(id) % CT_COUNT(fibers->last_lanes)];
}

static void release(struct ct_drain *drain, struct fiber *fiber)
{
    struct ct_lane_set *set = ct_hash_table_find(&drain->fibers.lane_sets, fiber->name, 0);
    uint64_t id = ct_hash_table_id(fiber);

    *last_lane(&drain->fibers, id) = (struct ct_last_lane){id, fiber->name, fiber->lane};
    ct_lane_allocator_release(&set->lanes, fiber->lane);
    ct_hash_table_remove(&drain->fibers.live, fiber);
}

static void make_room(struct ct_drain *drain, uint64_t time)
{
    struct fiber *oldest = ct_hash_table_oldest(&drain->fibers.live);

    while (oldest && oldest->runner)
        oldest = ct_hash_table_newer(&drain->fibers.live, oldest);
    if (!oldest)
        return;
    drain->misuse[CT_SPAN_NEVER_ENDED] += drain->stacks[oldest->track].depth;
    ct_spans_cut(drain, oldest->track, 0, time);
    release(drain, oldest);
}

/* A fiber goes back to the lane that it had last, if that is still free. */
static struct fiber *admit(struct ct_drain *drain, uint32_t thread, uint32_t name, uint64_t id,
                           uint64_t time)
{
    struct ct_fibers *fibers = &drain->fibers;
    const struct ct_last_lane *last = last_lane(fibers, id);

    if (fibers->live.count >= FIBERS_MAX)
        make_room(drain, time);

    struct ct_lane_set *set = ct_hash_table_find(&fibers->lane_sets, name, 0);

    if (!set && !(set = ct_hash_table_add(&fibers->lane_sets, name, 0)))
        return NULL;

    uint32_t lane = last->lane;

    if (last->id != id || last->name != name || !ct_lane_allocator_retake(&set->lanes, lane))
        lane = ct_lane_set_take(set, &drain->timeline, thread, CT_FIBER_LANE, ct_site(name)->name,
                                time);
    if (lane == CT_NO_LANE)
        return NULL;

    struct fiber *fiber = NULL;

    if (CT_RESERVE(drain->stacks, drain->stack_count, set->tracks[lane] + 1))
        fiber = ct_hash_table_add(&fibers->live, id, 0);
    if (fiber)
        *fiber = (struct fiber){.name = name, .lane = lane, .track = set->tracks[lane]};
    else
        ct_lane_allocator_release(&set->lanes, lane);
    return fiber;
}

void ct_fiber_enter(struct ct_drain *drain, struct ct_ring_reader *reader, uint32_t site,
                    uint64_t id, uint64_t damage, uint64_t time)
{
    if (reader->track != reader->thread)
        ct_fiber_leave(drain, reader, time, 0);
    if (ct_fiber_is_running(drain, reader, id)) {
        drain->misuse[CT_FIBER_ALREADY_RUNNING]++;
        ct_fiber_leave(drain, find(drain, id)->runner, time, CT_CUT);
    }
    if (site == CT_NO_SITE)
        site = ct_site_named("fiber"); /* its module has been unloaded */
    reader->knows_fibers = true;

    struct fiber *fiber = find(drain, id);
    struct ct_event run = ct_ring_reader_event(drain, reader, CT_BEGIN, time);

    if (fiber && fiber->damage != damage)
        ct_spans_cut(drain, fiber->track, 0, drain->floor);
    if (!fiber)
        fiber = admit(drain, reader->thread, ct_site(site)->name_site, id, run.time);
    run.site = site;
    run.flags = CT_ID;
    run.value.id = id;
    run.time = fiber ? CT_MAX(run.time, ct_track_of(drain, fiber->track)->time) : run.time;
    if (!fiber || !ct_stream_builder_put(&drain->timeline, &run)) {
        reader->unreported.spans++;
        return;
    }
    drain->totals.events++;
    fiber->damage = damage;
    fiber->runner = reader;
    reader->fiber = id;
    reader->damaged = damage != 0;
    reader->track = fiber->track;
}

void ct_fiber_leave(struct ct_drain *drain, struct ct_ring_reader *reader, uint64_t time,
                    unsigned flags)
{
    if (reader->track == reader->thread) {
        /* If it was entered before the window, the spans since are its own and end elsewhere. */
        if (!reader->knows_fibers && !drain->saw_everything)
            ct_spans_cut(drain, reader->thread, 0, time);
        else if (!flags)
            drain->misuse[CT_LEAVE_WITHOUT_ENTER]++;
        reader->knows_fibers = true;
        return;
    }

    struct fiber *fiber = find(drain, reader->fiber);

    time = CT_MAX(time, ct_track_of(drain, fiber->track)->time);
    reader->track = reader->thread;

    struct ct_event end = ct_ring_reader_event(drain, reader, CT_END, time);

    end.flags = (uint8_t)flags;
    ct_stream_builder_put(&drain->timeline, &end);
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
    *fibers = (struct ct_fibers){
        .live = CT_HASH_TABLE_OF(struct fiber),
        .lane_sets = CT_HASH_TABLE_OF(struct ct_lane_set),
    };
}
