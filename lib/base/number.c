#include "base/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/wide.h"

#define TEN(p) p "0" p "1" p "2" p "3" p "4" p "5" p "6" p "7" p "8" p "9"

/* "00" to "99". */
static const char pairs[] =
    TEN("0") TEN("1") TEN("2") TEN("3") TEN("4") TEN("5") TEN("6") TEN("7") TEN("8") TEN("9");

static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static char *put_pair(char *out, uint64_t value)
{
    return ct_put(out, pairs + 2 * value, 2);
}

char *ct_put_u64(char *out, uint64_t value)
{
    if (value < 10) {
        *out = (char)('0' + value);
        return out + 1;
    }

    char *end = out + 2;

    for (uint64_t bound = 100; value >= bound && end < out + 20; bound *= 10)
        end++;

    char *at = end;

    for (; value >= 100; value /= 100)
        put_pair(at -= 2, value % 100);
    if (value >= 10)
        put_pair(at - 2, value);
    else
        at[-1] = (char)('0' + value);
    return end;
}

char *ct_put_i64(char *out, int64_t value)
{
    if (value >= 0)
        return ct_put_u64(out, (uint64_t)value);
    *out = '-';
    return ct_put_u64(out + 1, -(uint64_t)value);
}

char *ct_put_hex(char *out, uint64_t value)
{
    out = CT_PUT_LITERAL(out, "0x");
    for (int shift = (63 - __builtin_clzll(value | 1)) & ~3; shift >= 0; shift -= 4)
        *out++ = "0123456789abcdef"[(value >> shift) & 15];
    return out;
}

char *ct_put_micros(char *out, uint64_t ns)
{
    uint64_t fraction = ns % 1000;

    out = ct_put_u64(out, ns / 1000);
    *out++ = '.';
    *out++ = (char)('0' + fraction / 100);
    return put_pair(out, fraction % 100);
}

/* `value` times 10^decimals, rounded exactly: 5^22 fits in 64 bits, and 2^22 is a shift. */
static uint64_t scale(double value, int decimals)
{
    int exponent;
    uint64_t mantissa = (uint64_t)(frexp(value, &exponent) * 0x1p53);
    uint64_t power_of_5 = (uint64_t)(powers[decimals] / (1 << decimals));
    uint64_t halves = ct_multiply_shift(mantissa, power_of_5, (unsigned)(52 - exponent - decimals));

    return (halves + 1) / 2;
}

/* The significant digits of a positive value, the first of which stands for 10^exponent. */
struct decimal {
    char digits[CT_NUMBER_MAX];
    int count;
    int exponent;
};

/* For 1e-5 <= value < 1e15. Fifteen digits if they are enough, else seventeen, which always are. */
static void decimal_by_arithmetic(struct decimal *decimal, double value)
{
    int decimals = 0;

    while (value * powers[decimals] < 1e14)
        decimals++;

    uint64_t digits = scale(value, decimals);

    /* Both operands are exact, so this division rounds as a parser would. */
    if ((double)digits / powers[decimals] != value)
        digits = scale(value, decimals += 2);
    decimal->count = (int)(ct_put_u64(decimal->digits, digits) - decimal->digits);
    decimal->exponent = decimal->count - 1 - decimals;
}

static void decimal_by_printf(struct decimal *decimal, double value)
{
    char text[64];

    for (int precision = 14; precision <= 16; precision += 2) {
        snprintf(text, sizeof text, "%.*e", precision, value);
        if (strtod(text, NULL) == value)
            break;
    }

    /* Keep only the digits, since the decimal point depends on the locale. */
    const char *at = text;

    for (decimal->count = 0; *at != 'e'; at++)
        if (*at >= '0' && *at <= '9')
            decimal->digits[decimal->count++] = *at;
    decimal->exponent = (int)strtol(at + 1, NULL, 10);
}

/* The digits with a point after the first `whole`, and at least one digit on each side of it. */
static char *put_digits(char *out, const struct decimal *decimal, int whole)
{
    int count = decimal->count;

    while (count > 1 && decimal->digits[count - 1] == '0')
        count--;
    for (int i = CT_MIN(whole - 1, 0); i < count || i <= whole; i++) {
        if (i == whole)
            *out++ = '.';
        *out++ = (char)(i >= 0 && i < count ? decimal->digits[i] : '0');
    }
    return out;
}

char *ct_put_double(char *out, double value)
{
    struct decimal decimal = {0};

    if (isnan(value))
        return CT_PUT_LITERAL(out, "NaN");
    if (signbit(value)) {
        *out++ = '-';
        value = -value;
    }
    if (isinf(value))
        return CT_PUT_LITERAL(out, "Infinity");
    if (value == 0)
        return CT_PUT_LITERAL(out, "0.0");
    if (value >= 1e-5 && value < 1e15)
        decimal_by_arithmetic(&decimal, value);
    else
        decimal_by_printf(&decimal, value);

    /* Some readers overflow on more than 18 digits on one side of the point. */
    if (decimal.exponent >= -2 && decimal.exponent < 15)
        return put_digits(out, &decimal, decimal.exponent + 1);
    out = put_digits(out, &decimal, 1);
    *out++ = 'e';
    return ct_put_i64(out, decimal.exponent);
}
