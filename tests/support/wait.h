/* Waiting for a condition with a time limit, which tests do in place of a fixed sleep. */
#pragma once

#include <criterion/criterion.h>
#include <stdint.h>
#include <time.h>

/* Long enough for a loaded machine under a sanitizer: only a failing test waits this long. */
#define CT_TEST_TIMEOUT_S 60

/* CLOCK_MONOTONIC, the clock of every trace. */
static inline uint64_t ct_test_now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static inline uint64_t ct_test_deadline(unsigned seconds)
{
    return ct_test_now_ns() + (uint64_t)seconds * 1000000000;
}

/* One step of a polling loop: sleeps briefly, and returns whether there is time left. */
static inline bool ct_test_pause(uint64_t deadline)
{
    nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    return ct_test_now_ns() < deadline;
}

/* Evaluates the condition until it holds; fails the test if it never does. */
#define ct_wait_until(condition)                                                                   \
    do {                                                                                           \
        uint64_t deadline_ = ct_test_deadline(CT_TEST_TIMEOUT_S);                                  \
        while (!(condition))                                                                       \
            if (!ct_test_pause(deadline_))                                                         \
                cr_assert_fail("gave up waiting until %s", #condition);                            \
    } while (0)
