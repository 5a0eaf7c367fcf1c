#include "formats/ctrace/scanner.h"

uint8_t *ct_scanner_room(struct ct_scanner *scanner, size_t *size)
{
    size_t kept = scanner->end - scanner->start;

    /* Move to the front early, so that most of the buffer is never paged in. */
    if (scanner->start && (scanner->start >= kept || scanner->end == sizeof scanner->data)) {
        memmove(scanner->data, scanner->data + scanner->start, kept);
        scanner->start = 0;
        scanner->end = kept;
    }
    *size = CT_MIN(sizeof scanner->data - scanner->end, CT_SCANNER_READ);
    return scanner->data + scanner->end;
}

static void advance(struct ct_scanner *scanner, size_t size)
{
    scanner->start += size;
    scanner->offset += size;
}

/* Skips `size` bytes, and then up to the next byte that could begin a magic number. */
static void skip(struct ct_scanner *scanner, size_t size, const char *skip_reason)
{
    const uint8_t *at = scanner->data + scanner->start;
    size_t left = scanner->end - scanner->start;
    const uint8_t *next = memchr(at + size, CT_CTRACE_MAGIC[0], left - size);

    size = next ? (size_t)(next - at) : left;
    if (scanner->skipped == 0)
        scanner->skip_reason = skip_reason;
    scanner->skipped += size;
    advance(scanner, size);
}

/*
 * A block that was cut short claims bytes that may hold intact blocks, so those bytes are searched.
 * That stops once too much has been checksummed in vain, or a run of false headers would take
 * quadratic time.
 */
static void skip_corrupt_block(struct ct_scanner *scanner, size_t size)
{
    bool search = scanner->wasted <= 4 * (scanner->offset + CT_PAYLOAD_MAX);

    scanner->wasted += size;
    skip(scanner, search ? 1 : size, "a block fails its checksum");
}

enum ct_scan_result ct_scanner_next(struct ct_scanner *scanner, struct ct_block_header *header,
                                    struct ct_byte_reader *payload)
{
    for (size_t left; (left = scanner->end - scanner->start);) {
        const uint8_t *at = scanner->data + scanner->start;
        bool whole = left >= CT_BLOCK_HEADER_SIZE;

        if (memcmp(at, CT_CTRACE_MAGIC, CT_MIN(left, CT_CTRACE_MAGIC_SIZE)) != 0) {
            skip(scanner, 1, NULL);
        } else if (whole && !ct_block_header_read(at, header)) {
            skip(scanner, 1, "a block's header fails its checksum");
        } else if (whole && header->version > CT_CTRACE_VERSION) {
            return CT_SCAN_NEWER;
        } else if (whole && header->size > CT_PAYLOAD_MAX) {
            skip(scanner, 1, "a block claims a length above the format's limit of 1 MiB");
        } else if (!whole || left - CT_BLOCK_HEADER_SIZE < header->size) {
            if (!scanner->ended)
                return CT_SCAN_NEED_INPUT;
            skip(scanner, 1, "a block is cut short");
        } else if (ct_checksum(at += CT_BLOCK_HEADER_SIZE, header->size) != header->checksum) {
            skip_corrupt_block(scanner, CT_BLOCK_HEADER_SIZE + header->size);
        } else {
            *payload = (struct ct_byte_reader){at, at + header->size, false};
            advance(scanner, CT_BLOCK_HEADER_SIZE + header->size);
            return CT_SCAN_BLOCK;
        }
    }
    return scanner->ended ? CT_SCAN_END : CT_SCAN_NEED_INPUT;
}
