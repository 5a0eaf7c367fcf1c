/* Formatting numbers, against printf and strtod. */
#include "base/number.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/test.h"

static char text[CT_NUMBER_MAX + 1];

static const char *terminated(char *end)
{
    *end = '\0';
    return text;
}

Test(number, integers_match_printf_at_every_length)
{
    struct ct_prng random = {.state = 1};
    char expected[CT_NUMBER_MAX];

    for (int i = 0; i < 20000; i++) {
        uint64_t value = i == 0 ? UINT64_MAX : ct_prng_next(&random) >> i % 64;

        snprintf(expected, sizeof expected, "%" PRIu64, value);
        ct_assert_text(terminated(ct_put_u64(text, value)), expected);
        snprintf(expected, sizeof expected, "%" PRId64, (int64_t)value);
        ct_assert_text(terminated(ct_put_i64(text, (int64_t)value)), expected);
        snprintf(expected, sizeof expected, "0x%" PRIx64, value);
        ct_assert_text(terminated(ct_put_hex(text, value)), expected);
        snprintf(expected, sizeof expected, "%" PRIu64 ".%03" PRIu64, value / 1000, value % 1000);
        ct_assert_text(terminated(ct_put_micros(text, value)), expected);
    }
    ct_assert_text(terminated(ct_put_i64(text, INT64_MIN)), "-9223372036854775808");
}

Test(number, doubles_are_short_where_they_can_be)
{
    static const struct {
        double value;
        const char *text;
    } cases[] = {
        {0.1, "0.1"},
        {-2, "-2.0"},
        {0.05, "0.05"},
        {1e-3, "1.0e-3"},
        {1e15, "1.0e15"},
        {123456789012345, "123456789012345.0"},
        {1e300, "1.0e300"},
        {-0.0, "-0.0"},
        {0.1 + 0.2, "0.30000000000000004"},
        {(double)NAN, "NaN"},
        {-HUGE_VAL, "-Infinity"},
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        ct_assert_text(terminated(ct_put_double(text, cases[i].value)), cases[i].text);
}

static void assert_reads_back(double value)
{
    if (isfinite(value) && strtod(terminated(ct_put_double(text, value)), NULL) != value)
        cr_assert_fail("%a was written as %s", value, text);
}

Test(number, doubles_read_back_exactly)
{
    struct ct_prng random = {.state = 2};

    for (int i = 0; i < 200000; i++) {
        uint64_t bits = ct_prng_next(&random);
        double value;

        memcpy(&value, &bits, sizeof value);
        assert_reads_back(i % 8 ? ldexp((double)(bits >> 11), i % 80 - 75) : value);
    }
    for (int power = -20; power <= 20; power++) {
        assert_reads_back(nextafter(pow(10, power), 0));
        assert_reads_back(pow(10, power));
        assert_reads_back(nextafter(pow(10, power), HUGE_VAL));
    }
}
