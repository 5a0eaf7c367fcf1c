/*
 * The list of all rings, and the pool of free ones for threads that never register. A ring lives as
 * long as its thread, even across shutdown, since nothing can tell whether a thread is recording.
 */
#pragma once

#include "record/ring.h"

#define CT_POOL_MAX 256

/*
 * Calls `visit` for each ring that a thread owns or has released. It takes no lock, so it does not
 * hold up registration. Only one thread may call it: the first call registers that thread with
 * liburcu, and it must call ct_registry_stop_visiting() before it exits.
 */
void ct_registry_visit(void (*visit)(struct ct_ring *ring, void *context), void *context);
void ct_registry_stop_visiting(void);

/* Whether the drain is reading. If so, it retires released rings; if not, their threads do. */
void ct_registry_set_reading(bool reading);

/* A spare ring of that size, or NULL; and a new one. Each is then CT_RING_TAKEN by the caller. */
struct ct_ring *ct_registry_take_spare(size_t bytes);
int ct_registry_take_new(struct ct_ring **ring, size_t bytes, struct ct_error *error);

/* Whether a pass of the drain would yield a spare ring of that size. */
bool ct_registry_has_released(size_t bytes);

/* Names the ring of a registered thread. NULL leaves that to the system. */
void ct_registry_set_name(struct ct_ring *ring, const char *name);

/* Copies the name if it has changed since `*serial`. */
bool ct_registry_get_name(const struct ct_ring *ring, uint32_t *serial,
                          char name[CT_THREAD_NAME_MAX]);

/* At the exit of the ring's thread. */
void ct_registry_release(struct ct_ring *ring);

/* For a ring that is no longer written or read: pools it, keeps it as a spare, or frees it. */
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

/* Gives the calling thread a ring, or NULL if the pool is empty. Real-time safe. */
struct ct_ring *ct_pool_claim(void);

/* The calling thread's id. Real-time safe, unlike gettid(). */
int32_t ct_own_tid(void);

/* At shutdown: frees the pool, the spares, and the rings of threads that are gone. */
void ct_registry_trim(void);

/* In the child of a fork: frees everything. */
void ct_registry_forget(void);
