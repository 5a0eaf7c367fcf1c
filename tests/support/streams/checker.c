#include "support/streams/checker.h"

#include <string.h>

#include "base/alloc.h"
#include "stream/kinds.h"
#include "stream/site.h"

struct ct_checked_track {
    uint32_t *sites; /* of the open spans */
    size_t depth, capacity;
    uint64_t time;
    uint32_t kind;
    bool live;
};

static bool ends_in_nul(const char *field, size_t size)
{
    for (size_t i = strnlen(field, size); i < size; i++)
        if (field[i])
            return false;
    return field[size - 1] == '\0';
}

static bool is_valid_process(const struct ct_process *process)
{
    return ends_in_nul(process->name, sizeof process->name) &&
           ends_in_nul(process->host, sizeof process->host);
}

const char *ct_stream_check_start(struct ct_stream_checker *rules, const struct ct_window *window)
{
    if (rules->in_window)
        return "a start inside a window";
    *rules = (struct ct_stream_checker){.window_time = window->time, .in_window = true};
    return is_valid_process(&window->process) ? NULL : "a process's name has no end";
}

const char *ct_stream_check_stop(struct ct_stream_checker *rules, uint64_t time)
{
    const char *broken = rules->in_window ? NULL : "a stop outside a window";

    if (time < rules->window_time)
        broken = "a stop before its start";
    for (size_t i = 0; i < rules->track_count; i++) {
        if (rules->tracks[i].depth)
            broken = "a span is open at the window's end";
        ct_free(rules->tracks[i].sites);
    }
    ct_free(rules->tracks);
    ct_hash_table_free(&rules->flow_times);
    *rules = (struct ct_stream_checker){0};
    return broken;
}

static bool has_valid_value(const struct ct_event *event)
{
    enum ct_value_type type = ct_value_type(event->kind, event->flags);
    size_t size = type == CT_VALUE_TRACK ? sizeof(struct ct_track)
                                         : ct_kinds[event->kind].words * sizeof(uint64_t);

    if (event->flags != ct_valid_flags(event->kind, event->flags))
        return false;
    if (type == CT_VALUE_TEXT)
        return event->length <= CT_TEXT_MAX && event->value.text;
    return event->length == size && (!size || event->value.id % 8 == 0);
}

static const char *check_declaration(struct ct_stream_checker *rules, const struct ct_event *event)
{
    const struct ct_track *info = event->value.payload;

    if (event->track >= CT_TRACK_MAX ||
        !CT_RESERVE(rules->tracks, rules->track_count, event->track + 1))
        return "a track's number is too high";
    if (info->kind >= CT_TRACK_KIND_COUNT || !is_valid_process(&info->process) ||
        !ends_in_nul(info->name, sizeof info->name))
        return "a track's description is unsound";

    struct ct_checked_track *track = &rules->tracks[event->track];

    if (track->live && track->kind != info->kind)
        return "a live track changes its kind";
    track->time = track->live ? track->time : 0;
    track->kind = info->kind;
    track->live = true;
    return NULL;
}

static const char *check_nesting(struct ct_checked_track *track, const struct ct_event *event)
{
    if (event->kind == CT_BEGIN) {
        if (track->depth == CT_DEPTH_MAX ||
            !CT_RESERVE(track->sites, track->capacity, track->depth + 1))
            return "spans nest too deeply";
        track->sites[track->depth++] = event->site;
    }
    if ((event->kind == CT_END || event->kind == CT_ARG) && track->depth == 0)
        return "an end or an argument outside any span";
    if (event->kind == CT_END && track->sites[--track->depth] != event->site)
        return "an end has not its begin's site";
    if (event->kind == CT_TRACK_END && track->depth)
        return "a span is open at its track's end";
    track->live = event->kind != CT_TRACK_END;
    return NULL;
}

static bool advance(uint64_t *latest, uint64_t time)
{
    bool in_order = time >= *latest;

    *latest = time;
    return in_order;
}

static uint64_t *flow_time(struct ct_stream_checker *rules, uint64_t id)
{
    return ct_hash_table_get(&rules->flow_times, id, 0, sizeof(uint64_t));
}

static bool is_live(const struct ct_stream_checker *rules, uint32_t track)
{
    return track < rules->track_count && rules->tracks[track].live;
}

const char *ct_stream_check_event(struct ct_stream_checker *rules, const struct ct_event *event)
{
    const char *broken = NULL;

    if (!rules->in_window || event->time < rules->window_time)
        return "an event outside the window";
    if (!ct_kind_is_known(event->kind) || !has_valid_value(event) || !ct_site(event->site)->name)
        return "an event's kind, flags, site or value is unsound";
    if (event->kind == CT_PROGRESS ||
        (event->kind == CT_TRACK && (broken = check_declaration(rules, event))))
        return broken;
    if (!is_live(rules, event->track) || !is_live(rules, event->thread))
        return "an event on a track that is not live";

    struct ct_checked_track *track = &rules->tracks[event->track];
    bool is_flow = ct_event_is(event, CT_FLOW_MARKER);

    if (!advance(&track->time, event->time))
        return "time falls on a track";
    if (is_flow && !advance(flow_time(rules, event->value.id), event->time))
        return "the markers of a flow id are out of order";
    return check_nesting(track, event);
}
