/*
 * The pool: free rings that a thread can claim in a record call, without a lock. A thread that
 * never registers takes its first ring from it. If the pool is elastic, its rings are small, and a
 * thread whose own ring is elastic and full goes on in more of them until the drain has a larger
 * one. registry.h fills it.
 */
#pragma once

#include "record/ring.h"

#define CT_POOL_MAX 256

struct ct_pool_shape {
    size_t count;
    size_t bytes; /* of each ring; 0 while there is no pool */
    bool is_elastic;
};

/* Real-time safe. Each gives a ring that is CT_RING_TAKEN, or NULL. The second leaves some for new
 * threads. */
struct ct_ring *ct_pool_claim(void);
struct ct_ring *ct_pool_claim_more_room(void);

/* It changes only at init and shutdown, and on the drain thread. */
struct ct_pool_shape ct_pool_shape(void);

/* Under CT_LOCK_RINGS, like the next. Claim every ring before making the pool smaller. */
void ct_pool_reshape(struct ct_pool_shape shape);

/* False if the ring has another size, or no slot is empty. */
bool ct_pool_offer(struct ct_ring *ring);

size_t ct_pool_free_rings(void);

/* Whether a quarter of its rings are taken. */
bool ct_pool_is_low(void);

/* In the child of a fork. */
void ct_pool_forget(void);
