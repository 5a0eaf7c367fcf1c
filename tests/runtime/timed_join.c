/* Joining a library thread with a deadline, while the wall clock is being set. */
#include "base/thread.h"
#include "base/time.h"
#include "support/kernel_clock.h"
#include "support/test.h"

static time_t wall_clock_offset;

/* To a timeout on the wall clock, an offset here is the same as a step just after the reading. */
int clock_gettime(clockid_t clock, struct timespec *time) /* NOLINT(*-parameter-name) */
{
    int result = ct_kernel_clock_gettime(clock, time);

    if (clock == CLOCK_REALTIME)
        time->tv_sec += wall_clock_offset;
    return result;
}

static void wait_for_cancellation(void *unused)
{
    (void)unused;
    ct_wait(NULL, 0, ct_test_deadline(CT_TEST_TIMEOUT_S / 4));
}

static void join_with_offset(time_t offset)
{
    struct ct_thread thread;
    struct ct_error error;

    wall_clock_offset = offset;
    cr_assert_eq(ct_thread_start(&thread, "waiter", wait_for_cancellation, NULL, &error), 0);

    uint64_t deadline = ct_now() + 50 * CT_MS;

    cr_assert_not(ct_thread_join(&thread, deadline), "the join outlasted its deadline");
    cr_assert_geq(ct_now(), deadline, "the join gave up early");
    ct_thread_cancel_waits(&thread, 0, 0);
    cr_assert(ct_thread_join(&thread, CT_NEVER));
    wall_clock_offset = 0;
}

Test(timed_join, does_not_end_early_when_the_wall_clock_steps_forward)
{
    join_with_offset(-3600);
}

Test(timed_join, does_not_end_late_when_the_wall_clock_steps_back)
{
    join_with_offset(3600);
}
