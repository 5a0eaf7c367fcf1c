/*
 * The format's integers and strings as bytes. The ct_store_ functions assume that there is room,
 * and return the new end. The ct_read_ functions check every bound.
 */
#pragma once

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/compiler.h"

#define CT_UINT_MAX_SIZE ((size_t)10)

CT_INLINE uint8_t *ct_store_uint(uint8_t *out, uint64_t value)
{
    for (; CT_UNLIKELY(value >= 0x80); value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out = (uint8_t)value;
    return out + 1;
}

/* Zigzag encoding makes small negative numbers short too. */
CT_INLINE uint64_t ct_zigzag(int64_t value)
{
    return (uint64_t)value << 1 ^ -((uint64_t)value >> 63);
}

CT_INLINE int64_t ct_unzigzag(uint64_t value)
{
    return (int64_t)(value >> 1 ^ -(value & 1));
}

CT_INLINE uint8_t *ct_store_int(uint8_t *out, int64_t value)
{
    return ct_store_uint(out, ct_zigzag(value));
}

/* The low `size` bytes of `value`, little-endian. */
CT_INLINE uint8_t *ct_store_fixed(uint8_t *out, uint64_t value, size_t size)
{
    value = htole64(value);
    memcpy(out, &value, size);
    return out + size;
}

static inline uint8_t *ct_store_bytes(uint8_t *out, const void *data, size_t size)
{
    if (size)
        memcpy(out, data, size);
    return out + size;
}

static inline uint8_t *ct_store_string(uint8_t *out, const char *text, size_t length)
{
    return ct_store_bytes(ct_store_uint(out, length), text, length);
}

CT_INLINE uint64_t ct_load_fixed(const uint8_t *at, size_t size)
{
    uint64_t value = 0;

    memcpy(&value, at, size);
    return le64toh(value);
}

/* A read past the end gives zero and sets `bad`, so one check can follow many reads. */
struct ct_byte_reader {
    const uint8_t *at;
    const uint8_t *end;
    bool bad;
};

static inline size_t ct_bytes_left(const struct ct_byte_reader *in)
{
    return (size_t)(in->end - in->at);
}

CT_INLINE uint64_t ct_read_uint(struct ct_byte_reader *in)
{
    uint64_t value = 0;

    if (CT_LIKELY(in->at < in->end && *in->at < 0x80))
        return *in->at++;
    for (unsigned shift = 0; shift < 64 && in->at < in->end; shift += 7) {
        uint8_t byte = *in->at++;

        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    in->bad = true;
    return 0;
}

CT_INLINE int64_t ct_read_int(struct ct_byte_reader *in)
{
    return ct_unzigzag(ct_read_uint(in));
}

/* Reads a number that must be below `limit`. If it is not, sets `bad` and returns 0. */
CT_INLINE uint32_t ct_read_below(struct ct_byte_reader *in, size_t limit)
{
    uint64_t value = ct_read_uint(in);

    in->bad |= value >= limit;
    return value < limit ? (uint32_t)value : 0;
}

/* A reader for the next `size` bytes. If there are fewer, it is empty and both are `bad`. */
CT_INLINE struct ct_byte_reader ct_read_bytes(struct ct_byte_reader *in, uint64_t size)
{
    struct ct_byte_reader part = {in->at, in->at, size > ct_bytes_left(in)};

    if (part.bad)
        in->bad = true;
    else
        part.end = in->at += size;
    return part;
}

CT_INLINE uint64_t ct_read_u64(struct ct_byte_reader *in)
{
    struct ct_byte_reader part = ct_read_bytes(in, sizeof(uint64_t));

    return part.bad ? 0 : ct_load_fixed(part.at, sizeof(uint64_t));
}

static inline struct ct_byte_reader ct_read_string(struct ct_byte_reader *in)
{
    return ct_read_bytes(in, ct_read_uint(in));
}
