#include "watch/loops.h"

#include "base/time.h"
#include "watch/threads.h"
#include "watch/wrapper.h"

/* Another place takes the loop over after this many sleeps in a row. */
#define TAKE_OVER_AFTER 3

/* sleep_until() gives no time, only how long is left; so its releases are off by microseconds. */
#define TOLERANCE 50

static const struct cactus_trace_site_ tick_site = {"loop", CT_CATEGORY_LOOP, "", "", 0};

static CT_THREAD_LOCAL struct {
    uintptr_t place, other_place;
    unsigned sleeps, other_sleeps; /* at each, in a row */
    uint64_t release, interval;    /* the latest */
    uint64_t period;               /* 0 until two intervals agree */
} loop;

uint64_t ct_monotonic_time_of(clockid_t clock, const struct timespec *time)
{
    if (!time || time->tv_sec < 0 || time->tv_sec > INT64_MAX / (int64_t)CT_SECOND - 1)
        return 0;

    const uint64_t ns = ct_nanoseconds(*time);

    if (clock == CLOCK_MONOTONIC)
        return ns;
    if (clock != CLOCK_REALTIME && clock != CLOCK_TAI && clock != CLOCK_BOOTTIME)
        return 0;

    const uint64_t before = ct_now();
    const uint64_t offset = ct_time_of(clock) - before;

    return ns > offset ? ns - offset : 0;
}

bool ct_loop_sleeps_at(uintptr_t place)
{
    return loop.place == place;
}

/* A place that has slept only once may have been a wait for the start, so it gives way at once. */
static bool is_loops_place(uintptr_t place)
{
    if (place != loop.place) {
        loop.other_sleeps = place == loop.other_place ? loop.other_sleeps + 1 : 1;
        loop.other_place = place;
        if (loop.sleeps > 1 && loop.other_sleeps < TAKE_OVER_AFTER)
            return false;
        loop.place = place;
        loop.sleeps = 0;
    }
    loop.sleeps += loop.sleeps < TAKE_OVER_AFTER;
    loop.other_sleeps = 0;
    return true;
}

bool ct_loop_before_sleep(uintptr_t place, uint64_t release)
{
    if (!is_loops_place(place) || !ct_adopt_thread())
        return false;
    ct_library.hooks->loop_sleeps(release);
    return true;
}

static bool is_multiple(uint64_t interval, uint64_t period)
{
    const uint64_t slack = period / TOLERANCE;

    return period && interval + slack >= period && (interval + slack) % period <= 2 * slack;
}

/* A loop that has run over may skip releases, which leaves its period as it was. */
static void follow_period(uint64_t interval)
{
    if (is_multiple(interval, loop.interval) && interval < loop.interval + loop.interval / 2)
        loop.period = interval;
    else if (!is_multiple(interval, loop.period))
        loop.period = 0;
    loop.interval = interval;
}

void ct_loop_wake(uint64_t release, uint64_t period)
{
    follow_period(loop.release && release > loop.release ? release - loop.release : 0);
    loop.release = release;
    period = period ? period : loop.period;
    ct_library.hooks->loop_wakes(&tick_site, release, period ? period : CT_NO_DEADLINE);
}
