#include "stream/stream_builder.h"

#include "base/text.h"

void ct_stream_builder_reset(struct ct_stream_builder *builder, struct ct_sink *sink)
{
    ct_stream_state_clear(&builder->state);
    ct_lane_allocator_free(&builder->numbers);
    builder->lane_count = 0;
    ct_batch_init(&builder->batch, sink);
}

void ct_stream_builder_free(struct ct_stream_builder *builder)
{
    ct_stream_state_free(&builder->state);
    ct_lane_allocator_free(&builder->numbers);
}

CT_INLINE bool emit(struct ct_stream_builder *builder, const struct ct_event *event)
{
    if (builder->add)
        return builder->add(builder, event);
    if (!ct_stream_state_apply(&builder->state, event))
        return false;
    ct_batch_add(&builder->batch, event);
    return true;
}

uint32_t ct_stream_builder_add_track(struct ct_stream_builder *builder, const struct ct_track *info,
                                     uint64_t time)
{
    uint32_t track = ct_lane_allocator_take(&builder->numbers, CT_TRACK_MAX);
    struct ct_event event = ct_track_event(track, time, info);

    if (track == CT_NO_TRACK || emit(builder, &event))
        return track;
    ct_lane_allocator_release(&builder->numbers, track);
    return CT_NO_TRACK;
}

uint32_t ct_stream_builder_add_lane(struct ct_stream_builder *builder,
                                    const struct ct_process *process, enum ct_track_kind kind,
                                    const char *name, uint64_t time)
{
    struct ct_track info = {.process = *process, .kind = kind};

    info.tid = CT_LANE_TID + builder->lane_count;
    builder->lane_count = (builder->lane_count + 1) % (INT32_MAX - CT_LANE_TID);
    ct_text_set(info.name, sizeof info.name, name);
    return ct_stream_builder_add_track(builder, &info, time);
}

void ct_stream_builder_rename(struct ct_stream_builder *builder, uint32_t track, const char *name)
{
    const struct ct_track_state *state = &builder->state.tracks[track];
    struct ct_track info = state->info;
    struct ct_event event = ct_track_event(track, state->time, &info);

    ct_text_set(info.name, sizeof info.name, name);
    if (strcmp(info.name, state->info.name) != 0)
        emit(builder, &event);
}

bool ct_stream_builder_put(struct ct_stream_builder *builder, struct ct_event *event)
{
    const struct ct_track_state *track = ct_track_state(&builder->state, event->track);

    if (!track)
        return false;
    event->time = CT_MAX(event->time, track->time);
    if (event->kind == CT_END && track->depth)
        event->site = CT_SPAN_TOP(*track)->site;
    return emit(builder, event);
}

void ct_stream_builder_cut(struct ct_stream_builder *builder, uint32_t track, uint64_t time)
{
    struct ct_event end = ct_cut_end(track, CT_MAX(time, builder->state.tracks[track].time + 1));
    ct_stream_builder_put(builder, &end);
}

void ct_stream_builder_end_track(struct ct_stream_builder *builder, uint32_t track, uint64_t time)
{
    struct ct_event end = ct_event_at(CT_TRACK_END, track, time);

    while (builder->state.tracks[track].depth)
        ct_stream_builder_cut(builder, track, time);
    ct_stream_builder_put(builder, &end);
    ct_lane_allocator_release(&builder->numbers, track);
}

bool ct_stream_builder_add_gap(struct ct_stream_builder *builder, const struct ct_process *process,
                               uint64_t time, struct ct_gap gap)
{
    struct ct_gap_events added;

    ct_gap_events_init(&added, ct_stream_state_unused_track(&builder->state), process, time, gap);
    for (size_t i = 0; i < CT_COUNT(added.events); i++)
        if (!emit(builder, &added.events[i]))
            return false;
    return true;
}
