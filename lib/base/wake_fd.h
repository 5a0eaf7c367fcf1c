/* An eventfd that wakes a thread from poll(). Close it with ct_fd_close(). */
#pragma once

#include <sys/eventfd.h>

#include "base/descriptor.h"

static inline int ct_wake_fd_open(void)
{
    return ct_fd_register(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
}

/* Makes it readable until it is cleared. Async-signal-safe. */
static inline void ct_wake(int wake_fd)
{
    if (ct_fd_is_ours(wake_fd))
        eventfd_write(wake_fd, 1);
}

static inline void ct_wake_fd_clear(int wake_fd)
{
    eventfd_read(wake_fd, &(eventfd_t){0});
}
