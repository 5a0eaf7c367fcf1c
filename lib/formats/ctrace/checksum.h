/* XXH32 with seed 0, the checksum of LZ4's own frames, which liblz4 does not export. */
#ifndef CT_FORMATS_CTRACE_CHECKSUM_H
#define CT_FORMATS_CTRACE_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

uint32_t ct_checksum(const uint8_t *data, size_t size);

#endif
