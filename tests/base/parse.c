#include "base/parse.h"

#include "base/affinity.h"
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

static void assert_cores(const char *caller, const char *isolated, const char *expected)
{
    const char *lists[] = {caller, "0-3", isolated, expected};
    cpu_set_t sets[4] = {0};
    cpu_set_t chosen;

    for (int i = 0; i < 4; i++)
        ct_affinity_parse(lists[i], &sets[i]);
    ct_affinity_choose(&sets[0], &sets[1], &sets[2], &chosen);
    cr_assert(CPU_COUNT(&chosen) && CPU_EQUAL(&chosen, &sets[3]), "for %s and %s", caller,
              isolated);
}

Test(cores, library_threads_keep_off_the_loops_core)
{
    assert_cores("0-3", "", "0-3");
    assert_cores("0-3", "2,3", "0-1");
    assert_cores("1", "", "0,2-3");
    assert_cores("2-3", "2-3", "0-1");
    assert_cores("0-1", "", "0-1");
    assert_cores("0", "1-3", "0");
}
