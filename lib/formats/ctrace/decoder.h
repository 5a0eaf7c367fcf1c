/* Decodes .ctrace blocks into events, a batch at a time. */
#pragma once

#include "formats/ctrace/delta_predictor.h"
#include "formats/ctrace/validator.h"

struct ct_decoder {
    struct ct_validator validator; /* holds the events; the caller starts it for each window */
    struct ct_dictionary dictionary;
    uint64_t decoded; /* events of this block so far, not counting CT_PROGRESS or repairs */
    uint64_t unknown; /* events of kinds that a later release added, in dictionary blocks */
    bool malformed;   /* the rest of this block is left out */
    /* The rest is private. */
    struct ct_byte_reader columns[CT_COLUMN_COUNT];
    size_t next_saved_track, next_real;
    struct ct_delta_predictor predictor;
    uint64_t clock;
    uint32_t track, thread;
    uint64_t words[CT_BATCH_EVENTS][CT_FIELDS_MAX]; /* the payloads of the batch */
    size_t unpacked_max;
    uint8_t unpacked[];
};

/* For blocks that unpack to at most `block_max` bytes. NULL if memory is short. */
struct ct_decoder *ct_decoder_new(size_t block_max);
void ct_decoder_free(struct ct_decoder *decoder);

/* Unpacks a block; `payload` is not needed afterwards. False if it is malformed. */
bool ct_decoder_load(struct ct_decoder *decoder, struct ct_byte_reader payload);

/* Decodes the next events into `validator.events`. Returns how many: 0 at the block's end. */
size_t ct_decoder_next(struct ct_decoder *decoder);
