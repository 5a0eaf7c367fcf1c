/* Parsing sizes and durations. */
#include "base/parse.h"

#include "support/test.h"

#define REFUSED UINT64_MAX

static uint64_t parsed(bool (*parse)(struct ct_strview, uint64_t *), const char *text)
{
    uint64_t value = REFUSED;

    cr_assert_eq(parse(ct_strview(text), &value), value != REFUSED);
    return value;
}

Test(parse, sizes)
{
    cr_assert_eq(parsed(ct_parse_size, "4096"), 4096);
    cr_assert_eq(parsed(ct_parse_size, " 64m\r\n"), 64 << 20);
    cr_assert_eq(parsed(ct_parse_size, "64MiB"), 64 << 20);
    cr_assert_eq(parsed(ct_parse_size, "1.5 KB"), 1536);
    for (const char *const *bad = CT_LIST("", "M", "-1", "1e3", "64X", "1.2.3", "1,5M", ".",
                                          "99999999999999999999", "9999999999T");
         *bad; bad++)
        cr_assert_eq(parsed(ct_parse_size, *bad), REFUSED, "%s", *bad);
}

Test(parse, durations)
{
    cr_assert_eq(parsed(ct_parse_duration, "500MS"), 500000000);
    cr_assert_eq(parsed(ct_parse_duration, ".25 s"), 250000000);
    cr_assert_eq(parsed(ct_parse_duration, "2min"), 120000000000);
    cr_assert_eq(parsed(ct_parse_duration, "0"), 0);
    cr_assert_eq(parsed(ct_parse_duration, "10"), REFUSED);
    cr_assert_eq(parsed(ct_parse_duration, "10m"), REFUSED); /* minutes, or mebibytes? */
}
