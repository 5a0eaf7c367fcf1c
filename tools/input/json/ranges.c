/*
 * Other tools' async ranges and flows. Unlike the model's, their ids are scoped, and ranges with
 * one id nest and may end in another process.
 */
#include "input/json/replay.h"
#include "stream/flow_matcher.h"
#include "stream/site.h"

#define NAME_SEARCH_MAX 256

static uint64_t scope_of(const struct ct_json_record *record)
{
    uint64_t scope;

    memcpy(&scope, ct_record_text(record), sizeof scope);
    return scope;
}

static int begin_range(struct ct_json_replay *replay, const struct ct_json_record *record,
                       struct ct_event *event, uint32_t *innermost, struct ct_error *error)
{
    uint32_t process = replay->trace->table.threads[record->thread].process;
    struct ct_lane_set *set = &replay->range_lanes[process];
    uint32_t lane =
        ct_lane_set_take(set, &replay->stream, event->thread, CT_RANGE_LANE, "ranges", event->time);

    if (lane == CT_NO_LANE)
        return ct_replay_out_of_tracks(replay, error);
    event->track = set->tracks[lane];
    if (!CT_RESERVE(replay->ranges, replay->range_capacity, event->track + 1))
        return CT_FAIL_MEMORY(error);
    replay->ranges[event->track] =
        (struct ct_replay_range){process, lane, ct_site(record->site)->name_site, *innermost};
    *innermost = event->track;
    event->kind = CT_BEGIN;
    event->flags = CT_ID;
    event->value.id = record->value;
    if (!ct_stream_builder_put(&replay->stream, event))
        return CT_FAIL_MEMORY(error);
    ct_replay_put_args(replay, record, event);
    return 0;
}

/* Ends the innermost range of that name, or else the innermost of all. */
static void end_range(struct ct_json_replay *replay, const struct ct_json_record *record,
                      struct ct_event *event, uint32_t *innermost)
{
    uint32_t name_site = ct_site(record->site)->name_site;
    uint32_t *link = innermost;

    for (int tries = 1; replay->ranges[*link].name_site != name_site; tries++) {
        link = &replay->ranges[*link].outer;
        if (*link == CT_NO_TRACK || tries == NAME_SEARCH_MAX) {
            link = innermost;
            break;
        }
    }

    const struct ct_replay_range *range = &replay->ranges[*link];
    struct ct_event end = ct_event_at(CT_END, *link, event->time);

    end.thread = event->thread;
    ct_replay_put_args(replay, record, &end);
    ct_stream_builder_put(&replay->stream, &end);
    ct_lane_allocator_release(&replay->range_lanes[range->process].lanes, range->lane);
    *link = range->outer;
    if (*innermost == CT_NO_TRACK)
        ct_hash_table_remove(&replay->innermost_ranges, innermost);
}

int ct_replay_range(struct ct_json_replay *replay, const struct ct_json_record *record,
                    struct ct_event *event, struct ct_error *error)
{
    uint64_t key = record->value ^ scope_of(record);
    uint32_t *innermost = ct_hash_table_find(&replay->innermost_ranges, key, record->value);

    event->length = 0;
    if (record->type == CT_RECORD_RANGE_END) {
        if (innermost)
            end_range(replay, record, event, innermost);
        else
            replay->stray_ends++;
        return 0;
    }
    if (!innermost) {
        if (!(innermost = ct_hash_table_add(&replay->innermost_ranges, key, record->value)))
            return CT_FAIL_MEMORY(error);
        *innermost = CT_NO_TRACK;
    }
    return begin_range(replay, record, event, innermost, error);
}

/* A flow keeps its id, unless one of another scope is using that. */
int ct_replay_arrow(struct ct_json_replay *replay, const struct ct_json_record *record,
                    struct ct_event *event, struct ct_error *error)
{
    const struct ct_site *site = ct_site(record->site);
    struct ct_hash_table *arrows = &replay->arrows;
    uint64_t scope = scope_of(record);
    uint64_t alias = ct_hash(record->value ^ scope);
    uint64_t *user = ct_hash_table_find(arrows, alias, 0);

    if (replay->trace->has_markers && !strcmp(site->name, "flow") &&
        !strcmp(site->category, "flow"))
        return 0;
    event->length = 0;
    event->value.id = alias;
    if (!user && (!(user = ct_hash_table_find(arrows, record->value, 0)) || *user == scope))
        event->value.id = record->value;
    if (user && *user == scope && event->kind != CT_FLOW_STEP)
        ct_hash_table_remove(arrows, user);
    if (event->kind == CT_FLOW_BEGIN) {
        if (arrows->count == CT_FLOWS_MAX)
            ct_hash_table_remove(arrows, ct_hash_table_oldest(arrows));
        if (!(user = ct_hash_table_add(arrows, event->value.id, 0)))
            return CT_FAIL_MEMORY(error);
        *user = scope;
    }
    ct_stream_builder_put(&replay->stream, event);
    return 0;
}
