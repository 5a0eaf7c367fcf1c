/* Divides the time of a tick among causes, by the evidence on its thread's timeline. */
#pragma once

#include "causes/timeline.h"

#define CT_SHARES_MAX 48

/* A part before it is compared with other ticks. Its text may not be interned yet. */
struct ct_share {
    struct ct_part part;
    uint64_t longest; /* of its stretches */
    uint64_t on_cpu;
    uint64_t samples;
};

/* How often a stack was sampled in a share of code. */
struct ct_sampled_stack {
    const struct ct_call_stack *stack;
    uint32_t share, count;
};

/* The times of the shares add up to the tick's. Zero it before its first use. */
struct ct_shares {
    struct ct_share *items;
    size_t count, capacity;
    struct ct_sampled_stack *stacks;
    size_t stack_count, stack_capacity;
    uint64_t stolen; /* at most this much of their time on the CPU was stolen */
};

void ct_shares_divide(struct ct_shares *shares, const struct ct_timeline *timeline,
                      const struct ct_tick *tick);

/* Finds or adds the share with the cause, culprit, span and guess of `key`. Others may move. */
struct ct_share *ct_shares_get(struct ct_shares *shares, const struct ct_part *key);

void ct_shares_free(struct ct_shares *shares);
