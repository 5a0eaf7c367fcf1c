#include "formats/perfetto/protobuf.h"

#define VARINT_MAX 10

char *ct_pb_close_long(char *body, size_t length)
{
    char digits[VARINT_MAX];
    size_t size = (size_t)(ct_pb_varint(digits, length) - digits);

    memmove(body - 1 + size, body, length);
    return ct_put(body - 1, digits, size) + length;
}

size_t ct_pb_whole_packets(const char *packets, size_t length)
{
    for (size_t whole = 0;;) {
        size_t at = whole + 1; /* after the tag */
        size_t size = 0;

        for (unsigned shift = 0, byte = 0x80; byte & 0x80; shift += 7) {
            if (at >= length)
                return whole;
            byte = (unsigned char)packets[at++];
            size |= (size_t)(byte & 0x7F) << shift;
        }
        if (size > length - at)
            return whole;
        whole = at + size;
    }
}
