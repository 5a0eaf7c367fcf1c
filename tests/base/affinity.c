/* Which cores the library's threads are given. */
#include "base/affinity.h"

#include "support/test.h"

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
