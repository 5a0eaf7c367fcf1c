#include "formats/ctrace/checksum.h"

#include "formats/ctrace/varint.h"

#define PRIME_1 0x9E3779B1U
#define PRIME_2 0x85EBCA77U
#define PRIME_3 0xC2B2AE3DU
#define PRIME_4 0x27D4EB2FU
#define PRIME_5 0x165667B1U

CT_INLINE uint32_t rotate(uint32_t value, unsigned bits)
{
    return value << bits | value >> (32 - bits);
}

CT_INLINE uint32_t stir(uint32_t lane, const uint8_t *word)
{
    lane = rotate(lane + (uint32_t)ct_load_fixed(word, 4) * PRIME_2, 13) * PRIME_1;
    __asm__("" : "+r"(lane)); /* vectorised with SSE2's multiplies, it runs at half the speed */
    return lane;
}

static uint32_t sum_stripes(const uint8_t *at, const uint8_t *end)
{
    uint32_t a = PRIME_1 + PRIME_2, b = PRIME_2, c = 0, d = -PRIME_1;

    for (; at < end; at += 16) {
        a = stir(a, at);
        b = stir(b, at + 4);
        c = stir(c, at + 8);
        d = stir(d, at + 12);
    }
    return rotate(a, 1) + rotate(b, 7) + rotate(c, 12) + rotate(d, 18);
}

uint32_t ct_checksum(const uint8_t *data, size_t size)
{
    size_t at = size / 16 * 16;
    uint32_t sum = (at ? sum_stripes(data, data + at) : PRIME_5) + (uint32_t)size;

    for (; at + 4 <= size; at += 4)
        sum = rotate(sum + (uint32_t)ct_load_fixed(data + at, 4) * PRIME_3, 17) * PRIME_4;
    for (; at < size; at++)
        sum = rotate(sum + data[at] * PRIME_5, 11) * PRIME_1;
    sum = (sum ^ sum >> 15) * PRIME_2;
    sum = (sum ^ sum >> 13) * PRIME_3;
    return sum ^ sum >> 16;
}
