/* The misses and hazards of one trace or of many, in bounded memory. */
#pragma once

#include "base/hash_table.h"
#include "causes/miss.h"

#define CT_MISSES_KEPT 2000

/* The spans with a deadline that have one name, on threads of one name. */
struct ct_tick_totals {
    const char *span, *thread;
    uint64_t ticks, misses;
    bool has_deadline; /* not so for a thread whose sleeps never had a period */
};

/* Those of its misses that have one cause and culprit. */
struct ct_miss_group {
    uint64_t count;
    struct ct_miss worst;
};

struct ct_findings {
    struct ct_symbols *symbols;
    const char *file; /* of the trace that is being read, if there are several */
    void (*on_miss)(const struct ct_miss *miss, void *context); /* may be NULL */
    void *context;

    uint64_t ticks, miss_count;
    uint64_t unwatched_ticks; /* those in which no wrapper could have seen a hazard */
    unsigned wrappers;        /* enum ct_watch: those that saw all the others */
    /* After ct_findings_sort(), these four are in order, the worst first. */
    struct ct_miss **misses; /* at most CT_MISSES_KEPT */
    struct ct_miss_group **groups;
    struct ct_hazard **hazards;
    struct ct_tick_totals **loops;
    size_t kept_count, group_count, hazard_count, loop_count;
    /* The rest is private. */
    size_t miss_capacity, group_capacity, hazard_capacity, loop_capacity;
    struct ct_hash_table by_key; /* pointers to the groups, hazards and loops */
    struct ct_hash_table seen;   /* misses, since a flight recorder's files may overlap */
};

struct ct_findings *ct_findings_new(void);
void ct_findings_free(struct ct_findings *findings);

/* Both names are interned. */
struct ct_tick_totals *ct_findings_loop(struct ct_findings *findings, const char *span,
                                        const char *thread);

void ct_findings_add_miss(struct ct_findings *findings, const struct ct_miss *miss);
void ct_findings_add_hazard(struct ct_findings *findings, const struct ct_tick_id *id,
                            const struct ct_wrapped_call *call, uint64_t duration);
void ct_findings_sort(struct ct_findings *findings);

/* The miss of the span that began then, if that is among those kept. `findings` may be NULL. */
const struct ct_miss *ct_findings_miss_at(const struct ct_findings *findings, int32_t pid,
                                          uint64_t begin);
