/*
 * The list of all rings, from which threads and the pool get theirs. A ring lives as long as its
 * thread writes to it, even across shutdown, since nothing can tell whether a thread is recording.
 */
#pragma once

#include "record/pool.h"

/*
 * Calls `visit` for each ring that a thread owns or has released, unless it has a `previous`. It
 * takes no lock, so it does not hold up registration. Only one thread may call it: the first call
 * registers that thread with liburcu, and it must call ct_registry_stop_visiting() before it exits.
 */
void ct_registry_visit(void (*visit)(struct ct_ring *ring, void *context), void *context);
void ct_registry_stop_visiting(void);

/* Whether the drain is reading. If so, it retires released rings; if not, their threads do. */
void ct_registry_set_reading(bool reading);

/* A spare ring of that size, or NULL; and a new one. Each is then CT_RING_TAKEN. */
struct ct_ring *ct_registry_take_spare(size_t bytes);
int ct_registry_take_new(struct ct_ring **ring, size_t bytes, struct ct_error *error);

/* Makes a spare ring of that size, in the black box. */
int ct_registry_add_spare(size_t bytes, struct ct_error *error);

/* Moves every ring into a black box that has just been opened. */
int ct_registry_move_into_black_box(struct ct_error *error);

/* Whether a pass of the drain would yield a spare ring of that size. */
bool ct_registry_has_released(size_t bytes);

/* Names the ring of a registered thread. NULL leaves that to the system. */
void ct_registry_set_name(struct ct_ring *ring, const char *name);

/* Copies the name if it has changed since `*serial`. */
bool ct_registry_get_name(const struct ct_ring *ring, uint32_t *serial,
                          char name[CT_THREAD_NAME_MAX]);

/* At the exit of the ring's thread. */
void ct_registry_release(struct ct_ring *ring);

/* After a set-up call has moved its thread on to this ring. False if that is left to the drain. */
bool ct_registry_retire_previous(struct ct_ring *ring);

/* For a ring that is no longer written or read: pools it, keeps it as a spare, or frees it. */
void ct_registry_retire(struct ct_ring *ring);

/* Whether the ring's thread is known to be gone. May ask the kernel. */
bool ct_registry_thread_is_gone(const struct ct_ring *ring);

/* At init. With `needs_black_box`, each ring must fit into that. */
int ct_registry_fill_pool(struct ct_pool_shape shape, bool needs_black_box, struct ct_error *error);

/* Adds a slot and a ring, for a thread that found the pool empty. */
void ct_registry_grow_pool(void);

/* Fills an empty slot, whose ring a thread is likely to keep. */
void ct_registry_top_up_pool(void);

/* The calling thread's id. Real-time safe, unlike gettid(). */
int32_t ct_own_tid(void);

/* At shutdown: frees the pool, the spares, and the rings of threads that are gone. */
void ct_registry_trim(void);

/* In the child of a fork: frees everything, and forgets the black box. */
void ct_registry_forget(void);
