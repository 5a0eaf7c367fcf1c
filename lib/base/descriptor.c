#include "base/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/lock.h"

/*
 * F_SETSIG stores a number in an open file, and has no other effect without O_ASYNC. Comparing
 * inodes would not do in its place: every eventfd and epoll shares one, the host's included.
 */
#define TAG SIGSTKFLT

/* Under CT_LOCK_DESCRIPTORS. */
static int *fds;
static size_t fd_count;
static size_t fd_capacity;

bool ct_fd_is_ours(int fd)
{
    int saved = errno;
    int tag = fcntl(fd, F_GETSIG);
    bool ours = tag == TAG || (tag < 0 && errno != EBADF); /* a sandbox may refuse the call */

    errno = saved;
    return ours;
}

static int close_and_fail(int fd, int code)
{
    close(fd);
    errno = code;
    return -1;
}

int ct_fd_register(int fd)
{
    if (fd < 0)
        return -1;
    if (fd <= STDERR_FILENO) {
        int moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);

        if (moved < 0)
            return close_and_fail(fd, errno);
        close(fd);
        fd = moved;
    }
    if (fcntl(fd, F_SETSIG, TAG) != 0 && !ct_fd_is_ours(fd))
        return close_and_fail(fd, errno);
    ct_lock(CT_LOCK_DESCRIPTORS);
    bool listed = CT_RESERVE(fds, fd_capacity, fd_count + 1);
    if (listed)
        fds[fd_count++] = fd;
    ct_unlock(CT_LOCK_DESCRIPTORS);
    return listed ? fd : close_and_fail(fd, ENOMEM);
}

int ct_fd_close(int *fd)
{
    int saved = errno;

    if (*fd < 0)
        return 0;
    ct_lock(CT_LOCK_DESCRIPTORS);
    for (size_t i = 0; i < fd_count; i++)
        if (fds[i] == *fd)
            fds[i] = fds[--fd_count];
    ct_unlock(CT_LOCK_DESCRIPTORS);

    /* Linux frees the descriptor even if close() fails, and EINTR says nothing about the data. */
    int code = close(*fd) == 0 || errno == EINTR ? 0 : -errno;

    *fd = -1;
    errno = saved;
    return code;
}

void ct_fd_close_all(void)
{
    while (fd_count)
        if (ct_fd_is_ours(fds[--fd_count]))
            close(fds[fd_count]);
}
