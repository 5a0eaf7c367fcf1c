/* Finds the sound blocks in a stream of bytes. A zeroed struct is at the start of one. */
#ifndef CT_FORMATS_CTRACE_SCANNER_H
#define CT_FORMATS_CTRACE_SCANNER_H

#include "formats/ctrace/block.h"

#define CT_SCANNER_READ (128 * CT_KIB)

enum ct_scan_result {
    CT_SCAN_BLOCK,
    CT_SCAN_NEED_INPUT,
    CT_SCAN_END,
    CT_SCAN_NEWER, /* at a sound header of a later version */
};

struct ct_scanner {
    uint64_t offset;         /* in the stream, of the first byte not dealt with */
    uint64_t skipped;        /* bytes just before it that were no block; the caller resets it */
    const char *skip_reason; /* why the first of them was none; NULL if it had no magic number */
    bool ended;              /* the caller's to set */
    /* The rest is private. */
    uint64_t wasted; /* bytes of payloads whose checksum failed */
    size_t start, end;
    uint8_t data[CT_BLOCK_HEADER_SIZE + CT_PAYLOAD_MAX + CT_SCANNER_READ];
};

/* Where more bytes can go, and how many. Say with ct_scanner_filled() how many did. */
uint8_t *ct_scanner_room(struct ct_scanner *scanner, size_t *size);
void ct_scanner_filled(struct ct_scanner *scanner, size_t size);

/* The payload is valid until ct_scanner_room(). */
enum ct_scan_result ct_scanner_next(struct ct_scanner *scanner, struct ct_block_header *header,
                                    struct ct_byte_reader *payload);

#endif
