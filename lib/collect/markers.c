#include "collect/markers.h"

#include "collect/commit.h"
#include "collect/decode.h"
#include "collect/fibers.h"
#include "collect/run_time_names.h"
#include "record/producer.h"

#define LOOK_AHEAD 256  /* words of another ring in which a marker's cause is sought */
#define DEFERRALS_MAX 4 /* of one marker */

/* The marker that a reader is at. */
struct marker {
    unsigned code;
    uint64_t id;                /* 0 for CT_IS_FIBER_LEAVE, which has none */
    const struct ct_flow *flow; /* for a flow marker, the flow in flight with that id; or NULL */
};

static struct marker peek(const struct ct_drain *drain, const struct ct_ring_reader *reader)
{
    struct marker marker = {.code = *reader->at % CACTUS_TRACE_KINDS_};
    const struct ct_record_type *type = &ct_record_types[marker.code];

    if (type->traits & CT_RECORD_VALUE)
        marker.id = reader->at[2];
    if (type->kind != CT_NO_KIND) /* only flow markers yield an event of their own */
        marker.flow = ct_flow_matcher_find(&drain->flows, marker.id, 0);
    return marker;
}

/* Whether the marker's cause has been taken, or it needs none. */
static bool is_ready(const struct ct_drain *drain, const struct ct_ring_reader *reader,
                     const struct marker *marker)
{
    switch (marker->code) {
    case CACTUS_TRACE_IS_FLOW_BEGIN_:
        return !marker->flow;
    case CACTUS_TRACE_IS_FLOW_STEP_:
    case CACTUS_TRACE_IS_FLOW_END_:
        return marker->flow;
    case CACTUS_TRACE_IS_ASYNC_BEGIN_:
        return !ct_async_ranges_is_open(&drain->ranges, marker->id);
    case CACTUS_TRACE_IS_ASYNC_END_:
    case CT_IS_MUTED_ASYNC_END:
        return ct_async_ranges_is_open(&drain->ranges, marker->id);
    case CT_IS_FIBER_ENTER:
        return !ct_fiber_runs_elsewhere(drain, reader, marker->id);
    default:
        return true;
    }
}

/* Whether a record of the other reader's, with that code and id, would make `waiting` ready. */
static bool is_cause(const uint64_t *waiting, const struct ct_ring_reader *other, unsigned code,
                     uint64_t id)
{
    switch (*waiting % CACTUS_TRACE_KINDS_) {
    case CT_IS_FIBER_ENTER:
        return code == CT_IS_FIBER_LEAVE && ct_ring_reader_is_in_fiber(other) &&
               other->fiber == waiting[2];
    case CACTUS_TRACE_IS_FLOW_BEGIN_:
        return id == waiting[2] && code == CACTUS_TRACE_IS_FLOW_END_;
    case CACTUS_TRACE_IS_FLOW_STEP_:
    case CACTUS_TRACE_IS_FLOW_END_:
        return id == waiting[2] && code == CACTUS_TRACE_IS_FLOW_BEGIN_;
    case CACTUS_TRACE_IS_ASYNC_BEGIN_:
        return id == waiting[2] &&
               (code == CACTUS_TRACE_IS_ASYNC_END_ || code == CT_IS_MUTED_ASYNC_END);
    default:
        return id == waiting[2] && code == CACTUS_TRACE_IS_ASYNC_BEGIN_;
    }
}

/*
 * When the other reader will take the cause of `waiting`, a marker from `time`; or 0. This tries
 * every word as the start of a record: only a true cause has the right code, tick and id in a row.
 */
static uint64_t find_cause(const struct ct_drain *drain, const uint64_t *waiting, uint64_t time,
                           const struct ct_ring_reader *other)
{
    const uint64_t *end = other->head < other->at ? other->ring->end : other->head;
    const uint64_t *at = other->at;

    for (unsigned i = 0; i < LOOK_AHEAD; i++, at++) {
        if (at + 1 >= end && end != other->head) {
            at = other->ring->data;
            end = other->head;
        }
        if (at + 1 >= end)
            break;
        if (is_cause(waiting, other, *at % CACTUS_TRACE_KINDS_, at + 2 < end ? at[2] : 0) &&
            at[1] - waiting[1] < INT32_MAX && ct_drain_ns(drain, at[1]) <= time + CT_SKEW)
            return CT_MAX(ct_drain_ns(drain, at[1]), other->due);
    }
    return 0;
}

/*
 * Puts the earliest marker off until just after its cause. One with no cause in sight keeps its
 * turn, since other threads' markers would overtake all that its own thread recorded next.
 */
static bool defer(const struct ct_drain *drain, struct ct_ring_reader *reader)
{
    uint64_t time = ct_drain_ns(drain, reader->at[1]);

    for (size_t i = 1; i < drain->markers.count && reader->deferrals < DEFERRALS_MAX; i++) {
        const struct ct_ring_reader *other = drain->readers[drain->markers.entries[i].tie];
        uint64_t cause =
            other->due <= time + CT_SKEW ? find_cause(drain, reader->at, time, other) : 0;

        if (cause) {
            reader->deferrals++;
            reader->due = cause + 1;
            return true;
        }
    }
    return false;
}

/* Turns the reader's marker into events. Returns the next record. */
static const uint64_t *take(struct ct_drain *drain, struct ct_ring_reader *reader,
                            const struct marker *marker)
{
    struct ct_event event = ct_ring_reader_event(drain, reader, CT_BEGIN, reader->due);

    if (marker->code == CT_IS_FIBER_LEAVE) {
        ct_fiber_leave(drain, reader, event.time, 0);
        return reader->at + 2;
    }

    const uint64_t *next =
        reader->at + (marker->code == CT_IS_FIBER_ENTER ? CT_FIBER_ENTRY_WORDS : 3);

    event.site = ct_site_cache_find(&drain->sites, *reader->at);
    event.value.id = marker->id;
    if (ct_has_run_time_name(reader, next))
        next = ct_run_time_name_as_site(drain, &event, next);
    switch (marker->code) {
    case CT_IS_FIBER_ENTER:
        ct_fiber_enter(drain, reader, event.site, marker->id, reader->at[3], event.time);
        break;
    case CACTUS_TRACE_IS_ASYNC_BEGIN_:
        if (ct_async_ranges_begin(&drain->ranges, &event))
            drain->event_count++;
        else
            reader->unreported.events++;
        break;
    case CACTUS_TRACE_IS_ASYNC_END_:
    case CT_IS_MUTED_ASYNC_END:
        if (!ct_async_ranges_end(&drain->ranges, &event) && marker->code != CT_IS_MUTED_ASYNC_END)
            drain->misuse[CT_RANGE_END_WITHOUT_BEGIN]++;
        break;
    default:
        event.kind = ct_record_types[marker->code].kind;
        if (marker->flow)
            event.time = CT_MAX(event.time, marker->flow->last_time + 1);
        ct_flow_matcher_match(&drain->flows, &event, 0, 0);
        ct_drain_put(drain, &event);
    }
    return next;
}

void ct_markers_merge(struct ct_drain *drain)
{
    struct ct_min_heap *heap = &drain->markers;

    /* If memory is short, a reader stays at its marker until the next pass. */
    heap->count = 0;
    for (size_t i = 0; i < drain->reader_count; i++)
        if (ct_decode_until_marker(drain, drain->readers[i]))
            ct_min_heap_push(heap, (struct ct_min_heap_entry){drain->readers[i]->due, i});
    while (heap->count) {
        uint64_t index = heap->entries[0].tie;
        struct ct_ring_reader *reader = drain->readers[index];
        struct marker marker = peek(drain, reader);
        bool ready = is_ready(drain, reader, &marker);

        /* Its cause may lie past the horizon. All other markers are later, so they wait too. */
        if (!ready && !reader->deferrals && reader->due + CT_SKEW > drain->timebase.to.ns)
            return;
        if (ready || !defer(drain, reader)) {
            reader->at = take(drain, reader, &marker);
            ct_commit_consume(drain, reader);
            if (!ct_decode_until_marker(drain, reader)) {
                ct_min_heap_pop(heap);
                continue;
            }
        }
        ct_min_heap_replace_first(heap, (struct ct_min_heap_entry){reader->due, index});
    }
}
