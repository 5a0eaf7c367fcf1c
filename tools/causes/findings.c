#include "causes/findings.h"

#include <stdlib.h>
#include <string.h>

#include "cli/xalloc.h"

#define GROUPS_MAX 4096 /* beyond these, a group has no culprit */
#define SEEN_MAX (1 << 20)

enum key_type {
    LOOP_KEY,
    GROUP_KEY,
    HAZARD_KEY,
};

#define APPEND(array, count, capacity, item)                                                       \
    (CT_XRESERVE(array, capacity, (count) + 1), (array)[(count)++] = (item))

struct ct_findings *ct_findings_new(void)
{
    struct ct_findings *findings = ct_xalloc(sizeof *findings);

    findings->symbols = ct_symbols_new();
    findings->wrappers = CT_WATCH_BY_WRAPPERS;
    return findings;
}

void ct_findings_free(struct ct_findings *findings)
{
    if (!findings)
        return;
    for (void **at = ct_hash_table_oldest(&findings->by_key); at;
         at = ct_hash_table_newer(&findings->by_key, at))
        ct_free(*at);
    for (size_t i = 0; i < findings->kept_count; i++)
        ct_free(findings->misses[i]);
    ct_free(findings->misses);
    ct_free(findings->groups);
    ct_free(findings->hazards);
    ct_free(findings->loops);
    ct_hash_table_free(&findings->by_key);
    ct_hash_table_free(&findings->seen);
    ct_symbols_free(findings->symbols);
    ct_free(findings);
}

/* The key is a few numbers and interned names. The entry is NULL if it is new. */
static void **entry_for(struct ct_findings *findings, enum key_type type,
                        const uintptr_t key[static 4])
{
    return ct_allocated(ct_hash_table_get(&findings->by_key, ct_hash_bytes(0, key, 4 * sizeof *key),
                                          type, sizeof(void *)));
}

struct ct_tick_totals *ct_findings_loop(struct ct_findings *findings, const char *span,
                                        const char *thread)
{
    void **entry =
        entry_for(findings, LOOP_KEY, (uintptr_t[4]){(uintptr_t)span, (uintptr_t)thread});

    if (!*entry) {
        struct ct_tick_totals *loop = *entry = ct_xalloc(sizeof *loop);

        *loop = (struct ct_tick_totals){.span = span, .thread = thread};
        APPEND(findings->loops, findings->loop_count, findings->loop_capacity, loop);
    }
    return *entry;
}

static int falling(uint64_t a, uint64_t b)
{
    return (a < b) - (a > b);
}

static int compare_misses(const struct ct_miss *a, const struct ct_miss *b)
{
    return a->late != b->late ? falling(a->late, b->late) : falling(b->id.begin, a->id.begin);
}

static int by_lateness(const void *left, const void *right)
{
    return compare_misses(*(struct ct_miss *const *)left, *(struct ct_miss *const *)right);
}

static void sort(void *array, size_t count, int (*compare)(const void *, const void *))
{
    if (count)
        qsort(array, count, sizeof(void *), compare);
}

static void keep_worst(struct ct_findings *findings)
{
    sort(findings->misses, findings->kept_count, by_lateness);
    while (findings->kept_count > CT_MISSES_KEPT)
        ct_free(findings->misses[--findings->kept_count]);
}

static bool was_seen(struct ct_findings *findings, const struct ct_miss *miss)
{
    const uint64_t scope =
        ct_hash((uintptr_t)miss->id.span + ((uint64_t)miss->id.pid << 32)) + (uint32_t)miss->id.tid;

    if (!findings->file || findings->seen.count == SEEN_MAX)
        return false;
    if (ct_hash_table_find(&findings->seen, miss->release, scope))
        return true;
    ct_allocated(ct_hash_table_add(&findings->seen, miss->release, scope, 0));
    return false;
}

static void add_to_group(struct ct_findings *findings, const struct ct_miss *miss)
{
    const char *culprit = findings->group_count < GROUPS_MAX ? miss->parts->culprit : NULL;
    void **entry = entry_for(findings, GROUP_KEY,
                             (uintptr_t[4]){(uintptr_t)miss->id.span, (uintptr_t)miss->id.thread,
                                            miss->parts->cause, (uintptr_t)culprit});
    struct ct_miss_group *group = *entry;

    if (!group) {
        group = *entry = ct_xalloc(sizeof *group);
        APPEND(findings->groups, findings->group_count, findings->group_capacity, group);
    }
    if (group->count++ == 0 || compare_misses(miss, &group->worst) < 0) {
        group->worst = *miss;
        group->worst.parts->culprit = culprit;
    }
}

void ct_findings_add_miss(struct ct_findings *findings, const struct ct_miss *miss)
{
    if (was_seen(findings, miss))
        return;
    findings->miss_count++;
    ct_findings_loop(findings, miss->id.span, miss->id.thread)->misses++;
    add_to_group(findings, miss);
    if (findings->on_miss)
        findings->on_miss(miss, findings->context);
    if (findings->kept_count == 2 * (size_t)CT_MISSES_KEPT)
        keep_worst(findings);
    APPEND(findings->misses, findings->kept_count, findings->miss_capacity,
           memcpy(ct_xalloc(sizeof *miss), miss, sizeof *miss));
}

void ct_findings_add_hazard(struct ct_findings *findings, const struct ct_tick_id *id,
                            const struct ct_wrapped_call *call, uint64_t duration)
{
    void **entry = entry_for(
        findings, HAZARD_KEY,
        (uintptr_t[4]){(uintptr_t)call->function, call->stack ? call->stack->frames[0] : 0});
    struct ct_hazard *hazard = *entry;

    if (!hazard) {
        hazard = *entry = ct_xalloc(sizeof *hazard);
        APPEND(findings->hazards, findings->hazard_count, findings->hazard_capacity, hazard);
    }
    if (hazard->count++ == 0 || duration > hazard->longest) {
        hazard->id = *id;
        hazard->id.span = ct_intern(id->span);
        hazard->call = *call;
        hazard->longest = duration;
    }
}

static int by_worst_miss(const void *left, const void *right)
{
    return compare_misses(&(*(struct ct_miss_group *const *)left)->worst,
                          &(*(struct ct_miss_group *const *)right)->worst);
}

static int by_longest_call(const void *left, const void *right)
{
    return falling((*(struct ct_hazard *const *)left)->longest,
                   (*(struct ct_hazard *const *)right)->longest);
}

static int by_misses(const void *left, const void *right)
{
    const struct ct_tick_totals *a = *(struct ct_tick_totals *const *)left,
                                *b = *(struct ct_tick_totals *const *)right;

    return a->misses != b->misses ? falling(a->misses, b->misses) : falling(a->ticks, b->ticks);
}

void ct_findings_sort(struct ct_findings *findings)
{
    keep_worst(findings);
    sort(findings->groups, findings->group_count, by_worst_miss);
    sort(findings->hazards, findings->hazard_count, by_longest_call);
    sort(findings->loops, findings->loop_count, by_misses);
}

const struct ct_miss *ct_findings_miss_at(const struct ct_findings *findings, int32_t pid,
                                          uint64_t begin)
{
    for (size_t i = 0; findings && i < findings->kept_count; i++)
        if (findings->misses[i]->id.begin == begin && findings->misses[i]->id.pid == pid)
            return findings->misses[i];
    return NULL;
}
