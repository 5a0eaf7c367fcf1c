/*
 * Escapes arbitrary bytes for output, and cuts UTF-8 to a length. Each ct_put_ function writes at
 * `out`, adds no NUL and returns the new end. `out` needs room for `length` times the matching
 * CT_*_GROWTH.
 */
#pragma once

#include <stddef.h>
#include <string.h>

#define CT_UTF8_GROWTH 3
#define CT_PRINTABLE_GROWTH 4
#define CT_JSON_GROWTH 6

static inline char *ct_put(char *out, const void *data, size_t length)
{
    memcpy(out, data, length);
    return out + length;
}

#define CT_PUT_LITERAL(out, literal) ct_put(out, "" literal, sizeof(literal) - 1)

/* Copies valid UTF-8, and replaces each other byte with U+FFFD. */
char *ct_put_utf8(char *out, const char *text, size_t length);

/* The same, for a C string: a NUL in the text becomes U+FFFD too, and one is added at the end. */
char *ct_put_utf8_string(char *out, const char *text, size_t length);

/* For a terminal: control characters, those of direction too, and bad UTF-8 become \xNN. */
char *ct_put_printable(char *out, const char *text, size_t length);

/* The inside of a strict JSON string, without the quotes. */
char *ct_put_json(char *out, const char *text, size_t length);

/* The longest prefix of at most `limit` bytes that does not end inside a character. */
size_t ct_text_fit(const char *text, size_t length, size_t limit);

/* Copies a string into a fixed field, cut to fit, and zeroes the rest of the field. */
void ct_text_set(char *field, size_t size, const char *text);
