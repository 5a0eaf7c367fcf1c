/*
 * The wrappers of mutexes and read-write locks. A watched thread first tries the lock, and gets a
 * span only if it has to wait. The wait itself is the real function's, with whatever protocol the
 * lock has, such as priority inheritance.
 */
#include <errno.h>
#include <pthread.h>

#include "watch/lock_waits.h"

/* A library that comes before this one, such as ThreadSanitizer, must not see a lock taken twice.
 */
CT_NOT_WRAPPED(pthread_mutex_trylock);
CT_NOT_WRAPPED(pthread_rwlock_tryrdlock);
CT_NOT_WRAPPED(pthread_rwlock_trywrlock);

struct waiting {
    struct ct_call call;
    struct ct_lock_wait *wait;
};

static struct waiting begin_waiting(const struct cactus_trace_site_ *site, struct ct_caller *caller,
                                    const void *lock, int32_t holder, bool is_shared)
{
    /* First, so that a holder that is about to release the lock finds it. */
    struct ct_lock_wait *wait = ct_is_nested(caller) ? NULL : ct_lock_wait_begin(lock, is_shared);

    return (struct waiting){ct_call_begin(site, caller, (uintptr_t)lock, holder), wait};
}

static void end_waiting(struct waiting *waiting)
{
    struct ct_lock_release release;
    struct ct_call call = waiting->call;

    if (waiting->wait && ct_lock_wait_end(waiting->wait, &release))
        call.release = &release;
    ct_call_end(&call);
}

#ifdef __GLIBC__
/*
 * glibc keeps the thread id of a lock's holder, though not those of its readers. A robust mutex
 * whose holder has died has a value that is no id. Relaxed: it is only a report.
 */
static int32_t holder_in(const int *field)
{
    const int32_t tid = __atomic_load_n(field, __ATOMIC_RELAXED);

    return tid > 0 && tid < (1 << 22) ? tid : 0;
}

#define HOLDER_OF(lock, field) holder_in(&(lock)->__data.field)
#else
#define HOLDER_OF(lock, field) 0 /* the holder is then known only from its release */
#endif

/* glibc refuses a bad time even for a lock that is free, which a try would take. */
static bool is_valid_time(clockid_t clock, const struct timespec *time)
{
    return (clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC) && time &&
           (uint64_t)time->tv_nsec < CT_SECOND;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the lists come with their own */
#define LOCKS(name, label, try, holder_field, is_shared, can_try, parameters, arguments)           \
    CT_WRAPPER(int, name, CT_UNPACK parameters)                                                    \
    {                                                                                              \
        if (!ct_thread_watches(CT_WATCH_LOCKS) || !(can_try))                                      \
            return CT_NEXT(name) arguments;                                                        \
                                                                                                   \
        const int result = CT_NEXT(try)(lock);                                                     \
                                                                                                   \
        if (CT_LIKELY(result != EBUSY))                                                            \
            return result;                                                                         \
                                                                                                   \
        __attribute__((cleanup(end_waiting), unused)) struct waiting waiting =                     \
            begin_waiting(CT_SITE(label, CT_CATEGORY_LOCK), CT_CALLER(), lock,                     \
                          HOLDER_OF(lock, holder_field), is_shared);                               \
                                                                                                   \
        return CT_NEXT(name) arguments;                                                            \
    }

#define LOCKS_MUTEX(name, label, ...)                                                              \
    LOCKS(name, #label, pthread_mutex_trylock, __owner, false, __VA_ARGS__)
#define LOCKS_TO_READ(name, label, ...)                                                            \
    LOCKS(name, #label, pthread_rwlock_tryrdlock, __cur_writer, false, __VA_ARGS__)
#define LOCKS_TO_WRITE(name, label, ...)                                                           \
    LOCKS(name, #label, pthread_rwlock_trywrlock, __cur_writer, true, __VA_ARGS__)

/* The wrapper of a function, and that of its form for _TIME_BITS=64, if there is one. */
#define PLAIN(LOCKS_KIND, name, ...) LOCKS_KIND(name, name, __VA_ARGS__)
#ifdef CT_HAS_TIME64_FUNCTIONS
#define WITH_TIME(LOCKS_KIND, name, FORM, LOCK)                                                    \
    PLAIN(LOCKS_KIND, name, FORM(LOCK, ct_long_timespec))                                          \
    LOCKS_KIND(__##name##64, name, FORM(LOCK, timespec))
#else
#define WITH_TIME(LOCKS_KIND, name, FORM, LOCK)                                                    \
    PLAIN(LOCKS_KIND, name, FORM(LOCK, ct_long_timespec))
#endif

#define UNLOCKS(name, type)                                                                        \
    CT_WRAPPER(int, name, type *lock)                                                              \
    {                                                                                              \
        if (ct_anyone_waits())                                                                     \
            ct_lock_waits_note_release(lock, CT_CALLER());                                         \
        return CT_NEXT(name)(lock);                                                                \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#define MUTEX pthread_mutex_t *lock
#define RWLOCK pthread_rwlock_t *lock

/* The three forms of each function: whether to try first, the parameters and the arguments. */
#define UNTIMED(LOCK) true, (LOCK), (lock)
#define TIMED(LOCK, time)                                                                          \
    is_valid_time(CLOCK_REALTIME, CT_TIMESPEC(until)), (LOCK, const struct time *until),           \
        (lock, until)
#define ON_CLOCK(LOCK, time)                                                                       \
    is_valid_time(clock, CT_TIMESPEC(until)), (LOCK, clockid_t clock, const struct time *until),   \
        (lock, clock, until)

/* clang-format off */
PLAIN(LOCKS_MUTEX, pthread_mutex_lock, UNTIMED(MUTEX))
WITH_TIME(LOCKS_MUTEX, pthread_mutex_timedlock, TIMED, MUTEX)
UNLOCKS(pthread_mutex_unlock, pthread_mutex_t)

PLAIN(LOCKS_TO_READ, pthread_rwlock_rdlock, UNTIMED(RWLOCK))
WITH_TIME(LOCKS_TO_READ, pthread_rwlock_timedrdlock, TIMED, RWLOCK)
PLAIN(LOCKS_TO_WRITE, pthread_rwlock_wrlock, UNTIMED(RWLOCK))
WITH_TIME(LOCKS_TO_WRITE, pthread_rwlock_timedwrlock, TIMED, RWLOCK)
UNLOCKS(pthread_rwlock_unlock, pthread_rwlock_t)

#ifdef __GLIBC__
WITH_TIME(LOCKS_MUTEX, pthread_mutex_clocklock, ON_CLOCK, MUTEX)
WITH_TIME(LOCKS_TO_READ, pthread_rwlock_clockrdlock, ON_CLOCK, RWLOCK)
WITH_TIME(LOCKS_TO_WRITE, pthread_rwlock_clockwrlock, ON_CLOCK, RWLOCK)
#endif
/* clang-format on */
