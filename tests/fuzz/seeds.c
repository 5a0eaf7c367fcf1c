/*
 * Writes the fuzzer's first inputs: each few blocks of a .ctrace file, with their columns stored
 * uncompressed so that a mutation changes one thing.
 */
#include <stdio.h>

#include "chunk/columns.h"
#include "formats/ctrace/block.h"

#define BLOCKS_PER_SEED 3

/* Returns the size of the uncompressed block, or 0 at the end. */
static size_t read_block(FILE *in, uint8_t *block)
{
    static uint8_t payload[CT_PAYLOAD_MAX];
    static struct ct_buffer room;
    struct ct_byte_reader columns[CT_COLUMN_COUNT];
    struct ct_block_header header;

    if (!fread(payload, CT_BLOCK_HEADER_SIZE, 1, in) || !ct_block_header_read(payload, &header) ||
        header.size > sizeof payload || !fread(payload, header.size, 1, in))
        return 0;

    struct ct_byte_reader chunk = {payload, payload + header.size, false};

    if (header.version > 1)
        ct_read_string(&chunk); /* the position */
    if (!ct_columns_unpack(chunk, &room, columns))
        return 0;

    uint8_t *end =
        ct_store_bytes(block + CT_BLOCK_HEADER_SIZE, payload, (size_t)(chunk.at - payload));
    size_t size = (size_t)(ct_columns_pack(end, columns, false) - block);

    ct_block_header_write(block, header.version, header.type, size - CT_BLOCK_HEADER_SIZE);
    return size;
}

int main(int argc, char **argv)
{
    static uint8_t block[CT_BLOCK_PREFIX_MAX + CT_CHUNK_MAX + CT_COLUMNS_OVERHEAD];
    FILE *in = argc == 3 ? fopen(argv[1], "rb") : NULL;
    unsigned count = 0;

    for (size_t size; in && (size = read_block(in, block)); count++) {
        char path[4096];

        snprintf(path, sizeof path, "%s-%u", argv[2], count / BLOCKS_PER_SEED);

        FILE *out = fopen(path, count % BLOCKS_PER_SEED ? "ab" : "wb");

        if (!out || !fwrite(block, size, 1, out) || fclose(out)) {
            perror(path);
            return 1;
        }
    }
    if (count == 0)
        fputs("usage: seeds FILE.ctrace PREFIX\n", stderr);
    return count == 0;
}
