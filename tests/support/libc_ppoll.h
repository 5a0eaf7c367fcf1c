/* The C library's ppoll(), for a test program that interposes its own. */
#pragma once

#include <dlfcn.h>
#include <poll.h>
#include <signal.h>

static inline int ct_libc_ppoll(struct pollfd *fds, nfds_t count, const struct timespec *timeout,
                                const sigset_t *mask)
{
    int (*real)(struct pollfd *, nfds_t, const struct timespec *, const sigset_t *);

    /* 32-bit glibc has another symbol for programs that are built with _TIME_BITS=64. */
    *(void **)&real = dlsym(RTLD_NEXT, sizeof(time_t) > sizeof(long) ? "__ppoll64" : "ppoll");
    return real(fds, count, timeout, mask);
}
