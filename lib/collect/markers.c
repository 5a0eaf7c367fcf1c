/*
 * Flows, async ranges and fibers tie threads together, so their markers are taken in time order
 * across all rings. Everything between two markers is read in one run.
 */
#include "collect/state.h"

#define LOOK_AHEAD 256 /* words of another ring in which a marker's cause is sought */
#define DEFERRALS_MAX 4

static void sift_down(struct ct_ring_reader **heap, size_t count, size_t at)
{
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        struct ct_ring_reader *parent = heap[at];

        child += child + 1 < count && heap[child + 1]->due < heap[child]->due;
        if (parent->due <= heap[child]->due)
            return;
        heap[at] = heap[child];
        heap[child] = parent;
    }
}

/* Whether what must come before this marker has. If not, it may be on a core that runs ahead. */
static bool is_ready(const struct ct_drain *drain, const struct ct_ring_reader *reader,
                     unsigned kind)
{
    switch (kind) {
    case CACTUS_TRACE_IS_FLOW_BEGIN_:
        return !ct_hash_table_find_any(&drain->flows.open, reader->at[2]);
    case CACTUS_TRACE_IS_FLOW_STEP_:
    case CACTUS_TRACE_IS_FLOW_END_:
        return ct_hash_table_find_any(&drain->flows.open, reader->at[2]);
    case CACTUS_TRACE_IS_ASYNC_BEGIN_:
        return !ct_async_ranges_is_open(&drain->ranges, reader->at[2]);
    case CACTUS_TRACE_IS_ASYNC_END_:
    case CT_IS_MUTED_ASYNC_END:
        return ct_async_ranges_is_open(&drain->ranges, reader->at[2]);
    case CT_IS_FIBER_ENTER:
        return !ct_fiber_is_running(drain, reader, reader->at[2]);
    default:
        return true;
    }
}

/* Whether a record of the other reader's, with that kind and id, would make the marker ready. */
static bool is_cause(const uint64_t *marker, const struct ct_ring_reader *other, unsigned kind,
                     uint64_t id)
{
    switch (*marker % CACTUS_TRACE_KINDS_) {
    case CT_IS_FIBER_ENTER:
        return kind == CT_IS_FIBER_LEAVE && other->track != other->thread &&
               other->fiber == marker[2];
    case CACTUS_TRACE_IS_FLOW_BEGIN_:
        return id == marker[2] && kind == CACTUS_TRACE_IS_FLOW_END_;
    case CACTUS_TRACE_IS_FLOW_STEP_:
    case CACTUS_TRACE_IS_FLOW_END_:
        return id == marker[2] && kind == CACTUS_TRACE_IS_FLOW_BEGIN_;
    case CACTUS_TRACE_IS_ASYNC_BEGIN_:
        return id == marker[2] &&
               (kind == CACTUS_TRACE_IS_ASYNC_END_ || kind == CT_IS_MUTED_ASYNC_END);
    default:
        return id == marker[2] && kind == CACTUS_TRACE_IS_ASYNC_BEGIN_;
    }
}

/*
 * When the other reader will take the cause of a marker from `time`, or 0. This does not follow the
 * records' lengths: no other words have the right kind, tick and id in a row.
 */
static uint64_t find_cause(const struct ct_drain *drain, const uint64_t *marker, uint64_t time,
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
        if (is_cause(marker, other, *at % CACTUS_TRACE_KINDS_, at + 2 < end ? at[2] : 0) &&
            at[1] - marker[1] < INT32_MAX && ct_drain_ns(drain, at[1]) <= time + CT_SKEW)
            return CT_MAX(ct_drain_ns(drain, at[1]), other->due);
    }
    return 0;
}

static void put_flow(struct ct_drain *drain, struct ct_event *event, enum ct_kind kind)
{
    const struct ct_flow *flow = ct_hash_table_find_any(&drain->flows.open, event->value.id);

    event->kind = (uint8_t)kind;
    if (flow)
        event->time = CT_MAX(event->time, flow->last_time + 1);
    ct_flow_matcher_match(&drain->flows, event, 0);
    drain->totals.events += ct_stream_builder_put(&drain->timeline, event);
}

static void take(struct ct_drain *drain, struct ct_ring_reader *reader, unsigned kind)
{
    const uint64_t *record = reader->at;
    struct ct_event event = ct_ring_reader_event(drain, reader, CT_BEGIN, reader->due);

    if (kind == CT_IS_FIBER_LEAVE) {
        ct_fiber_leave(drain, reader, event.time, 0);
        reader->at += 2;
        return;
    }
    event.site = ct_site_cache_find(&drain->sites, record[0]);
    event.value.id = record[2];
    reader->at += kind == CT_IS_FIBER_ENTER ? CT_FIBER_ENTRY_WORDS : 3;
    switch (kind) {
    case CT_IS_FIBER_ENTER:
        ct_fiber_enter(drain, reader, event.site, record[2], record[3], event.time);
        break;
    case CACTUS_TRACE_IS_ASYNC_BEGIN_:
        if (ct_async_ranges_begin(&drain->ranges, &event))
            drain->totals.events++;
        else
            reader->unreported.events++;
        break;
    case CACTUS_TRACE_IS_ASYNC_END_:
    case CT_IS_MUTED_ASYNC_END:
        if (!ct_async_ranges_end(&drain->ranges, &event) && kind != CT_IS_MUTED_ASYNC_END)
            drain->misuse[CT_RANGE_END_WITHOUT_BEGIN]++;
        break;
    default:
        put_flow(drain, &event, ct_record_types[kind].kind);
    }
}

/*
 * Puts the first marker off until just after its cause. One with no cause in sight keeps its turn,
 * since other threads' markers would overtake all that its own thread recorded next.
 */
static bool defer(const struct ct_drain *drain, struct ct_ring_reader **heap, size_t count)
{
    struct ct_ring_reader *reader = heap[0];
    uint64_t time = ct_drain_ns(drain, reader->at[1]);

    for (size_t i = 1; i < count && reader->deferrals < DEFERRALS_MAX; i++) {
        uint64_t cause =
            heap[i]->due <= time + CT_SKEW ? find_cause(drain, reader->at, time, heap[i]) : 0;

        if (cause) {
            reader->deferrals++;
            reader->due = cause + 1;
            return true;
        }
    }
    return false;
}

/* Takes the reader's marker, and says whether it has another for this pass. */
static bool advance(struct ct_drain *drain, struct ct_ring_reader *reader, unsigned kind)
{
    take(drain, reader, kind);
    ct_ring_consume(reader->ring, reader->at);
    return ct_ring_reader_run(drain, reader);
}

void ct_markers_merge(struct ct_drain *drain)
{
    struct ct_ring_reader **heap = drain->waiting;
    size_t count = 0;

    for (size_t i = 0; i < drain->reader_count; i++)
        if (ct_ring_reader_run(drain, drain->readers[i]))
            heap[count++] = drain->readers[i];
    for (size_t i = count / 2; i-- > 0;)
        sift_down(heap, count, i);
    while (count) {
        unsigned kind = *heap[0]->at % CACTUS_TRACE_KINDS_;
        bool ready = is_ready(drain, heap[0], kind);

        /* Its cause may lie past the horizon, and every other marker is later. */
        if (!ready && !heap[0]->deferrals && heap[0]->due + CT_SKEW > drain->timebase.to.ns)
            return;
        if ((ready || !defer(drain, heap, count)) && !advance(drain, heap[0], kind))
            heap[0] = heap[--count];
        sift_down(heap, count, 0);
    }
}
