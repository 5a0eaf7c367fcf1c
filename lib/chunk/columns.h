/* Compresses a chunk's columns into one string of bytes, and back. */
#pragma once

#include "base/buffer.h"
#include "chunk/format.h"
#include "chunk/varint.h"

/* The most that packing adds to the size of the columns. */
#define CT_COLUMNS_OVERHEAD (CT_COLUMN_COUNT * (CT_UINT_MAX_SIZE + 4))

/* Returns the end of what it wrote. */
uint8_t *ct_columns_pack(uint8_t *out, const struct ct_byte_reader columns[CT_COLUMN_COUNT],
                         bool compress);

/* The columns point into `room`. False if the chunk is malformed, or memory is short. */
bool ct_columns_unpack(struct ct_byte_reader chunk, struct ct_buffer *room,
                       struct ct_byte_reader columns[CT_COLUMN_COUNT]);
