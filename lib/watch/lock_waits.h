/*
 * Lets a thread that releases a lock tell the watched thread that waits for it who it is, and what
 * it was doing. That works for any thread, whether it is traced or not, and costs one load while
 * nobody waits. Neither side ever waits for the other.
 */
#pragma once

#include "watch/wrapper.h"

struct ct_lock_wait;

/* Atomic and relaxed: a wait that is seen late only lacks its holder's stack. */
extern unsigned ct_lock_wait_count;

CT_INLINE bool ct_anyone_waits(void)
{
    return CT_UNLIKELY(__atomic_load_n(&ct_lock_wait_count, __ATOMIC_RELAXED));
}

/* NULL if too many threads wait. `is_shared`: it may have several holders at once. */
struct ct_lock_wait *ct_lock_wait_begin(const void *lock, bool is_shared);

/* Copies what a holder has left. False if there is nothing. */
bool ct_lock_wait_end(struct ct_lock_wait *wait, struct ct_lock_release *release);

/* Any thread calls these if ct_anyone_waits(): before it releases a lock, and after a call. */
void ct_lock_waits_note_release(const void *lock, struct ct_caller *caller);
/* `began` is 0 if nobody was waiting yet. */
void ct_lock_waits_note_call(const struct cactus_trace_site_ *site, uint64_t began);
