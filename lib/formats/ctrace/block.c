#include "formats/ctrace/block.h"

/* From the header alone, so that programs have no further library to link. */
#define XXH_INLINE_ALL
#define XXH_NO_LONG_LONG
#include <xxhash.h>

#define CHECKED_SIZE (CT_BLOCK_HEADER_SIZE - 4)
#define STORED_SIZE_WIDTH 4
#define COMPRESSED_TIMES_MAX (16 * CT_KIB)

uint32_t ct_checksum(const uint8_t *data, size_t size)
{
    return XXH32(data, size, 0);
}

void ct_block_header_write(uint8_t *block, unsigned version, unsigned type, size_t payload_size)
{
    uint8_t *out = ct_store_bytes(block, CT_CTRACE_MAGIC, CT_CTRACE_MAGIC_SIZE);

    out = ct_store_fixed(out, version, 2);
    out = ct_store_fixed(out, type, 2);
    out = ct_store_fixed(out, payload_size, 4);
    out = ct_store_fixed(out, ct_checksum(block + CT_BLOCK_HEADER_SIZE, payload_size), 4);
    ct_store_fixed(out, ct_checksum(block, CHECKED_SIZE), 4);
}

bool ct_block_header_read(const uint8_t *block, struct ct_block_header *header)
{
    header->version = (unsigned)ct_load_fixed(block + 8, 2);
    header->type = (unsigned)ct_load_fixed(block + 10, 2);
    header->size = (uint32_t)ct_load_fixed(block + 12, 4);
    header->checksum = (uint32_t)ct_load_fixed(block + 16, 4);
    return memcmp(block, CT_CTRACE_MAGIC, CT_CTRACE_MAGIC_SIZE) == 0 &&
           ct_load_fixed(block + CHECKED_SIZE, 4) == ct_checksum(block, CHECKED_SIZE);
}

/* Stores the column uncompressed if `scratch` is NULL, or if LZ4 does not make it smaller. */
static uint8_t *pack_column(uint8_t *out, const struct ct_byte_reader *column,
                            LZ4_stream_t *scratch)
{
    int size = (int)ct_bytes_left(column);
    int stored = 0;

    out = ct_store_uint(out, (uint64_t)size);
    if (size == 0)
        return out;

    uint8_t *data = out + STORED_SIZE_WIDTH;

    if (scratch)
        stored = LZ4_compress_fast_extState(scratch, (const char *)column->at, (char *)data, size,
                                            size - 1, 1);
    if (stored <= 0)
        memcpy(data, column->at, (size_t)(stored = size));
    ct_store_fixed(out, (uint64_t)stored, STORED_SIZE_WIDTH);
    return data + stored;
}

size_t ct_block_pack(uint8_t *block, const struct ct_byte_reader columns[CT_COLUMN_COUNT],
                     LZ4_stream_t *scratch)
{
    uint8_t *payload = block + CT_BLOCK_HEADER_SIZE;
    uint8_t *out = payload;

    for (int i = 0; i < CT_COLUMN_COUNT; i++) {
        /*
         * LZ4 gains little on times, and takes longer on them than on all other columns together.
         * So skip it when there are many, which is when the output is busiest.
         */
        bool uncompressed =
            i == CT_COLUMN_TIMES && ct_bytes_left(&columns[i]) > COMPRESSED_TIMES_MAX;

        out = pack_column(out, &columns[i], uncompressed ? NULL : scratch);
    }
    ct_block_header_write(block, CT_CTRACE_VERSION, CT_BLOCK_OF_EVENTS, (size_t)(out - payload));
    return (size_t)(out - block);
}

static bool unpack_column(struct ct_byte_reader *payload, uint8_t *out, size_t size)
{
    struct ct_byte_reader field = ct_read_bytes(payload, STORED_SIZE_WIDTH);

    if (field.bad)
        return false;

    struct ct_byte_reader stored =
        ct_read_bytes(payload, ct_load_fixed(field.at, STORED_SIZE_WIDTH));

    if (ct_bytes_left(&stored) == size)
        return memcpy(out, stored.at, size);
    return !stored.bad && LZ4_decompress_safe((const char *)stored.at, (char *)out,
                                              (int)ct_bytes_left(&stored), (int)size) == (int)size;
}

bool ct_block_unpack(struct ct_byte_reader payload, uint8_t *room, size_t room_size,
                     struct ct_byte_reader columns[CT_COLUMN_COUNT])
{
    for (int i = 0; i < CT_COLUMN_COUNT; i++) {
        size_t size = ct_read_below(&payload, room_size + 1);

        if (payload.bad || (size && !unpack_column(&payload, room, size)))
            return false;
        columns[i] = (struct ct_byte_reader){room, room + size, false};
        room += size;
        room_size -= size;
    }
    return true;
}
