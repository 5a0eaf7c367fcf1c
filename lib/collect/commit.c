#include "collect/commit.h"

#include "collect/checkpoint.h"
#include "record/registry.h"

/* This plus the drain's period must stay below 100 ms, the most that a killed program may lose. */
#define FLUSH_PERIOD (60 * CT_MS)

static bool pack_event(struct ct_stream_builder *builder, const struct ct_event *event)
{
    struct ct_drain *drain = CT_CONTAINER(builder, struct ct_drain, builder);

    if (!ct_encoder_put(&drain->encoder, event))
        return false;
    drain->needs_flush = true;
    if (event->kind != CT_BEGIN && event->kind != CT_END)
        drain->flush_wanted |= ct_fanout_note(drain->fanout, event);
    return true;
}

bool ct_commit_init(struct ct_drain *drain, size_t chunk_bytes)
{
    drain->builder.add = pack_event;
    drain->chunk_bytes = chunk_bytes;
    drain->encoder = (struct ct_encoder){.state = &drain->builder.state,
                                         .target = chunk_bytes + CT_CHUNK_MARGIN,
                                         .take = ct_fanout_store,
                                         .context = drain->fanout};
    return ct_encoder_reserve(&drain->encoder, drain->encoder.target);
}

struct ct_stream_point ct_commit_point(const struct ct_drain *drain)
{
    return (struct ct_stream_point){.state = &drain->builder.state,
                                    .window = {drain->floor, drain->process},
                                    .sequence = drain->fanout->sequence};
}

void ct_commit_finish_ring(struct ct_drain *drain, struct ct_ring *ring)
{
    struct ct_ring **link = &drain->finished;

    if (!drain->holds_records) {
        ct_registry_retire(ring);
        return;
    }
    while (*link)
        link = &(*link)->next_finished;
    *link = ring;
    ring->next_finished = NULL;
}

static void release_records(struct ct_drain *drain)
{
    for (size_t i = 0; i < drain->reader_count; i++)
        ct_ring_consume(drain->readers[i]->ring, drain->readers[i]->at);
    for (struct ct_ring *ring; (ring = drain->finished);) {
        drain->finished = ring->next_finished;
        ct_registry_retire(ring);
    }
}

void ct_commit(struct ct_drain *drain, bool flush)
{
    ct_encoder_flush(&drain->encoder);
    if (drain->checkpoints) {
        if (drain->open)
            ct_checkpoint_save(drain);
        release_records(drain);
    }

    struct ct_stream_point point = ct_commit_point(drain);

    point.flush = flush;
    if (flush) {
        drain->flushed_at = drain->timebase.to.ns;
        drain->needs_flush = drain->flush_wanted = false;
    }
    ct_fanout_deliver(drain->fanout, point);
}

static bool holds_much(const struct ct_drain *drain)
{
    for (size_t i = 0; i < drain->reader_count && drain->holds_records; i++) {
        const struct ct_ring *ring = drain->readers[i]->ring;

        if (ct_ring_distance(ring, ct_ring_tail(ring), drain->readers[i]->at) >
            ct_ring_words(ring) / 16)
            return true;
    }
    return drain->finished != NULL;
}

void ct_commit_if_due(struct ct_drain *drain)
{
    if (drain->flush_wanted ||
        (drain->needs_flush && drain->timebase.to.ns - drain->flushed_at >= FLUSH_PERIOD))
        ct_commit(drain, true);
    else if (holds_much(drain))
        ct_commit(drain, false);
}
