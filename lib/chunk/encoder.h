/* Packs a stream of events into chunks. */
#pragma once

#include "chunk/delta_predictor.h"
#include "chunk/dictionary_writer.h"

/* The most that a chunk should hold before compression. */
#define CT_CHUNK_TARGET_MAX (128 * CT_KIB)

/* A run of spans, or one record, may go this far past the size at which a chunk is committed. */
#define CT_CHUNK_MARGIN (12 * CT_KIB)

/* What a chunk holds, so that it can be counted without being decoded. */
struct ct_chunk_counts {
    uint64_t events;        /* all but CT_PROGRESS. A chunk with none is "idle" */
    struct ct_loss content; /* what a CT_DROPPED would have to count in its place */
};

struct ct_packed_chunk {
    const uint8_t *data; /* valid only during the call; NULL if memory was too short for it */
    size_t size;
    struct ct_chunk_counts counts;
};

/* Set the first four fields, zero the rest, and call ct_encoder_start(). */
struct ct_encoder {
    struct ct_stream_state *state; /* the caller's, which the encoder keeps up to date */
    size_t target;                 /* a chunk of this many bytes is sealed before the next event */
    void (*take)(void *context, const struct ct_packed_chunk *chunk);
    void *context;

    struct ct_chunk_counts counts; /* of the open chunk */
    bool has_events;               /* if only a CT_PROGRESS */
    /* The rest is private, but for span_run.h. */
    struct ct_buffer columns[CT_COLUMN_COUNT]; /* the dictionary writer has the first */
    uint64_t start_time, clock;                /* of the chunk's first and last events */
    uint32_t track, thread;                    /* as the steps so far have set them */
    struct ct_dictionary_writer dictionary;
    struct ct_delta_predictor predictor;
    uint32_t *saved_in_chunk; /* by track: the last chunk that has its state record */
    size_t saved_capacity;
    struct ct_process process;
    struct ct_buffer planes, packed; /* for split_reals(), and for the sealed chunk */
};

/* Its buffers grow as needed. This makes room at once for chunks of `bytes`. False if it cannot. */
bool ct_encoder_reserve(struct ct_encoder *encoder, size_t bytes);
void ct_encoder_free(struct ct_encoder *encoder);

/* Discards the open chunk, and begins one of a window of that process. */
void ct_encoder_start(struct ct_encoder *encoder, const struct ct_process *process);

/* False, with nothing added, if memory is short or ct_stream_state_apply() refuses the event. */
bool ct_encoder_put(struct ct_encoder *encoder, const struct ct_event *event);

/* Puts what ct_stream_state_resume() gives for `from`, into an empty state. False as above. */
bool ct_encoder_resume(struct ct_encoder *encoder, const struct ct_stream_state *from,
                       uint64_t time);

/* Puts what ct_stream_state_cut() gives for its own state. False as above. */
bool ct_encoder_cut(struct ct_encoder *encoder, uint64_t time);

/* Passes the open chunk to `take`, even if it is empty, and begins the next. */
void ct_encoder_seal(struct ct_encoder *encoder);

/* The same, unless it is empty. */
static inline void ct_encoder_flush(struct ct_encoder *encoder)
{
    if (encoder->has_events)
        ct_encoder_seal(encoder);
}

/* Of the open chunk, before compression. */
static inline size_t ct_encoder_size(const struct ct_encoder *encoder)
{
    size_t size = encoder->dictionary.column.length;

    for (int i = CT_COLUMN_STEPS; i < CT_COLUMN_COUNT; i++)
        size += encoder->columns[i].length;
    return size;
}
