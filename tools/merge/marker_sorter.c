#include "merge/marker_sorter.h"

#define UNSETTLED_MAX 16384 /* events */

static bool moves_with(const struct ct_event *event, uint32_t track)
{
    return event->kind == CT_TRACK || (event->track == track && event->kind != CT_PROGRESS);
}

/* Moves a marker in front of all later ones, and with it what its own track has in between. */
static void hoist(struct ct_marker_sorter *order, struct ct_event *events, size_t marker)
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
    if (first == marker || !CT_RESERVE(order->aside, order->aside_capacity, marker - first))
        return;
    for (size_t i = first; i <= marker; i++) {
        if (moves_with(&events[i], track))
            events[i - passed] = events[i];
        else
            order->aside[passed++] = events[i];
    }
    memcpy(events + marker + 1 - passed, order->aside, passed * sizeof *events);
}

size_t ct_marker_sorter_settle(struct ct_marker_sorter *order, struct ct_spool *spool,
                               uint64_t overdue)
{
    struct ct_event *events = spool->events;
    size_t settled = 0;

    for (size_t i = order->seen; i < spool->count; i++) {
        uint64_t time = events[i].time;

        if (events[i].kind == CT_PROGRESS || events[i].kind == CT_SOURCE_STOP) {
            order->settled = CT_MAX(order->settled, time);
        } else if (ct_is_marker(&events[i]) && time < order->latest_marker) {
            hoist(order, events, i);
        } else if (ct_is_marker(&events[i])) {
            order->latest_marker = time;
            order->settled = CT_MAX(order->settled, time - CT_MIN(time, CT_DISORDER_MAX));
        }
    }
    order->seen = spool->count;
    overdue = CT_MAX(overdue, order->settled);
    if (order->latest_marker <= overdue)
        return spool->count;
    while (settled < spool->count &&
           !(ct_is_marker(&events[settled]) && events[settled].time > overdue))
        settled++;
    return spool->count - settled > UNSETTLED_MAX ? spool->count : settled;
}

void ct_marker_sorter_free(struct ct_marker_sorter *order)
{
    ct_free(order->aside);
}
