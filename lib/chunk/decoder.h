/* Decodes chunks into events, a batch at a time: for the outputs and the command alike. */
#pragma once

#include "base/buffer.h"
#include "chunk/delta_predictor.h"
#include "chunk/validator.h"

struct ct_decoder {
    struct ct_validator validator; /* holds the events; the caller starts it for each window */
    struct ct_dictionary dictionary;
    uint64_t decoded; /* events of this chunk so far, not counting CT_PROGRESS or repairs */
    uint64_t unknown; /* events of kinds that a later release added, in all chunks */
    bool malformed;   /* the rest of this chunk is left out */
    /* The rest is private. */
    struct ct_byte_reader columns[CT_COLUMN_COUNT];
    size_t next_saved_track, next_real;
    struct ct_delta_predictor predictor;
    uint64_t clock;
    uint32_t track, thread;
    uint64_t words[CT_BATCH_EVENTS][CT_FIELDS_MAX]; /* the payloads of the batch */
    struct ct_buffer unpacked;
};

/* It has room for chunks that unpack to `chunk_bytes`, and grows. NULL if memory is short. */
struct ct_decoder *ct_decoder_new(size_t chunk_bytes);
void ct_decoder_free(struct ct_decoder *decoder);

/* `chunk` is not needed afterwards. False if it is malformed, or memory is short. */
bool ct_decoder_load(struct ct_decoder *decoder, struct ct_byte_reader chunk);

/* Decodes the next events into `validator.events`. Returns how many: 0 at the chunk's end. */
size_t ct_decoder_next(struct ct_decoder *decoder);
