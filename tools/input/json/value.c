#include "input/json/value.h"

#include <stdlib.h>

#include "base/compiler.h"
#include "base/hash_table.h"
#include "base/parse.h"

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* A number as `digits` times ten to the `exponent`. */
struct scaled_integer {
    ct_u128 digits;
    long exponent;
};

/* Digits past 100 bits are dropped; they are too small to matter. */
static const char *read_digits(const char *at, struct scaled_integer *decimal, bool fraction)
{
    for (; is_digit(*at); at++) {
        if (decimal->digits >> 100) {
            decimal->exponent += !fraction;
        } else {
            decimal->digits = decimal->digits * 10 + (unsigned)(*at - '0');
            decimal->exponent -= fraction;
        }
    }
    return at;
}

/* In integer arithmetic, since a double has too few bits for nanoseconds since 1970. */
bool ct_json_micros(const struct ct_json_value *value, int64_t *ns)
{
    bool negative = *value->text == '-';
    const char *at = value->text + negative;
    struct scaled_integer decimal = {.exponent = 3};

    if (!is_digit(*at))
        return false;
    at = read_digits(at, &decimal, false);
    if (*at == '.')
        at = read_digits(at + 1, &decimal, true);
    if ((*at == 'e' || *at == 'E') && is_digit(at[1 + (at[1] == '-' || at[1] == '+')])) {
        char *end;
        long exponent = strtol(at + 1, &end, 10);

        decimal.exponent += CT_MAX(CT_MIN(exponent, 100000), -100000);
        at = end;
    }
    for (; decimal.exponent < 0 && decimal.digits; decimal.exponent++)
        decimal.digits = (decimal.digits + (decimal.exponent == -1 ? 5 : 0)) / 10;
    while (decimal.exponent-- > 0 && decimal.digits && decimal.digits < CT_JSON_TIME_MAX)
        decimal.digits *= 10;
    if (at != value->text + value->length || decimal.digits >= CT_JSON_TIME_MAX)
        return false;
    *ns = negative ? -(int64_t)decimal.digits : (int64_t)decimal.digits;
    return true;
}

static bool read_integer(const struct ct_json_value *value, bool *negative, uint64_t *magnitude)
{
    *negative = *value->text == '-';
    struct ct_strview digits = {value->text + *negative, value->length - *negative};

    return ct_parse_count(digits, magnitude) &&
           !(*negative && *magnitude > (uint64_t)INT64_MAX + 1);
}

bool ct_json_number(const struct ct_json_value *value, struct ct_event *event)
{
    bool negative;
    uint64_t magnitude;
    char *end;

    if (read_integer(value, &negative, &magnitude)) {
        event->value.id = negative ? 0 - magnitude : magnitude;
        event->flags = !negative && magnitude > INT64_MAX ? CT_UNSIGNED : 0;
        return true;
    }
    event->value.real = strtod(value->text, &end);
    event->flags = CT_REAL;
    return value->length && end == value->text + value->length;
}

bool ct_json_integer(const struct ct_json_value *value, int64_t *integer)
{
    struct ct_event event;

    if (!ct_json_number(value, &event) || event.flags == CT_UNSIGNED)
        return false;
    if (event.flags == CT_REAL) {
        double real = event.value.real;

        if (!(real > -0x1p53 && real < 0x1p53) || real != (double)(int64_t)real)
            return false;
        event.value.integer = (int64_t)real;
    }
    *integer = event.value.integer;
    return true;
}

void ct_json_to_arg(const struct ct_json_value *value, struct ct_event *event)
{
    event->length = 0;
    if (value->type == CT_JSON_NUMBER && ct_json_number(value, event))
        return;
    /* Our Chrome output quotes the numbers that viewers would get wrong: these, and large ones. */
    if ((CT_JSON_IS(value, "NaN") || CT_JSON_IS(value, "Infinity") ||
         CT_JSON_IS(value, "-Infinity")) &&
        ct_json_number(value, event))
        return;
    if (value->length >= 19 && value->length <= 20 && *value->text != '0' &&
        ct_json_number(value, event) && event->flags == CT_UNSIGNED)
        return;
    event->flags = CT_TEXT;
    event->value.text = value->text;
    event->length = (uint16_t)value->length;
}

bool ct_json_hex(const struct ct_json_value *value, uint64_t *number)
{
    if (value->length < 3 || value->length > 18 || strncasecmp(value->text, "0x", 2) != 0 ||
        strspn(value->text + 2, "0123456789abcdefABCDEF") != value->length - 2)
        return false;
    *number = strtoull(value->text, NULL, 16);
    return true;
}

uint64_t ct_json_id(const struct ct_json_value *value)
{
    bool negative;
    uint64_t id;
    int64_t integer;

    if (read_integer(value, &negative, &id))
        return negative ? 0 - id : id;
    if (ct_json_hex(value, &id))
        return id;
    if (value->type == CT_JSON_NUMBER && ct_json_integer(value, &integer))
        return (uint64_t)integer;
    return ct_hash_bytes(0, value->text, value->length);
}
