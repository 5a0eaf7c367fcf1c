/* The framing of a .ctrace block: its header, its checksums, and the compression of its columns. */
#pragma once

#include <lz4.h>

#include "formats/ctrace/format.h"
#include "formats/ctrace/varint.h"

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

/* Writes a block of events, and returns its size. If `scratch` is NULL, nothing is compressed. */
size_t ct_block_pack(uint8_t *block, const struct ct_byte_reader columns[CT_COLUMN_COUNT],
                     LZ4_stream_t *scratch);

/* Unpacks the columns into `room`. False if the payload is malformed, or they do not fit. */
bool ct_block_unpack(struct ct_byte_reader payload, uint8_t *room, size_t room_size,
                     struct ct_byte_reader columns[CT_COLUMN_COUNT]);
