/*
 * Passes on what the drain has packed. That happens only between two records, where the drain's
 * state agrees with its chunks: when a chunk is full, and about every 60 ms.
 *
 * With a black box, each record must at all times be either in its ring or in the history, and the
 * checkpoint must say which. So a commit first stores the chunks, then the checkpoint, and only
 * then frees the rings' room.
 */
#pragma once

#include "collect/drain_state.h"

/* Sets the drain up to pack its builder's events. False if memory is short. */
bool ct_commit_init(struct ct_drain *drain, size_t chunk_bytes);

/* Seals the open chunk and delivers it. `flush` is that of struct ct_stream_point. */
void ct_commit(struct ct_drain *drain, bool flush);

/* At the end of a pass: commits, if it is time. */
void ct_commit_if_due(struct ct_drain *drain);

/* The reader's records before `at` have been packed. */
static inline void ct_commit_consume(const struct ct_drain *drain,
                                     const struct ct_ring_reader *reader)
{
    if (!drain->holds_records)
        ct_ring_consume(reader->ring, reader->at);
}

/* A ring has been read to its end, and is to be retired. */
void ct_commit_finish_ring(struct ct_drain *drain, struct ct_ring *ring);

/* How many more bytes belong in the open chunk. */
static inline size_t ct_commit_room(const struct ct_drain *drain)
{
    return drain->chunk_bytes - CT_MIN(ct_encoder_size(&drain->encoder), drain->chunk_bytes);
}

struct ct_stream_point ct_commit_point(const struct ct_drain *drain);
