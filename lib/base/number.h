/*
 * Formats numbers, faster than printf and whatever the locale. Each function writes at `out`, adds
 * no NUL and returns the new end. It may use all of CT_NUMBER_MAX bytes as scratch space.
 */
#pragma once

#include <stdint.h>

#define CT_NUMBER_MAX 32

char *ct_put_u64(char *out, uint64_t value);
char *ct_put_i64(char *out, int64_t value);

/* "0x" and lower-case digits, with no leading zeros. */
char *ct_put_hex(char *out, uint64_t value);

/* Nanoseconds as microseconds with three decimals. */
char *ct_put_micros(char *out, uint64_t ns);

/* Digits that read back as exactly `value`, with a point or an exponent; or NaN or [-]Infinity. */
char *ct_put_double(char *out, double value);
