#include "merge/marker_sorter.h"

#define UNSETTLED_MAX 16384 /* the most events that are held back, or overtaken by a marker */

static bool moves_with(const struct ct_event *event, uint32_t track)
{
    return event->kind == CT_TRACK || (event->track == track && event->kind != CT_PROGRESS);
}

/*
 * Moves a marker in front of all markers with later times. The events of its own track go with it,
 * and so do track declarations, so that each track stays in order.
 */
static void move_marker_forward(struct ct_marker_sorter *sorter, struct ct_event *events,
                                size_t marker)
{
    uint32_t track = events[marker].track;
    size_t first = marker;
    size_t passed = 0;

    for (size_t i = marker; i-- > 0 && marker - i < UNSETTLED_MAX;) {
        if (events[i].kind == CT_TRACK_END || events[i].kind == CT_SOURCE_STOP ||
            (ct_is_marker(&events[i]) && events[i].time <= events[marker].time))
            break;
        if (ct_is_marker(&events[i]))
            first = i;
    }
    if (first == marker || !CT_RESERVE(sorter->aside, sorter->aside_capacity, marker - first))
        return;
    for (size_t i = first; i <= marker; i++) {
        if (moves_with(&events[i], track))
            events[i - passed] = events[i];
        else
            sorter->aside[passed++] = events[i];
    }
    memcpy(events + marker + 1 - passed, sorter->aside, passed * sizeof *events);
}

size_t ct_marker_sorter_sort(struct ct_marker_sorter *sorter, struct ct_event_buffer *buffer,
                             uint64_t overdue)
{
    struct ct_event *events = buffer->events;
    size_t settled = 0;

    for (size_t i = sorter->seen; i < buffer->count; i++) {
        uint64_t time = events[i].time;

        if (!ct_is_marker(&events[i])) {
            if (events[i].kind == CT_PROGRESS || events[i].kind == CT_SOURCE_STOP)
                sorter->settled = CT_MAX(sorter->settled, time);
        } else if (time < sorter->latest_marker) {
            move_marker_forward(sorter, events, i);
        } else {
            sorter->latest_marker = time;
            sorter->settled = CT_MAX(sorter->settled, time - CT_MIN(time, CT_DISORDER_MAX));
        }
    }
    sorter->seen = buffer->count;
    overdue = CT_MAX(overdue, sorter->settled);
    if (sorter->latest_marker <= overdue)
        return buffer->count;
    while (settled < buffer->count &&
           !(ct_is_marker(&events[settled]) && events[settled].time > overdue))
        settled++;
    return buffer->count - settled > UNSETTLED_MAX ? buffer->count : settled;
}
