/*
 * Private: the records of one of Tracy's lockables. The wait for it is a span, "wait NAME". Holding
 * it is an async range, "hold NAME", since that need not nest.
 */
#ifndef CACTUS_TRACE_TRACY_LOCK_H
#define CACTUS_TRACE_TRACY_LOCK_H

#include "events.h"

#define CACTUS_TRACE_TRACY_DEPTH_BITS_ 16

struct cactus_trace_tracy_lock_ {
    /*
     * The high bits identify the thread that locked it last, and the low ones are its recursion
     * depth. Atomic, since TracyCLockAfterUnlock runs when the lock is no longer held. Relaxed: a
     * thread acts only on what it stored itself.
     */
    uint64_t holder;
    char wait[56], hold[56];
};

/* The name ends at a NUL or after `size` bytes. */
static inline void cactus_trace_tracy_name_lock_(struct cactus_trace_tracy_lock_ *lock,
                                                 const char *name, size_t size)
{
    const size_t prefix = sizeof "wait " - 1, room = sizeof lock->wait - prefix - 1;
    size_t length = 0;

    while (length < size && length < room && name[length])
        length++;
    while (length > 0 && length < size && (name[length] & 0xC0) == 0x80)
        length--; /* cut between the characters of UTF-8 */
    __builtin_memcpy(lock->wait, "wait ", prefix);
    __builtin_memcpy(lock->wait + prefix, name, length);
    lock->wait[prefix + length] = '\0';
    __builtin_memcpy(lock->hold, "hold ", prefix);
    __builtin_memcpy(lock->hold + prefix, lock->wait + prefix, length + 1);
}

/* This thread's high bits of `holder`. */
CACTUS_TRACE_INLINE_ uint64_t cactus_trace_tracy_holder_bits_(void)
{
    const uint64_t address = CACTUS_TRACE_CAST_(uintptr_t, &cactus_trace_thread_);

    return address << CACTUS_TRACE_TRACY_DEPTH_BITS_;
}

/* The async range's id: a hash of the thread and the lock, since threads may share a lock. */
CACTUS_TRACE_INLINE_ uint64_t
cactus_trace_tracy_hold_id_(const struct cactus_trace_tracy_lock_ *lock)
{
    const uint64_t golden_ratio = 0x9E3779B97F4A7C15;

    return CACTUS_TRACE_CAST_(uintptr_t, &cactus_trace_thread_) * golden_ratio +
           CACTUS_TRACE_CAST_(uintptr_t, lock);
}

CACTUS_TRACE_INLINE_ void
cactus_trace_tracy_begin_wait_(const struct cactus_trace_tracy_lock_ *lock)
{
    cactus_trace_begin_(cactus_trace_tracy_unnamed_(), CACTUS_TRACE_IS_BEGIN_DYNAMIC_,
                        cactus_trace_address_(lock->wait));
}

CACTUS_TRACE_INLINE_ void
cactus_trace_tracy_begin_hold_(const struct cactus_trace_tracy_lock_ *lock)
{
    cactus_trace_tracy_record_(cactus_trace_tracy_unnamed_(), lock->hold,
                               CACTUS_TRACE_IS_ASYNC_BEGIN_, cactus_trace_tracy_hold_id_(lock));
}

CACTUS_TRACE_INLINE_ void cactus_trace_tracy_end_hold_(const struct cactus_trace_tracy_lock_ *lock)
{
    cactus_trace_tracy_end_range_(cactus_trace_tracy_hold_id_(lock));
}

/* This thread's recursion depth, or 0 if `holder` is another thread's. */
CACTUS_TRACE_INLINE_ uint64_t cactus_trace_tracy_depth_(uint64_t holder)
{
    const uint64_t depth = holder ^ cactus_trace_tracy_holder_bits_();

    return depth >> CACTUS_TRACE_TRACY_DEPTH_BITS_ ? 0 : depth;
}

/*
 * This and the next are for an exclusive hold. Only the outermost of a recursive lock is a range.
 */
CACTUS_TRACE_INLINE_ void cactus_trace_tracy_acquired_(struct cactus_trace_tracy_lock_ *lock)
{
    const uint64_t depth =
        cactus_trace_tracy_depth_(__atomic_load_n(&lock->holder, __ATOMIC_RELAXED));

    __atomic_store_n(&lock->holder, cactus_trace_tracy_holder_bits_() + depth + 1,
                     __ATOMIC_RELAXED);
    if (depth == 0)
        cactus_trace_tracy_begin_hold_(lock);
}

CACTUS_TRACE_INLINE_ void cactus_trace_tracy_released_(struct cactus_trace_tracy_lock_ *lock)
{
    uint64_t holder = __atomic_load_n(&lock->holder, __ATOMIC_RELAXED);
    const uint64_t depth = cactus_trace_tracy_depth_(holder);

    if (depth <= 1)
        cactus_trace_tracy_end_hold_(lock);
    if (depth > 0) /* it fails if the next holder has stored its own already */
        __atomic_compare_exchange_n(&lock->holder, &holder, holder - 1, false, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED);
}

#endif
