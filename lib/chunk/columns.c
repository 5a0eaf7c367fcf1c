#include "chunk/columns.h"

#include <lz4.h>

#define STORED_SIZE_WIDTH 4
#define COMPRESSED_TIMES_MAX (16 * CT_KIB)

/* A column that LZ4 does not make smaller is stored as it is. */
static uint8_t *pack_column(uint8_t *out, const struct ct_byte_reader *column, bool compress)
{
    int size = (int)ct_bytes_left(column);
    int stored = 0;

    out = ct_store_uint(out, (uint64_t)size);
    if (size == 0)
        return out;

    uint8_t *data = out + STORED_SIZE_WIDTH;

    if (compress)
        stored = LZ4_compress_default((const char *)column->at, (char *)data, size, size - 1);
    if (stored <= 0)
        memcpy(data, column->at, (size_t)(stored = size));
    ct_store_fixed(out, (uint64_t)stored, STORED_SIZE_WIDTH);
    return data + stored;
}

uint8_t *ct_columns_pack(uint8_t *out, const struct ct_byte_reader columns[CT_COLUMN_COUNT],
                         bool compress)
{
    for (int i = 0; i < CT_COLUMN_COUNT; i++) {
        /*
         * LZ4 gains little on times, and takes longer on them than on all other columns together.
         * So skip it when there are many, which is when the drain is busiest.
         */
        bool many_times = i == CT_COLUMN_TIMES && ct_bytes_left(&columns[i]) > COMPRESSED_TIMES_MAX;

        out = pack_column(out, &columns[i], compress && !many_times);
    }
    return out;
}

static struct ct_byte_reader read_stored_bytes(struct ct_byte_reader *chunk)
{
    struct ct_byte_reader field = ct_read_bytes(chunk, STORED_SIZE_WIDTH);

    return ct_read_bytes(chunk, field.bad ? 0 : ct_load_fixed(field.at, STORED_SIZE_WIDTH));
}

static bool unpack_column(struct ct_byte_reader stored, uint8_t *out, size_t size)
{
    if (ct_bytes_left(&stored) == size)
        return ct_store_bytes(out, stored.at, size);
    return LZ4_decompress_safe((const char *)stored.at, (char *)out, (int)ct_bytes_left(&stored),
                               (int)size) == (int)size;
}

bool ct_columns_unpack(struct ct_byte_reader chunk, struct ct_buffer *room,
                       struct ct_byte_reader columns[CT_COLUMN_COUNT])
{
    struct ct_byte_reader stored[CT_COLUMN_COUNT];
    size_t sizes[CT_COLUMN_COUNT];
    size_t total = 0;

    for (int i = 0; i < CT_COLUMN_COUNT; i++) {
        total += sizes[i] = ct_read_below(&chunk, CT_CHUNK_MAX - total + 1);
        stored[i] = sizes[i] ? read_stored_bytes(&chunk) : ct_read_bytes(&chunk, 0);
    }

    uint8_t *out = chunk.bad ? NULL : (uint8_t *)ct_buffer_room(room, total);

    for (int i = 0; out && i < CT_COLUMN_COUNT; i++) {
        if (!unpack_column(stored[i], out, sizes[i]))
            return false;
        columns[i] = (struct ct_byte_reader){out, out + sizes[i], false};
        out += sizes[i];
    }
    return out != NULL;
}
