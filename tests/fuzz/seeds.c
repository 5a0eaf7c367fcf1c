/*
 * Writes the fuzzer's first inputs: each few blocks of a .ctrace file, with their columns stored
 * uncompressed so that a mutation changes one thing.
 */
#include <stdio.h>

#include "formats/ctrace/block.h"

#define BLOCKS_PER_SEED 3

static bool read_block(FILE *in, struct ct_byte_reader columns[CT_COLUMN_COUNT])
{
    static uint8_t payload[CT_PAYLOAD_MAX], room[CT_PAYLOAD_MAX];
    struct ct_block_header header;

    return fread(payload, CT_BLOCK_HEADER_SIZE, 1, in) && ct_block_header_read(payload, &header) &&
           header.size <= sizeof payload && fread(payload, header.size, 1, in) &&
           ct_block_unpack((struct ct_byte_reader){payload, payload + header.size, false}, room,
                           sizeof room, columns);
}

int main(int argc, char **argv)
{
    static uint8_t block[CT_BLOCK_HEADER_SIZE + CT_PAYLOAD_MAX + (size_t)8 * CT_COLUMN_COUNT];
    struct ct_byte_reader columns[CT_COLUMN_COUNT];
    FILE *in = argc == 3 ? fopen(argv[1], "rb") : NULL;
    unsigned count = 0;

    for (; in && read_block(in, columns); count++) {
        char path[4096];

        snprintf(path, sizeof path, "%s/seed-%u", argv[2], count / BLOCKS_PER_SEED);

        FILE *out = fopen(path, count % BLOCKS_PER_SEED ? "ab" : "wb");

        if (!out || !fwrite(block, ct_block_pack(block, columns, NULL), 1, out) || fclose(out)) {
            perror(path);
            return 1;
        }
    }
    if (count == 0)
        fputs("usage: seeds FILE.ctrace DIRECTORY\n", stderr);
    return count == 0;
}
