#include "base/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/lock.h"

/* As the signal for O_ASYNC, which is never set, it tells our descriptors from the host's. */
#define MARK SIGSTKFLT

static bool cannot_mark; /* atomic and relaxed: it guards no other data */
static int *kept;
static size_t kept_count;
static size_t kept_capacity;

static int give_up(int fd, int code)
{
    close(fd);
    errno = code;
    return -1;
}

bool ct_fd_is_ours(int fd)
{
    int saved = errno;
    int mark = fcntl(fd, F_GETSIG);
    bool refused = mark < 0 && errno != EBADF; /* by a sandbox */

    errno = saved;
    return mark == MARK || refused || __atomic_load_n(&cannot_mark, __ATOMIC_RELAXED);
}

int ct_fd_register(int fd)
{
    if (fd < 0)
        return -1;
    if (fd <= STDERR_FILENO) {
        int moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);

        if (moved < 0)
            return give_up(fd, errno);
        close(fd);
        fd = moved;
    }
    if (fcntl(fd, F_SETSIG, MARK) != 0 || fcntl(fd, F_GETSIG) != MARK)
        __atomic_store_n(&cannot_mark, true, __ATOMIC_RELAXED);
    ct_lock(CT_LOCK_DESCRIPTORS);
    bool listed = CT_RESERVE(kept, kept_capacity, kept_count + 1);
    if (listed)
        kept[kept_count++] = fd;
    ct_unlock(CT_LOCK_DESCRIPTORS);
    return listed ? fd : give_up(fd, ENOMEM);
}

int ct_fd_close(int *fd)
{
    int saved = errno;

    if (*fd < 0)
        return 0;
    ct_lock(CT_LOCK_DESCRIPTORS);
    for (size_t i = 0; i < kept_count; i++)
        if (kept[i] == *fd)
            kept[i] = kept[--kept_count];
    ct_unlock(CT_LOCK_DESCRIPTORS);

    /* Linux frees the descriptor even if close() fails, and EINTR says nothing about the data. */
    int code = close(*fd) == 0 || errno == EINTR ? 0 : -errno;

    *fd = -1;
    errno = saved;
    return code;
}

void ct_fd_close_all(void)
{
    while (kept_count)
        if (ct_fd_is_ours(kept[--kept_count]))
            close(kept[kept_count]);
}

int ct_wake_fd_open(void)
{
    return ct_fd_register(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
}

void ct_wake(int bell)
{
    if (ct_fd_is_ours(bell))
        eventfd_write(bell, 1);
}

void ct_wake_fd_clear(int bell)
{
    eventfd_t rings;

    eventfd_read(bell, &rings);
}

char *ct_read_text(const char *path, char *text, size_t size)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? 0 : read(fd, text, size - 1);

    if (fd >= 0)
        close(fd);
    if (length > 0 && text[length - 1] == '\n')
        length--;
    text[length > 0 ? length : 0] = '\0';
    return text;
}
