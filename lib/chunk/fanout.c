#include "chunk/fanout.h"

static void release_pending(struct ct_fanout *fanout)
{
    while (fanout->pending_count)
        ct_chunk_unref(fanout->pending[--fanout->pending_count]);
}

void ct_fanout_free(struct ct_fanout *fanout)
{
    release_pending(fanout);
    ct_free(fanout->pending);
}

void ct_fanout_connect(struct ct_fanout *fanout, struct ct_chunk_sink *sink,
                       const struct ct_stream_point *point)
{
    sink->next = fanout->sinks;
    fanout->sinks = sink;
    ct_chunk_sink_start(sink, point);
}

void ct_fanout_disconnect(struct ct_fanout *fanout, struct ct_chunk_sink *sink,
                          const struct ct_stream_point *point, uint64_t time)
{
    struct ct_chunk_sink **link = &fanout->sinks;

    while (*link != sink)
        link = &(*link)->next;
    *link = sink->next;
    ct_chunk_sink_stop(sink, point, time);
}

bool ct_fanout_note(const struct ct_fanout *fanout, const struct ct_event *event)
{
    bool wants_flush = false;

    for (struct ct_chunk_sink *sink = fanout->sinks; sink; sink = sink->next)
        if (sink->calls->note)
            wants_flush |= sink->calls->note(sink, event);
    return wants_flush;
}

void ct_fanout_store(void *context, const struct ct_packed_chunk *packed)
{
    struct ct_fanout *fanout = context;
    struct ct_chunk *chunk = NULL;

    fanout->sequence += packed->counts.events;
    if (fanout->history && packed->counts.events)
        chunk = ct_history_add(fanout->history, packed, fanout->sequence);
    chunk = chunk ? ct_chunk_ref(chunk) : ct_chunk_new(packed, fanout->sequence);
    if (chunk && CT_RESERVE(fanout->pending, fanout->pending_capacity, fanout->pending_count + 1)) {
        fanout->pending[fanout->pending_count++] = chunk;
        return;
    }
    ct_chunk_unref(chunk);
    fanout->has_gap |= packed->counts.events > 0;
}

void ct_fanout_deliver(struct ct_fanout *fanout, struct ct_stream_point point)
{
    point.after_gap = fanout->has_gap;
    fanout->has_gap = false;
    for (struct ct_chunk_sink *sink = fanout->sinks; sink; sink = sink->next)
        ct_chunk_sink_write(sink, fanout->pending, fanout->pending_count, &point);
    release_pending(fanout);
    if (fanout->history)
        ct_history_advance(fanout->history, &point);
}
