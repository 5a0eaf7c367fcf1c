/*
 * Every ring, and the pool. Rings outlive shutdown while their threads do, since nothing can tell
 * when a thread has left the record path.
 */
#ifndef CT_RECORD_REGISTRY_H
#define CT_RECORD_REGISTRY_H

#include "record/ring.h"

#define CT_POOL_MAX 256

/* Calls `visit` for each ring that a thread has or had, without holding up registration. */
void ct_registry_visit(void (*visit)(struct ct_ring *ring, void *context), void *context);

/* While it is being read, rings that were left wait for the drain to retire them. */
void ct_registry_set_reading(bool reading);

/* A spare ring of that size, or NULL; and a new one. Each is then CT_RING_TAKEN by the caller. */
struct ct_ring *ct_registry_take_spare(size_t bytes);
int ct_registry_take_new(struct ct_ring **ring, size_t bytes, struct ct_error *error);

/* Whether a pass of the drain would yield a spare ring of that size. */
bool ct_registry_has_left(size_t bytes);

/* Names the ring of a registered thread. NULL leaves that to the system. */
void ct_registry_set_name(struct ct_ring *ring, const char *name);

/* Copies the name if it has changed since `*serial`. */
bool ct_registry_get_name(const struct ct_ring *ring, uint32_t *serial,
                          char name[CT_THREAD_NAME_MAX]);

/* The thread is done with its ring. */
void ct_registry_leave(struct ct_ring *ring);

/* Nobody writes or reads the ring any more: back to the pool, kept as a spare, or freed. */
void ct_registry_retire(struct ct_ring *ring);

/* Whether the ring's thread is known to be gone. May ask the kernel. */
bool ct_registry_thread_is_gone(const struct ct_ring *ring);

/* Fills the pool to `count` rings, beyond those that threads hold already. */
int ct_pool_fill(size_t count, size_t bytes, struct ct_error *error);

/* Adds one more for a thread that found it empty. */
void ct_pool_grow(void);

/* Whether fewer than half of its rings are free, and whether none is. */
bool ct_pool_is_low(void);
bool ct_pool_is_empty(void);

/* Real-time safe. NULL if the pool is empty. */
struct ct_ring *ct_pool_claim(void);

/* Real-time safe, unlike gettid(). */
int32_t ct_own_tid(void);

/* At shutdown: frees the pool, the spares, and the rings of threads that are gone. */
void ct_registry_trim(void);

/* In the child of a fork: frees everything. */
void ct_registry_forget(void);

#endif
