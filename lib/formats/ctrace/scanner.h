/* Finds the intact blocks in a stream of bytes, and skips the rest. A zeroed struct is ready. */
#pragma once

#include "formats/ctrace/block.h"

#define CT_SCANNER_READ (128 * CT_KIB)

enum ct_scan_result {
    CT_SCAN_BLOCK,
    CT_SCAN_NEED_INPUT,
    CT_SCAN_END,
    CT_SCAN_NEWER, /* an intact header of a later version of the format */
};

struct ct_scanner {
    uint64_t offset;         /* in the stream, of the first byte not yet consumed */
    uint64_t skipped;        /* bytes skipped just before `offset`; the caller resets it */
    const char *skip_reason; /* for the first of them; NULL if there was no magic number */
    bool ended;              /* the caller sets it at the end of the input */
    uint64_t wasted;         /* bytes of payloads whose checksum failed */
    size_t start, end;       /* of the unconsumed bytes in `data` */
    uint8_t data[CT_BLOCK_HEADER_SIZE + CT_PAYLOAD_MAX + CT_SCANNER_READ];
};

/* Returns where to put more input, and sets `size` to how much fits. Add what was put to `end`. */
uint8_t *ct_scanner_room(struct ct_scanner *scanner, size_t *size);

/* With CT_SCAN_BLOCK, `payload` is valid until the next ct_scanner_room(). */
enum ct_scan_result ct_scanner_next(struct ct_scanner *scanner, struct ct_block_header *header,
                                    struct ct_byte_reader *payload);
