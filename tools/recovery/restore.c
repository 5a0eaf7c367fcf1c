#include "recovery/restore.h"

#include <stdio.h>

#include "chunk/dictionary_reader.h"
#include "collect/fibers.h"
#include "collect/ring_readers.h"
#include "collect/spans.h"
#include "collect/thread_tracks.h"

/* What has been found out about one of the history's tracks. */
struct track_use {
    uint32_t name, lane; /* of a fiber's lane: the set's name, and its number in the set */
    bool is_taken;       /* by a reader or a fiber */
    bool runs_fiber;     /* its innermost span is a fiber's run, which is on no stack */
};

struct restore {
    struct ct_drain *drain;
    struct track_use *uses; /* by track */
    size_t track_count;
};

/* The counter's rate stays what it last was. */
static void restore_clock(struct ct_drain *drain, const struct ct_checkpoint *checkpoint,
                          uint64_t last_tick)
{
    const struct ct_clock_sample from = {checkpoint->clock.tick,
                                         checkpoint->clock.ns % (CT_TIME_MAX / 2)};
    const uint64_t ticks = last_tick - from.tick + 1;
    const uint64_t ns = ct_scale(ticks, checkpoint->rate) % (CT_TIME_MAX / 4);

    /* No marker waits for a cause that is past the horizon. */
    drain->timebase = (struct ct_timebase){.from = from,
                                           .to = {last_tick + 1, from.ns + ns + 2 * CT_SKEW},
                                           .span = ticks,
                                           .scale = checkpoint->rate,
                                           .rate = checkpoint->rate};
    drain->floor = CT_MIN(checkpoint->floor, from.ns);
    drain->budgets_checked_until = checkpoint->budgets_checked_until;
}

static bool restore_tracks(struct ct_drain *drain, const struct ct_stream_state *state)
{
    struct ct_stream_builder *builder = &drain->builder;

    if (!ct_stream_state_copy(&builder->state, state))
        return false;
    for (uint32_t number = 0; number < CT_MIN(builder->state.count, CT_TRACK_MAX); number++)
        if (ct_lane_allocator_take(&builder->numbers, CT_TRACK_MAX) == CT_NO_LANE ||
            !ct_spans_add_track(drain, number))
            return false;
    for (uint32_t number = 0; number < CT_MIN(builder->state.count, CT_TRACK_MAX); number++) {
        const struct ct_track_state *track = ct_track_state(&builder->state, number);

        if (!track)
            ct_lane_allocator_release(&builder->numbers, number);
        else if (track->info.tid >= CT_LANE_TID)
            builder->lane_count = CT_MAX(builder->lane_count, (track->info.tid - CT_LANE_TID + 1) %
                                                                  (INT32_MAX - CT_LANE_TID));
    }
    return true;
}

/* A fiber's lane is called after its fibers, with a number. */
static uint32_t name_of_fibers(const struct ct_track *info)
{
    const char *space = strrchr(info->name, ' ');
    char name[sizeof info->name];

    snprintf(name, sizeof name, "%.*s", space ? (int)(space - info->name) : 0, info->name);
    return ct_site_named(name);
}

/* Appends the track to the set, as a lane that is free. Returns its number there, or CT_NO_LANE. */
static uint32_t adopt_lane(struct ct_lane_set *set, uint32_t track)
{
    if (!set || !CT_RESERVE(set->tracks, set->capacity, set->count + 1) ||
        !CT_RESERVE(set->lanes.taken, set->lanes.words, set->count / 64 + 1))
        return CT_NO_LANE;
    set->tracks[set->count] = track;
    return (uint32_t)set->count++;
}

static void restore_range_lane(const struct restore *restore, uint32_t number)
{
    struct ct_async_ranges *ranges = &restore->drain->ranges;
    const struct ct_track_state *track = ct_track_of(restore->drain, number);
    const uint32_t lane = adopt_lane(&ranges->set, number);
    uint32_t *open = lane == CT_NO_LANE || track->depth != 1
                         ? NULL
                         : ct_hash_table_add(&ranges->open, track->open->value.id,
                                             ct_site(track->open->site)->name_site, sizeof *open);

    if (open) {
        ct_lane_allocator_retake(&ranges->set.lanes, *open = lane);
        restore->uses[number].is_taken = true;
    }
}

/* In the order of their made-up ids, which is that of their numbers in each set. */
static void restore_lanes(const struct restore *restore)
{
    struct ct_drain *drain = restore->drain;
    struct ct_min_heap by_id = {0};

    for (uint32_t number = 0; number < restore->track_count; number++)
        if (ct_track_state(&drain->builder.state, number))
            ct_min_heap_push(&by_id, (struct ct_min_heap_entry){
                                         (uint32_t)ct_track_of(drain, number)->info.tid, number});
    for (; by_id.count; ct_min_heap_pop(&by_id)) {
        const uint32_t number = (uint32_t)by_id.entries[0].tie;
        const struct ct_track *info = &ct_track_of(drain, number)->info;
        struct track_use *use = &restore->uses[number];

        use->lane = CT_NO_LANE;
        if (info->kind == CT_RANGE_LANE) {
            restore_range_lane(restore, number);
        } else if (info->kind == CT_FIBER_LANE) {
            use->name = name_of_fibers(info);
            use->lane = adopt_lane(ct_hash_table_get(&drain->fibers->lane_sets, use->name, 0,
                                                     sizeof(struct ct_lane_set)),
                                   number);
        }
    }
    ct_min_heap_free(&by_id);
}

/* Marks the track as taken, if it is live, of that kind, and not taken yet. */
static bool take_track(const struct restore *restore, uint64_t number, enum ct_track_kind kind)
{
    const struct ct_track_state *track =
        number < restore->track_count
            ? ct_track_state(&restore->drain->builder.state, (uint32_t)number)
            : NULL;

    if (!track || track->info.kind != kind || restore->uses[number].is_taken)
        return false;
    return restore->uses[number].is_taken = true;
}

static void restore_fiber(const struct restore *restore, const struct ct_saved_fiber *saved)
{
    struct ct_fibers *fibers = restore->drain->fibers;

    if (ct_hash_table_find(&fibers->live, saved->id, 0) ||
        !take_track(restore, saved->track, CT_FIBER_LANE))
        return;

    const struct track_use *use = &restore->uses[saved->track];
    struct ct_lane_set *set = ct_hash_table_find(&fibers->lane_sets, use->name, 0);
    struct ct_fiber *fiber = set && ct_lane_allocator_retake(&set->lanes, use->lane)
                                 ? ct_hash_table_add(&fibers->live, saved->id, 0, sizeof *fiber)
                                 : NULL;

    if (fiber)
        *fiber = (struct ct_fiber){NULL, saved->loss_count, use->name, use->lane,
                                   (uint32_t)saved->track};
}

static void resume_reader(const struct restore *restore, struct ct_ring_reader *reader,
                          const struct ct_saved_ring *saved)
{
    struct ct_fiber *fiber = ct_hash_table_find(&restore->drain->fibers->live, saved->fiber, 0);

    reader->thread = reader->track = saved->thread;
    reader->knows_fibers = saved->flags & CT_SAVED_KNOWS_FIBERS;
    if (!fiber || fiber->track != saved->track || fiber->runner ||
        ct_track_of(restore->drain, saved->thread)->depth == 0)
        return;
    fiber->runner = reader;
    reader->track = saved->track;
    reader->fiber = saved->fiber;
    reader->fiber_had_loss = saved->flags & CT_SAVED_FIBER_HAD_LOSS;
    restore->uses[saved->thread].runs_fiber = true;
}

static bool restore_reader(const struct restore *restore, const struct ct_ring_copy *copy)
{
    struct ct_drain *drain = restore->drain;
    struct ct_ring_reader *reader = ct_ring_reader_add(drain, copy->ring);

    if (!reader)
        return false;

    const struct ct_ring *newest = ct_ring_reader_newest(reader);
    char name[CT_THREAD_NAME_MAX];

    reader->head = copy->ring->head;
    reader->thread_is_gone = newest->state == CT_RING_RELEASED;
    reader->has_registered_name = true; /* or the name of a thread here would be looked up */
    if (copy->saved) {
        reader->full_reported = copy->saved->full_reported;
        reader->nested_reported = copy->saved->nested_reported;
    }
    if (copy->saved && take_track(restore, copy->saved->thread, CT_THREAD_TRACK)) {
        resume_reader(restore, reader, copy->saved);
    } else {
        snprintf(name, sizeof name, "thread %d", newest->tid);
        reader->thread = reader->track = ct_thread_track_add(drain, newest->tid, name);
    }
    if (reader->thread == CT_NO_TRACK || !ct_spans_add_track(drain, reader->thread))
        return false;
    if (reader->thread < restore->track_count)
        restore->uses[reader->thread].is_taken = true;
    if (*newest->name)
        ct_stream_builder_rename(&drain->builder, reader->thread, newest->name);
    return true;
}

static bool restore_span(const struct restore *restore, const struct ct_saved_span *saved)
{
    if (saved->track >= restore->track_count)
        return true;

    struct ct_span_stack *stack = &restore->drain->stacks[saved->track];
    struct ct_open_span *span = CT_SPAN_PUSH_UP_TO(*stack, SIZE_MAX);

    if (span) {
        *span = (struct ct_open_span){saved->caller, saved->id, CT_NO_SITE, (uint8_t)saved->flags};
        stack->ended += (span->flags & CT_SPAN_HAS_ENDED) != 0;
    }
    return span != NULL;
}

/* Gives each span on the stack the site of its begin in the history, if the two agree. */
static void match_stack(const struct restore *restore, uint32_t number)
{
    struct ct_drain *drain = restore->drain;
    struct ct_span_stack *stack = &drain->stacks[number];
    const struct ct_track_state *track = ct_track_of(drain, number);
    const bool is_open_range = track->info.kind == CT_RANGE_LANE && restore->uses[number].is_taken;
    const size_t others = restore->uses[number].runs_fiber || is_open_range;
    size_t shown = 0;

    for (size_t depth = 0; depth < stack->depth; depth++)
        if (!(stack->open[depth].flags & CT_SPAN_HIDDEN) && shown++ < track->depth)
            stack->open[depth].site = track->open[shown - 1].site;
    if (shown + others == track->depth)
        return;

    /* This also ends the time off the CPU, whose records died with the process. */
    stack->depth = stack->ended = 0;
    while (track->depth > others)
        ct_stream_builder_cut(&drain->builder, number, drain->floor);
}

bool ct_drain_restore(struct ct_drain *drain, const struct ct_box_contents *box,
                      const struct ct_ring_copies *rings, const struct ct_stream_state *state)
{
    const struct ct_checkpoint *checkpoint = box->checkpoint;
    bool restored = restore_tracks(drain, state);
    struct restore restore = {drain,
                              .track_count = CT_MIN(drain->builder.state.count, CT_TRACK_MAX)};

    drain->open = drain->holds_records = drain->has_budgets = true;
    drain->opened_at_init = checkpoint->opened_at_init;
    drain->own_track = CT_NO_TRACK;
    restore_clock(drain, checkpoint, rings->last_tick);
    if (!restored || !(restore.uses = ct_alloc(restore.track_count * sizeof *restore.uses)))
        return false;
    restore_lanes(&restore);
    for (size_t i = 0; i < checkpoint->fiber_count; i++)
        restore_fiber(&restore, &box->fibers[i]);
    for (size_t i = 0; i < checkpoint->span_count && restored; i++)
        restored = restore_span(&restore, &box->spans[i]);
    for (size_t i = 0; i < rings->count && restored; i++)
        if (!rings->items[i].ring->previous)
            restored = restore_reader(&restore, &rings->items[i]);
    for (uint32_t number = 0; number < restore.track_count && restored; number++)
        match_stack(&restore, number);
    ct_free(restore.uses);
    return restored;
}
