#include "base/text.h"

#include <stdbool.h>

#define REPLACEMENT "\xEF\xBF\xBD"

static bool is_continuation_byte(unsigned char byte)
{
    return (byte & 0xC0) == 0x80;
}

/* The length of the valid character at `text`, or 0. */
static size_t character_length(const char *text, size_t left)
{
    const unsigned char *bytes = (const unsigned char *)text;
    unsigned char first = bytes[0];

    if (first < 0x80)
        return 1;
    if (first < 0xC2 || first > 0xF4)
        return 0;

    size_t length = first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4;

    if (length > left)
        return 0;
    for (size_t i = 1; i < length; i++)
        if (!is_continuation_byte(bytes[i]))
            return 0;

    bool overlong = (first == 0xE0 && bytes[1] < 0xA0) || (first == 0xF0 && bytes[1] < 0x90);
    bool surrogate = first == 0xED && bytes[1] > 0x9F;
    bool too_high = first == 0xF4 && bytes[1] > 0x8F;

    return overlong || surrogate || too_high ? 0 : length;
}

/*
 * The code point of a multi-byte character that a terminal would act on: a C1 control, a line
 * separator, or a control of the text's direction. 0 for any other character.
 */
static unsigned control_above_ascii(const char *text, size_t size)
{
    const unsigned char *bytes = (const unsigned char *)text;
    unsigned code = 0;

    if (size == 2)
        code = (bytes[0] & 0x1FU) << 6 | (bytes[1] & 0x3FU);
    else if (size == 3)
        code = (bytes[0] & 0x0FU) << 12 | (bytes[1] & 0x3FU) << 6 | (bytes[2] & 0x3FU);
    return code < 0xA0 || code == 0x061C || code == 0x200E || code == 0x200F ||
                   (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069)
               ? code
               : 0;
}

static char *put_hex_byte(char *out, unsigned char byte)
{
    static const char digits[] = "0123456789abcdef";

    return ct_put(out, (char[]){digits[byte >> 4], digits[byte & 15]}, 2);
}

/* Copies one character or replaces one bad byte, and moves `at` past it. */
static char *put_character(char *out, const char *text, size_t length, size_t *at)
{
    size_t size = character_length(text + *at, length - *at);

    out = size ? ct_put(out, text + *at, size) : CT_PUT_LITERAL(out, REPLACEMENT);
    *at += size ? size : 1;
    return out;
}

char *ct_put_utf8(char *out, const char *text, size_t length)
{
    for (size_t at = 0; at < length;) {
        if ((unsigned char)text[at] < 0x80)
            *out++ = text[at++];
        else
            out = put_character(out, text, length, &at);
    }
    return out;
}

char *ct_put_utf8_string(char *out, const char *text, size_t length)
{
    for (const char *nul; length && (nul = memchr(text, '\0', length)); text = nul + 1) {
        out = CT_PUT_LITERAL(ct_put_utf8(out, text, (size_t)(nul - text)), "\xEF\xBF\xBD");
        length -= (size_t)(nul + 1 - text);
    }
    out = ct_put_utf8(out, text, length);
    *out = '\0';
    return out + 1;
}

char *ct_put_printable(char *out, const char *text, size_t length)
{
    for (size_t at = 0; at < length;) {
        unsigned char byte = (unsigned char)text[at];
        size_t size = character_length(text + at, length - at);

        if (size == 0 || byte < 0x20 || byte == 0x7F || control_above_ascii(text + at, size)) {
            out = put_hex_byte(CT_PUT_LITERAL(out, "\\x"), byte);
            at++;
        } else {
            out = ct_put(out, text + at, size);
            at += size;
        }
    }
    return out;
}

static char *put_json_escape(char *out, unsigned code)
{
    out = put_hex_byte(CT_PUT_LITERAL(out, "\\u"), (unsigned char)(code >> 8));
    return put_hex_byte(out, (unsigned char)code);
}

/* As put_character(). JSON allows these controls as they are, but it may be shown on a terminal. */
static char *put_json_character(char *out, const char *text, size_t length, size_t *at)
{
    const size_t size = character_length(text + *at, length - *at);
    const unsigned control = control_above_ascii(text + *at, size);

    if (!control)
        return put_character(out, text, length, at);
    *at += size;
    return put_json_escape(out, control);
}

char *ct_put_json(char *out, const char *text, size_t length)
{
    for (size_t at = 0; at < length;) {
        unsigned char byte = (unsigned char)text[at];

        if (byte >= 0x80) {
            out = put_json_character(out, text, length, &at);
            continue;
        }
        at++;
        if (byte < 0x20 || byte == 0x7F) {
            out = put_json_escape(out, byte);
            continue;
        }
        if (byte == '"' || byte == '\\')
            *out++ = '\\';
        *out++ = (char)byte;
    }
    return out;
}

size_t ct_text_fit(const char *text, size_t length, size_t limit)
{
    if (length <= limit)
        return length;

    size_t end = limit;

    while (end > 0 && limit - end < 3 && is_continuation_byte((unsigned char)text[end]))
        end--;
    return end;
}

void ct_text_set(char *field, size_t size, const char *text)
{
    size_t length = ct_text_fit(text, strnlen(text, size), size - 1);

    memset(ct_put(field, text, length), 0, size - length);
}
