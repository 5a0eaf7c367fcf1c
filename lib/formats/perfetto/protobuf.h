/* Protobuf's wire format. Each function writes at `out` and returns the new end. */
#pragma once

#include <stdint.h>

#include "base/compiler.h"
#include "base/text.h"
#include "formats/perfetto/schema.h"

enum ct_pb_type {
    CT_PB_VARINT,
    CT_PB_FIXED,
    CT_PB_SIZED,
};

CT_INLINE char *ct_pb_varint(char *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *out++ = (char)(value | 0x80);
    *out = (char)value;
    return out + 1;
}

CT_INLINE char *ct_pb_tag(char *out, enum ct_pf_field field, enum ct_pb_type type)
{
    return ct_pb_varint(out, (uint64_t)field << 3 | type);
}

/* Signed numbers go in two's complement. */
CT_INLINE char *ct_pb_number(char *out, enum ct_pf_field field, uint64_t value)
{
    return ct_pb_varint(ct_pb_tag(out, field, CT_PB_VARINT), value);
}

/* Every supported CPU is little-endian, as the format is. */
CT_INLINE char *ct_pb_fixed(char *out, enum ct_pf_field field, uint64_t value)
{
    return ct_put(ct_pb_tag(out, field, CT_PB_FIXED), &value, sizeof value);
}

CT_INLINE char *ct_pb_real(char *out, enum ct_pf_field field, double value)
{
    return ct_put(ct_pb_tag(out, field, CT_PB_FIXED), &value, sizeof value);
}

/* Starts a nested message or a string. Pass the result, and the body's end, to ct_pb_close(). */
CT_INLINE char *ct_pb_open(char *out, enum ct_pf_field field)
{
    return ct_pb_tag(out, field, CT_PB_SIZED) + 1;
}

/* Moves a body whose length needs more than the one byte that was left for it. */
char *ct_pb_close_long(char *body, size_t length);

CT_INLINE char *ct_pb_close(char *body, char *end)
{
    size_t length = (size_t)(end - body);

    if (CT_UNLIKELY(length >= 0x80))
        return ct_pb_close_long(body, length);
    body[-1] = (char)length;
    return end;
}

/* Any bytes, as valid UTF-8. */
CT_INLINE char *ct_pb_text(char *out, enum ct_pf_field field, const char *text, size_t length)
{
    char *body = ct_pb_open(out, field);

    return ct_pb_close(body, ct_put_utf8(body, text, length));
}

CT_INLINE char *ct_pb_string(char *out, enum ct_pf_field field, const char *text)
{
    return ct_pb_text(out, field, text, strlen(text));
}

/* A string of the library's own, which is known to be valid UTF-8. */
CT_INLINE char *ct_pb_ascii(char *out, enum ct_pf_field field, const char *text)
{
    char *body = ct_pb_open(out, field);

    return ct_pb_close(body, ct_put(body, text, strlen(text)));
}

/* How many of the first `length` bytes are whole packets. */
size_t ct_pb_whole_packets(const char *packets, size_t length);
