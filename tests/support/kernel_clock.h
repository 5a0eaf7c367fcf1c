/* clock_gettime() as a system call, for a test that replaces the C library's function. */
#pragma once

#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static inline int ct_kernel_clock_gettime(clockid_t clock, struct timespec *time)
{
#ifdef SYS_clock_gettime64 /* a 32-bit target, whose time_t has 64 bits in this build */
    return (int)syscall(SYS_clock_gettime64, clock, time);
#else
    return (int)syscall(SYS_clock_gettime, clock, time);
#endif
}
