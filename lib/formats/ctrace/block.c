#include "formats/ctrace/block.h"

#include "chunk/dictionary_reader.h"

/* From the header alone, so that programs have no further library to link. */
#define XXH_INLINE_ALL
#define XXH_NO_LONG_LONG
#include <xxhash.h>

#define CHECKED_SIZE (CT_BLOCK_HEADER_SIZE - 4)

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

uint8_t *ct_block_position_write(uint8_t *out, const struct ct_block_position *position)
{
    const unsigned flags = (position->last ? CT_BLOCK_IS_LAST : 0) |
                           (position->is_cut_short ? CT_BLOCK_IS_CUT_SHORT : 0);
    uint8_t body[7 * CT_UINT_MAX_SIZE];
    uint8_t *end = ct_store_uint(ct_store_uint(body, position->window.time), position->number);

    end = ct_store_uint(ct_store_uint(end, position->events_before), flags);
    end = ct_store_uint(ct_store_uint(end, position->stop_time), position->sequence);
    end = ct_store_uint(end, position->piece);
    return ct_store_string(out, (const char *)body, (size_t)(end - body));
}

void ct_block_position_read(struct ct_byte_reader *payload, struct ct_block_position *position)
{
    struct ct_byte_reader body = ct_read_string(payload);

    ct_read_window_fields(&body, position);
    position->sequence = ct_read_uint(&body);
    position->piece = ct_bytes_left(&body) ? ct_read_uint(&body) : 0;
    payload->bad |= body.bad;
}
