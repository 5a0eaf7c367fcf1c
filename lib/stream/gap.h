/*
 * A gap is a stretch of time for which a trace lacks events that were lost after the rings: in an
 * output, a file or a merge. Unlike a drop, it is of no one thread, and its size may be unknown.
 *
 * Whoever finds a gap adds a CT_GAP at its start, ahead of every event that follows the loss. The
 * event has a lane to itself, since a thread's track may already be past that time.
 */
#pragma once

#include "stream/event.h"

/* Files store these numbers, and JSON the names that kind_table.c gives them. */
enum ct_gap_cause {
    CT_GAP_UNKNOWN,
    CT_GAP_DAMAGE, /* unlike the others, it is of all the processes in the trace */
    CT_GAP_NO_END,
    CT_GAP_OUTPUT_FAILED,
    CT_GAP_MISSING_FILE,
    CT_GAP_SIZE_LIMIT,
    CT_GAP_NO_ANSWER,
    CT_GAP_FLOW_LIMIT,   /* found by an analysis, and in no stream */
    CT_GAP_TRACING_OFF,  /* no loss, but nothing can be measured across it either */
    CT_GAP_BRANCH_LIMIT, /* as CT_GAP_FLOW_LIMIT */
    CT_GAP_CAUSE_COUNT
};

/* NULL ends them. */
extern const char *const ct_gap_cause_names[CT_GAP_CAUSE_COUNT + 1];

enum ct_gap_flag {
    CT_GAP_HAS_END = 1 << 0,   /* `duration` is known. If not, the gap lasts to the trace's end */
    CT_GAP_HAS_COUNT = 1 << 1, /* `events` is known */
};

struct ct_gap {
    uint64_t flags;
    uint64_t cause;
    uint64_t duration; /* ns */
    uint64_t events;   /* a span counts as two */
};

#define CT_GAP_LANE_TID INT32_MAX

/* The declaration of the lane, the CT_GAP, and the lane's end. They point into the struct. */
struct ct_gap_events {
    struct ct_event events[3];
    struct ct_track lane;
    struct ct_gap gap;
};

/* `track` is any number that is not live. It is free again after the three events. */
static inline void ct_gap_events_init(struct ct_gap_events *out, uint32_t track,
                                      const struct ct_process *process, uint64_t time,
                                      struct ct_gap gap)
{
    out->lane = (struct ct_track){*process, CT_FIBER_LANE, CT_GAP_LANE_TID, "gaps"};
    out->gap = gap;
    out->events[0] = ct_track_event(track, time, &out->lane);
    out->events[1] = ct_event_with(CT_GAP, track, time, &out->gap, sizeof out->gap);
    out->events[2] = ct_event_at(CT_TRACK_END, track, time);
}

/* The last time that the gap of a CT_GAP covers. */
static inline uint64_t ct_gap_end(const struct ct_event *event)
{
    const struct ct_gap *gap = event->value.payload;
    uint64_t end;

    if (!(gap->flags & CT_GAP_HAS_END) || __builtin_add_overflow(event->time, gap->duration, &end))
        return UINT64_MAX;
    return end;
}
