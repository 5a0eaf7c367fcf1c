#include "record/pool.h"

#include <string.h>

/* Slots are refilled from the bottom and claimed from the top, so the lowest are the last to go. */
static struct {
    struct ct_ring *slots[CT_POOL_MAX]; /* filled under CT_LOCK_RINGS, emptied by any thread */
    struct ct_pool_shape shape;         /* its count is atomic */
} pool;

/* Relaxed, like the next: only the exchange in claim_above() decides who gets a ring. */
static struct ct_ring *peek_slot(size_t slot)
{
    return __atomic_load_n(&pool.slots[slot], __ATOMIC_RELAXED);
}

static size_t slot_count(void)
{
    return __atomic_load_n(&pool.shape.count, __ATOMIC_RELAXED);
}

static struct ct_ring *claim_above(size_t lowest)
{
    for (size_t slot = slot_count(); slot-- > lowest;) {
        /* Pairs with the release in ct_pool_offer(): the ring is ready for a new owner. */
        struct ct_ring *ring =
            peek_slot(slot) ? __atomic_exchange_n(&pool.slots[slot], NULL, __ATOMIC_ACQUIRE) : NULL;

        if (ring) {
            ct_ring_set_state(ring, CT_RING_TAKEN);
            return ring;
        }
    }
    return NULL;
}

struct ct_ring *ct_pool_claim(void)
{
    return claim_above(0);
}

struct ct_ring *ct_pool_claim_more_room(void)
{
    return claim_above(slot_count() / 8);
}

struct ct_pool_shape ct_pool_shape(void)
{
    return pool.shape;
}

void ct_pool_reshape(struct ct_pool_shape shape)
{
    pool.shape.bytes = shape.bytes;
    pool.shape.is_elastic = shape.is_elastic;
    __atomic_store_n(&pool.shape.count, shape.count, __ATOMIC_RELAXED);
}

bool ct_pool_offer(struct ct_ring *ring)
{
    for (size_t slot = 0; slot < slot_count() && ring->bytes == pool.shape.bytes; slot++) {
        if (!peek_slot(slot)) {
            ring->is_elastic = pool.shape.is_elastic;
            ct_ring_set_state(ring, CT_RING_POOLED);
            __atomic_store_n(&pool.slots[slot], ring, __ATOMIC_RELEASE);
            return true;
        }
    }
    return false;
}

size_t ct_pool_free_rings(void)
{
    size_t count = 0;

    for (size_t slot = 0; slot < slot_count(); slot++)
        count += peek_slot(slot) != NULL;
    return count;
}

bool ct_pool_is_low(void)
{
    return slot_count() && 4 * ct_pool_free_rings() <= 3 * slot_count();
}

void ct_pool_forget(void)
{
    memset(&pool, 0, sizeof pool);
}
