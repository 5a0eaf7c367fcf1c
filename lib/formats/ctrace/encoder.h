/* Encodes a window's events as .ctrace blocks, in memory. */
#pragma once

#include "formats/ctrace/block.h"
#include "formats/ctrace/dictionary_writer.h"

#define CT_BLOCK_TARGET_MAX (128 * CT_KIB)

/* The most by which a block can exceed its target size, compressed or not. */
#define CT_BLOCK_EXCESS (CT_DICTIONARY_SLACK + 20 * CT_KIB)

struct ct_encoder;

/* A block is full at `target` bytes before compression. Returns NULL if memory is short. */
struct ct_encoder *ct_encoder_new(size_t target);
void ct_encoder_free(struct ct_encoder *encoder);

void ct_encoder_start(struct ct_encoder *encoder, const struct ct_window *window);

/* Returns how many events it added (fewer than `count` if the block is full), or -ENOMEM. */
ptrdiff_t ct_encoder_add(struct ct_encoder *encoder, const struct ct_event *events, size_t count);

struct ct_encoder_counts {
    size_t events, progress_events; /* in the block so far; the first includes the second */
    uint64_t progress;              /* the time of the latest CT_PROGRESS in the window, or 0 */
};

struct ct_encoder_counts ct_encoder_counts(const struct ct_encoder *encoder);

/*
 * Each completes the current block, and returns its bytes, which are valid until the next block is
 * completed. ct_encoder_stop() also marks it as the window's last.
 */
struct ct_byte_reader ct_encoder_seal(struct ct_encoder *encoder);
struct ct_byte_reader ct_encoder_stop(struct ct_encoder *encoder, uint64_t time);
