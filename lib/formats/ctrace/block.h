/* The framing of a .ctrace block: its header, its checksums, and its position in a window. */
#pragma once

#include "chunk/format.h"
#include "chunk/varint.h"

#define CT_CTRACE_MAGIC "\211CTRACE\n"
#define CT_CTRACE_MAGIC_SIZE 8
#define CT_CTRACE_VERSION 2
#define CT_BLOCK_OF_EVENTS 1
#define CT_BLOCK_HEADER_SIZE 24
#define CT_PAYLOAD_MAX CT_MIB

/* The most bytes of a block that come before its chunk. */
#define CT_BLOCK_PREFIX_MAX (CT_BLOCK_HEADER_SIZE + 8 * CT_UINT_MAX_SIZE)

struct ct_block_header {
    unsigned version;
    unsigned type;
    uint32_t size; /* of the payload, like the checksum */
    uint32_t checksum;
};

/* XXH32 with seed 0. */
uint32_t ct_checksum(const uint8_t *data, size_t size);

/* Writes the header at `block`. The payload must already follow it. */
void ct_block_header_write(uint8_t *block, unsigned version, unsigned type, size_t payload_size);

/* Parses CT_BLOCK_HEADER_SIZE bytes. False if their magic number or their checksum is wrong. */
bool ct_block_header_read(const uint8_t *block, struct ct_block_header *header);

/*
 * The start of a payload, from version 2 on. The window's process is left to the chunk, which
 * follows. Writing returns the new end, and reading sets `bad` on failure.
 */
uint8_t *ct_block_position_write(uint8_t *out, const struct ct_block_position *position);
void ct_block_position_read(struct ct_byte_reader *payload, struct ct_block_position *position);
