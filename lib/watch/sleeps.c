/* The wrappers of the calls in which a loop may wait for its next release. */
#include <sys/timerfd.h>
#include <sys/types.h>

#include "watch/blocking_call.h"
#include "watch/loops.h"

#define PLACE() ((uintptr_t)__builtin_return_address(0))
#define TIMERS_MAX 1024

/* NOLINTBEGIN(bugprone-macro-parentheses): the lists come with their own */
#define SLEEPS(type, name, parameters, arguments)                                                  \
    CT_WRAPPER(type, name, CT_UNPACK parameters)                                                   \
    {                                                                                              \
        CT_BLOCKING_CALL(#name, CT_CATEGORY_SLEEP, true);                                          \
        return CT_NEXT(name) arguments;                                                            \
    }

#define POLLS(name, label, may_block, parameters, arguments)                                       \
    CT_WRAPPER(int, name, CT_UNPACK parameters)                                                    \
    {                                                                                              \
        if (ct_library.finds_loops && (may_block))                                                 \
            before_poll();                                                                         \
                                                                                                   \
        CT_BLOCKING_CALL(label, CT_CATEGORY_CALL, may_block);                                      \
        return CT_NEXT(name) arguments;                                                            \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* clang-format off */
SLEEPS(int, usleep, (unsigned microseconds), (microseconds))
SLEEPS(unsigned, sleep, (unsigned seconds), (seconds))
/* clang-format on */

/* Ends a wrapper. `release` is when the sleep ends, or 0 if it cannot be that of a loop. */
#define RETURN_FROM_SLEEP(label, release, sleep)                                                   \
    const bool is_loops = (release) && ct_loop_before_sleep(PLACE(), release);                     \
    int result;                                                                                    \
                                                                                                   \
    {                                                                                              \
        CT_BLOCKING_CALL(label, CT_CATEGORY_SLEEP, true);                                          \
        result = sleep;                                                                            \
    }                                                                                              \
    if (is_loops && result == 0)                                                                   \
        ct_loop_wake(release, 0);                                                                  \
    return result

#define WRAP_CLOCK_NANOSLEEP(name, type)                                                           \
    CT_WRAPPER(int, name, clockid_t clock, int flags, const struct type *time, void *left)         \
    {                                                                                              \
        const uint64_t release = ct_library.finds_loops && (flags & TIMER_ABSTIME)                 \
                                     ? ct_monotonic_time_of(clock, CT_TIMESPEC(time))              \
                                     : 0;                                                          \
                                                                                                   \
        RETURN_FROM_SLEEP("clock_nanosleep", release, CT_NEXT(name)(clock, flags, time, left));    \
    }

/*
 * std::this_thread::sleep_until() is compiled into the program, and sleeps for the time that is
 * left. That is seldom a whole number of microseconds, as a time that somebody wrote down is.
 */
static uint64_t release_after(uintptr_t place, const struct timespec *time)
{
    const uint64_t left = ct_monotonic_time_of(CLOCK_MONOTONIC, time);

    return left % CT_US || (left && ct_loop_sleeps_at(place)) ? ct_now() + left : 0;
}

#define WRAP_NANOSLEEP(name, type)                                                                 \
    CT_WRAPPER(int, name, const struct type *time, void *left)                                     \
    {                                                                                              \
        const uint64_t release =                                                                   \
            ct_library.finds_loops ? release_after(PLACE(), CT_TIMESPEC(time)) : 0;                \
                                                                                                   \
        RETURN_FROM_SLEEP("nanosleep", release, CT_NEXT(name)(time, left));                        \
    }

/* By descriptor. The program orders its own uses of one descriptor, and so those of its entry. */
static struct timer {
    clockid_t clock;
    uint64_t next_expiry, period; /* the period is 0 unless it is a periodic timerfd */
} timers[TIMERS_MAX];

/* Where a loop first waits in poll() and only then reads its timer, the tick ends at the poll. */
static CT_THREAD_LOCAL struct {
    bool has_polled; /* since its last read of the timer */
    bool polls_first;
} waiting;

/* NULL unless loops are sought. */
static struct timer *timer_of(int fd)
{
    return ct_library.finds_loops && fd >= 0 && fd < TIMERS_MAX ? &timers[fd] : NULL;
}

static void before_poll(void)
{
    if (waiting.polls_first && !waiting.has_polled && ct_watched())
        ct_library.hooks->loop_sleeps(0);
    waiting.has_polled = true;
}

CT_WRAPPER(int, timerfd_create, clockid_t clock, int flags)
{
    const int fd = CT_NEXT(timerfd_create)(clock, flags);

    if (timer_of(fd))
        *timer_of(fd) = (struct timer){.clock = clock};
    return fd;
}

/* `now` is from before the timer was set. */
static void note_setting(struct timer *timer, uint64_t now, int flags, const struct timespec *value,
                         const struct timespec *interval)
{
    const bool is_absolute = flags & TFD_TIMER_ABSTIME;
    const uint64_t first =
        ct_monotonic_time_of(is_absolute ? timer->clock : CLOCK_MONOTONIC, value);

    timer->next_expiry = is_absolute ? first : now + first;
    timer->period = first ? ct_monotonic_time_of(CLOCK_MONOTONIC, interval) : 0;
}

#define WRAP_TIMERFD_SETTIME(name, type)                                                           \
    CT_WRAPPER(int, name, int fd, int flags, const struct type *setting, void *old)                \
    {                                                                                              \
        const uint64_t now = ct_now();                                                             \
        const int result = CT_NEXT(name)(fd, flags, setting, old);                                 \
                                                                                                   \
        if (timer_of(fd) && result == 0)                                                           \
            note_setting(timer_of(fd), now, flags, &CT_TIMESPEC_OF(setting->it_value),             \
                         &CT_TIMESPEC_OF(setting->it_interval));                                   \
        return result;                                                                             \
    }

CT_WRAPPER(int, close, int fd)
{
    struct timer *timer = timer_of(fd);

    if (timer && timer->period)
        timer->period = 0;

    CT_BLOCKING_CALL("close", CT_CATEGORY_CALL, true);
    return CT_NEXT(close)(fd);
}

/* If one read gives several expiries, the first is the release: that one was missed. */
static void after_timer_read(struct timer *timer, const void *data, bool is_loops)
{
    const uint64_t release = timer->next_expiry;
    uint64_t expiries;

    __builtin_memcpy(&expiries, data, sizeof expiries);
    timer->next_expiry += expiries * timer->period;
    if (!is_loops)
        return;
    waiting.polls_first = waiting.has_polled;
    waiting.has_polled = false;
    ct_loop_wake(release, timer->period);
}

CT_WRAPPER(ssize_t, read, int fd, void *data, size_t size)
{
    struct timer *timer = timer_of(fd);
    const bool is_timer = timer && timer->period;
    const bool is_loops = is_timer && ct_loop_before_sleep((uintptr_t)timer, timer->next_expiry);
    ssize_t result;

    {
        CT_BLOCKING_CALL("read", CT_CATEGORY_CALL, true);
        result = CT_NEXT(read)(fd, data, size);
    }
    if (is_timer && result == sizeof(uint64_t))
        after_timer_read(timer, data, is_loops);
    return result;
}

/* clang-format off */
WRAP_CLOCK_NANOSLEEP(clock_nanosleep, ct_long_timespec)
WRAP_NANOSLEEP(nanosleep, ct_long_timespec)
WRAP_TIMERFD_SETTIME(timerfd_settime, ct_long_itimerspec)
POLLS(poll, "poll", timeout != 0, (void *fds, unsigned long count, int timeout),
      (fds, count, timeout))
POLLS(ppoll, "ppoll", true, (void *fds, unsigned long count, const void *timeout, const void *mask),
      (fds, count, timeout, mask))
POLLS(select, "select", true, (int count, void *in, void *out, void *failed, void *timeout),
      (count, in, out, failed, timeout))
POLLS(epoll_wait, "epoll_wait", timeout != 0, (int fd, void *events, int count, int timeout),
      (fd, events, count, timeout))
POLLS(epoll_pwait, "epoll_pwait", timeout != 0,
      (int fd, void *events, int count, int timeout, const void *mask),
      (fd, events, count, timeout, mask))

#ifdef __GLIBC__
POLLS(__poll_chk, "poll", timeout != 0, (void *fds, unsigned long count, int timeout, size_t room),
      (fds, count, timeout, room))
#endif

#ifdef CT_HAS_TIME64_FUNCTIONS
WRAP_CLOCK_NANOSLEEP(__clock_nanosleep_time64, timespec)
WRAP_NANOSLEEP(__nanosleep64, timespec)
WRAP_TIMERFD_SETTIME(__timerfd_settime64, itimerspec)
POLLS(__ppoll64, "ppoll", true,
      (void *fds, unsigned long count, const void *timeout, const void *mask),
      (fds, count, timeout, mask))
POLLS(__select64, "select", true, (int count, void *in, void *out, void *failed, void *timeout),
      (count, in, out, failed, timeout))
#endif
/* clang-format on */
