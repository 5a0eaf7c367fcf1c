/*
 * Flows, async ranges and fibers tie threads together, so their markers are taken in time order
 * across all rings. Everything between two markers is read in one run.
 */
#include "drain/state.h"

static void sift_down(struct ct_reader **heap, size_t count, size_t at)
{
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        struct ct_reader *parent = heap[at];

        child += child + 1 < count && heap[child + 1]->due < heap[child]->due;
        if (parent->due <= heap[child]->due)
            return;
        heap[at] = heap[child];
        heap[child] = parent;
    }
}

/* Whether what must come before this marker has. If not, it may be on a core that runs ahead. */
static bool is_ready(const struct ct_drain *drain, const struct ct_reader *reader, unsigned kind)
{
    switch (kind) {
    case CACTUS_TRACE_IS_FLOW_BEGIN_:
        return !ct_table_find_any(&drain->flows.open, reader->at[2]);
    case CACTUS_TRACE_IS_FLOW_STEP_:
    case CACTUS_TRACE_IS_FLOW_END_:
        return ct_table_find_any(&drain->flows.open, reader->at[2]);
    case CACTUS_TRACE_IS_ASYNC_BEGIN_:
        return !ct_ranges_is_open(&drain->ranges, reader->at[2]);
    case CACTUS_TRACE_IS_ASYNC_END_:
    case CT_IS_MUTED_ASYNC_END:
        return ct_ranges_is_open(&drain->ranges, reader->at[2]);
    case CT_IS_FIBER_ENTER:
        return !ct_fiber_is_running(drain, reader, reader->at[2]);
    default:
        return true;
    }
}

static void put_flow(struct ct_drain *drain, struct ct_event *event, enum ct_kind kind)
{
    const struct ct_flow *flow = ct_table_find_any(&drain->flows.open, event->value.id);

    event->kind = (uint8_t)kind;
    if (flow)
        event->time = CT_MAX(event->time, flow->last_time + 1);
    ct_flows_match(&drain->flows, event, 0);
    drain->totals.events += ct_timeline_put(&drain->timeline, event);
}

static void take(struct ct_drain *drain, struct ct_reader *reader, unsigned kind)
{
    const uint64_t *record = reader->at;
    struct ct_event event = ct_reader_event(drain, reader, CT_BEGIN, ct_drain_ns(drain, record[1]));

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
        if (ct_ranges_begin(&drain->ranges, &event))
            drain->totals.events++;
        else
            reader->unreported.events++;
        break;
    case CACTUS_TRACE_IS_ASYNC_END_:
    case CT_IS_MUTED_ASYNC_END:
        if (!ct_ranges_end(&drain->ranges, &event) && kind != CT_IS_MUTED_ASYNC_END)
            drain->misuse[CT_RANGE_END_WITHOUT_BEGIN]++;
        break;
    case CACTUS_TRACE_IS_FLOW_BEGIN_:
        put_flow(drain, &event, CT_FLOW_BEGIN);
        break;
    default:
        put_flow(drain, &event, kind == CACTUS_TRACE_IS_FLOW_STEP_ ? CT_FLOW_STEP : CT_FLOW_END);
    }
}

/* Takes or puts off the reader's marker, and says whether it has another for this pass. */
static bool advance(struct ct_drain *drain, struct ct_reader *reader)
{
    unsigned kind = *reader->at % CACTUS_TRACE_KINDS_;

    if (!reader->deferred && !is_ready(drain, reader, kind)) {
        reader->deferred = true;
        reader->due += CT_SKEW;
        return true;
    }
    if (reader->deferred && reader->due > drain->timebase.to.ns)
        return false;
    reader->deferred = false;
    take(drain, reader, kind);
    ct_ring_consume(reader->ring, reader->at);
    return ct_reader_run(drain, reader);
}

void ct_markers_merge(struct ct_drain *drain)
{
    struct ct_reader **heap = drain->waiting;
    size_t count = 0;

    for (size_t i = 0; i < drain->reader_count; i++)
        if (ct_reader_run(drain, drain->readers[i]))
            heap[count++] = drain->readers[i];
    for (size_t i = count / 2; i-- > 0;)
        sift_down(heap, count, i);
    while (count) {
        if (!advance(drain, heap[0]))
            heap[0] = heap[--count];
        sift_down(heap, count, 0);
    }
}
