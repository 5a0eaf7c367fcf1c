/*
 * What a loop's ticks take when they are on time, and the explanation of a miss against that. The
 * cause is not the largest part but the most unusual: one that is always slow explains nothing.
 */
#pragma once

#include "base/hash_table.h"
#include "causes/shares.h"

/* A zeroed struct has seen no tick. */
struct ct_usual {
    uint64_t ticks;
    struct ct_hash_table times;   /* of shares */
    struct ct_hash_table samples; /* that have a function anywhere in their stacks */
};

void ct_usual_add(struct ct_usual *usual, const struct ct_shares *shares);
void ct_usual_free(struct ct_usual *usual);

/* Changes the shares. */
struct ct_miss ct_usual_explain(const struct ct_usual *usual, const struct ct_tick *tick,
                                struct ct_shares *shares);
