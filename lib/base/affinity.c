#include "base/affinity.h"

#include "base/filesystem.h"
#include "base/parse.h"

void ct_affinity_parse(const char *list, cpu_set_t *cores)
{
    for (struct ct_strview rest = ct_strview(list); rest.length;) {
        struct ct_strview range = ct_strview_split(&rest, ',');
        uint64_t first;

        if (!ct_parse_count(ct_strview_split(&range, '-'), &first))
            continue;

        uint64_t last = first;

        ct_parse_count(range, &last);
        for (; first <= last && first < CPU_SETSIZE; first++)
            CPU_SET((size_t)first, cores);
    }
}

/* Returns how many cores are left. */
static int subtract(cpu_set_t *result, const cpu_set_t *from, const cpu_set_t *removed)
{
    cpu_set_t common;

    CPU_AND(&common, from, removed);
    CPU_XOR(result, from, &common);
    return CPU_COUNT(result);
}

void ct_affinity_choose(const cpu_set_t *caller, const cpu_set_t *online, const cpu_set_t *isolated,
                        cpu_set_t *chosen)
{
    cpu_set_t ordinary;

    if (CPU_COUNT(caller) > 1 && subtract(chosen, caller, isolated) > 0)
        return;
    if (subtract(&ordinary, online, isolated) == 0)
        *chosen = *caller;
    else if (subtract(chosen, &ordinary, caller) == 0)
        *chosen = ordinary;
}

void ct_affinity_for_library_threads(cpu_set_t *chosen)
{
    cpu_set_t caller = {0};
    cpu_set_t online = {0};
    cpu_set_t isolated = {0};
    char list[1024];

    sched_getaffinity(0, sizeof caller, &caller);
    ct_affinity_parse(ct_read_text("/sys/devices/system/cpu/online", list, sizeof list), &online);
    ct_affinity_parse(ct_read_text("/sys/devices/system/cpu/isolated", list, sizeof list),
                      &isolated);
    ct_affinity_parse(ct_read_text("/sys/devices/system/cpu/nohz_full", list, sizeof list),
                      &isolated);
    ct_affinity_choose(&caller, &online, &isolated, chosen);
}
