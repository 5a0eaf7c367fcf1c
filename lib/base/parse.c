#include "base/parse.h"

#include <string.h>

#include "base/compiler.h"
#include "base/time.h"
#include "base/wide.h"

struct unit {
    const char *names; /* separated by commas; an empty one matches a number with no unit */
    uint64_t factor;
};

static bool is_one_of(struct ct_strview view, const char *names)
{
    for (struct ct_strview rest = ct_strview(names); rest.length;)
        if (ct_strviews_match(view, ct_strview_split(&rest, ',')))
            return true;
    return false;
}

bool ct_parse_count(struct ct_strview view, uint64_t *value)
{
    uint64_t result = 0;

    for (size_t i = 0; i < view.length; i++) {
        unsigned digit = (unsigned)(view.text[i] - '0');

        if (digit > 9 || __builtin_mul_overflow(result, 10, &result) ||
            __builtin_add_overflow(result, digit, &result))
            return false;
    }
    if (view.length)
        *value = result;
    return view.length > 0;
}

bool ct_parse_switch(struct ct_strview view, bool *value)
{
    bool on = is_one_of(view, "on,yes,true,1");

    if (!on && !is_one_of(view, "off,no,false,0"))
        return false;
    *value = on;
    return true;
}

/* A decimal number and one of `units`, in integer arithmetic so that the result is exact. */
static bool parse_quantity(struct ct_strview view, const struct unit *units, uint64_t *value)
{
    size_t length = 0;

    while (length < view.length && view.text[length] && strchr("0123456789.", view.text[length]))
        length++;

    struct ct_strview name = ct_strview_trim(view.text + length, view.length - length);
    struct ct_strview decimals = {view.text, length};
    struct ct_strview digits = ct_strview_split(&decimals, '.');
    uint64_t whole = 0;
    uint64_t fraction = 0;

    while (units->names && !is_one_of(name, units->names))
        units++;
    if (!units->names || digits.length + decimals.length == 0 || decimals.length > 18 ||
        (digits.length && !ct_parse_count(digits, &whole)) ||
        (decimals.length && !ct_parse_count(decimals, &fraction)))
        return false;

    uint64_t denominator = 1;

    for (size_t i = 0; i < decimals.length; i++)
        denominator *= 10;
    fraction = ct_multiply_divide(fraction, units->factor, denominator);
    if (whole > (INT64_MAX - fraction) / units->factor)
        return false;
    *value = whole * units->factor + fraction;
    return true;
}

bool ct_parse_size(struct ct_strview view, uint64_t *bytes)
{
    static const struct unit units[] = {
        {",b", 1},
        {"k,kb,ki,kib", CT_KIB},
        {"m,mb,mi,mib", CT_MIB},
        {"g,gb,gi,gib", CT_KIB * CT_MIB},
        {"t,tb,ti,tib", (uint64_t)CT_MIB * CT_MIB},
        {NULL, 0},
    };

    return parse_quantity(view, units, bytes);
}

bool ct_parse_duration(struct ct_strview view, uint64_t *ns)
{
    static const struct unit units[] = {
        {"ns", 1},
        {"us,\xC2\xB5s,\xCE\xBCs", CT_US},
        {"ms", CT_MS},
        {"s,sec", CT_SECOND},
        {"min", 60 * CT_SECOND},
        {"h", 3600 * CT_SECOND},
        {NULL, 0},
    };

    if (!ct_strview_is(view, "0"))
        return parse_quantity(view, units, ns);
    *ns = 0;
    return true;
}
